// An answer that needs a line of text: a key enters the box, Enter saves, and Esc leaves.

const desk = document.getElementById("desk");

document.addEventListener("keydown", (event) => {
  const box = desk.querySelector("[data-typed]");
  // While a word is being composed, Enter and Esc belong to the input method.
  if (!box || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target !== box) {
    if (event.target.matches("input[type=text], textarea")) return;
    if (event.key.toUpperCase() !== box.getAttribute("aria-keyshortcuts")) return;
    event.preventDefault();
    box.focus();
  } else if (event.key === "Escape") {
    box.value = "";
    box.blur();
  } else if (event.key === "Enter" && !event.repeat) {
    // Frees the keys, so that R retries should the save fail.
    box.blur();
    box.closest("[data-typing]").querySelector("button").click();
  }
});
