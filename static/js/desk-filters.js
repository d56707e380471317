// The filter bar by keyboard: O enters it, Enter applies it, and Esc leaves.
// It takes up room only while it is entered or in use.

const bar = document.getElementById("filters");
const isInUse = !bar.hidden;

function enter() {
  bar.hidden = false;
  bar.elements[0].focus();
}

document.addEventListener("click", ({ target }) => {
  if (!target.closest("[data-show-filters]")) return;
  if (bar.hidden || isInUse) enter();
  else bar.hidden = true;
});

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, dialog *");
  if (event.ctrlKey || event.metaKey || event.altKey || isTyping) return;
  if (event.key.toLowerCase() !== "o") return;
  event.preventDefault();
  enter();
});

bar.addEventListener("keydown", (event) => {
  // Letters typed here choose from a list, and answer nothing.
  event.stopPropagation();
  if (event.key === "Escape") {
    event.target.blur();
    bar.hidden = !isInUse;
  } else if (event.key === "Enter" && event.target.matches("select")) {
    event.preventDefault();
    bar.requestSubmit();
  }
});

bar.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});
