// H passes the item on the desk to an admin, with a note. G leaves it for the grid.

import { onKey, openDialog } from "./dialogs.js";

const desk = document.getElementById("desk");

function askForNote() {
  // The desk sends it like any answer, and so retries it too.
  const sender = desk.querySelector("button[name=note]");
  if (desk.dataset.state !== "ready" || desk.querySelector("[data-pass]").disabled) return;
  openDialog("pass-dialog", (dialog) => {
    const note = dialog.querySelector("input");
    note.value = sender.value;
    note.addEventListener("input", () => (sender.value = note.value));
    dialog.addEventListener("submit", () => sender.click());
  });
}

onKey("h", askForNote);
onKey("g", () => desk.querySelector("[data-grid-link]")?.click());
desk.addEventListener("click", ({ target }) => target.closest("[data-pass]") && askForNote());
