// "?" lists the keys. They are read from the page, so the list is never out of step with it.

import { onKey, openDialog } from "./dialogs.js";

function nameOf(control) {
  const named = control.dataset.keyName ?? control.ariaLabel;
  if (named) return named;
  const copy = (control.labels?.[0] ?? control).cloneNode(true);
  for (const key of copy.querySelectorAll("kbd")) key.remove();
  return copy.textContent.trim() || control.placeholder;
}

function showKeys() {
  openDialog("keys-dialog", (dialog) => {
    const list = dialog.querySelector("dl");
    for (const row of list.querySelectorAll("[data-needs]")) {
      if (!document.querySelector(`main :is(${row.dataset.needs})`)) row.remove();
    }
    const listed = new Set([...list.querySelectorAll("kbd")].map((key) => key.textContent));
    const first = list.firstElementChild;
    for (const control of document.querySelectorAll("main :is([aria-keyshortcuts], [data-key])")) {
      const key = (control.getAttribute("aria-keyshortcuts") ?? control.dataset.key).toUpperCase();
      if (listed.has(key) || !control.checkVisibility()) continue;
      listed.add(key);
      const row = list.lastElementChild.cloneNode(true);
      row.querySelector("kbd").textContent = key;
      row.querySelector("dd").textContent = nameOf(control);
      first.before(row);
    }
  });
}

onKey("?", showKeys);
document.addEventListener("click", ({ target }) => target.closest("[data-show-keys]") && showKeys());
