// What every dialog shares, and the page's own keys beside them.

export const isTyping = (event) =>
  event.target.matches("input:not([type=checkbox], [type=range]), textarea, select");

// Calls `act` for a key pressed on the page itself.
export function onKey(key, act) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || isTyping(event)) return;
    if (event.key.toLowerCase() !== key) return;
    event.preventDefault();
    act();
  });
}

// Makes a dialog from its template. Closed, it leaves the page again.
export function openDialog(templateId, fill) {
  const dialog = document.getElementById(templateId).content.firstElementChild.cloneNode(true);
  fill(dialog);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("click", ({ target }) => {
    if (target.closest("[data-close]") || (target === dialog && dialog.dataset.toggle)) dialog.close();
  });
  document.body.append(dialog);
  dialog.showModal();
}

// No key reaches the page under a dialog, where it would answer for an item out of sight.
window.addEventListener(
  "keydown",
  (event) => {
    const dialog = document.querySelector("dialog:modal");
    if (!dialog) return;
    event.stopPropagation();
    if (event.key.toLowerCase() === dialog.dataset.toggle && !event.repeat) dialog.close();
  },
  { capture: true },
);
