// The match queue's own keys: "cannot tell", and the lines of a product's screen.

import { onKey, openDialog } from "./dialogs.js";

const desk = document.getElementById("desk");
const screen = () => desk.querySelector("[data-screen]");
const lines = () => [...(screen()?.children ?? [])];
const current = () => screen()?.querySelector(".is-current");
const boxOf = (line) => line.querySelector("input");
// A screen that is shown during a save is replaced when that ends, and its ticks with it.
const isSaving = () => desk.dataset.state === "saving";

function highlight(chosen) {
  for (const line of lines()) line.classList.toggle("is-current", line === chosen);
  const number = String(lines().indexOf(chosen) + 1);
  for (const part of desk.querySelectorAll("[data-line]")) part.hidden = part.dataset.line !== number;
}

// A ticked line is the same, whatever it was marked as before.
function tally() {
  if (!screen()) return;
  for (const line of lines()) {
    if (boxOf(line).checked) delete boxOf(line).dataset.mark;
    line.querySelector("[data-marked]").hidden = !boxOf(line).dataset.mark;
  }
  const same = lines().filter((line) => boxOf(line).checked).length;
  const text = screen().dataset.settle.replace("{same}", same).replace("{others}", lines().length - same);
  const label = desk.querySelector("[data-tally]");
  if (label) label.textContent = text;
}

function mark(line, answer, label, title = "") {
  const box = boxOf(line);
  box.checked = false;
  if (answer) box.dataset.mark = answer;
  else delete box.dataset.mark;
  Object.assign(line.querySelector("[data-marked]"), { textContent: label, title });
  box.focus();
  tally();
}

function markVariant() {
  const line = current();
  if (!line || isSaving()) return;
  mark(line, boxOf(line).dataset.mark === "variant" ? "" : "variant", screen().dataset.variant);
}

function askWhatIsMissing() {
  const sender = desk.querySelector("button[name=verdict][value=unclear]");
  if (!sender || desk.dataset.state !== "ready") return;
  const line = current();
  const offers = (line ?? desk).querySelectorAll("[data-offer]");
  openDialog("missing-dialog", (dialog) => {
    const [, ...choices] = dialog.querySelectorAll("input");
    choices.forEach((choice, at) => {
      choice.value = offers[at].dataset.offer;
      choice.nextElementSibling.textContent = offers[at].dataset.name;
    });
    dialog.addEventListener("click", ({ target }) => {
      const button = target.closest(".destination");
      if (!button) return;
      const offer = dialog.querySelector(":checked").value;
      dialog.close();
      if (line) {
        const answer = ["unclear", button.value, offer].filter(Boolean).join(":");
        return mark(line, answer, screen().dataset.unclear, button.lastElementChild.textContent);
      }
      sender.dataset.detail = JSON.stringify({ missing: button.value, ...(offer && { offer }) });
      sender.click();
    });
  });
}

// Like the dialogs' own listener, which keeps every key from the page below.
window.addEventListener(
  "keydown",
  (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    const buttons = [...document.querySelectorAll("dialog.missing:modal .destination")];
    const chosen = buttons.find((button) => button.value === event.key);
    if (!chosen) return;
    event.stopPropagation();
    chosen.click();
  },
  { capture: true },
);

if (desk.querySelector("[data-cannot-tell]")) {
  onKey("c", askWhatIsMissing);
  onKey("p", () => desk.querySelector("[data-view-link]").click());
  // On a single pair, V is an answer like any other.
  onKey("v", markVariant);
  for (const number of "123456789") {
    onKey(number, () => {
      const line = lines()[number - 1];
      if (!line || isSaving()) return;
      boxOf(line).focus();
      boxOf(line).click();
    });
  }
}

desk.addEventListener("click", ({ target }) => {
  if (target.closest("[data-cannot-tell]")) askWhatIsMissing();
  else if (target.closest("[data-mark-variant]")) markVariant();
});

desk.addEventListener("focusin", ({ target }) => {
  if (screen()?.contains(target)) highlight(target.closest("li"));
});

desk.addEventListener("desk:ticked", tally);
desk.addEventListener("desk:shown", () => {
  tally();
  if (current() && !document.activeElement.closest("#filters")) boxOf(current()).focus({ preventScroll: true });
});
