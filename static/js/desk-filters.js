// The filter bar by keyboard: O enters it, Enter applies it, and Esc leaves.

const bar = document.getElementById("filters");

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, dialog *");
  if (event.ctrlKey || event.metaKey || event.altKey || isTyping) return;
  if (event.key.toLowerCase() !== "o") return;
  event.preventDefault();
  bar.elements[0].focus();
});

bar.addEventListener("keydown", (event) => {
  // Letters typed here choose from a list, and answer nothing.
  event.stopPropagation();
  if (event.key === "Escape") event.target.blur();
  else if (event.key === "Enter" && event.target.matches("select")) {
    event.preventDefault();
    bar.requestSubmit();
  }
});

bar.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});
