// The grid page: one answer for the ticked tiles. A failed save leaves every tick where it is.

import { isBusy, request } from "./desk-server.js";

const RENEW_MS = 60000;

const grid = document.getElementById("desk");
const failure = document.getElementById("failure");
const filterBar = document.getElementById("filters");
const boxes = () => [...grid.querySelectorAll("[data-grid] input")];

// An answer failed, and may have arrived all the same. Undo is for that one.
let isUnsaved = false;

function answerOf(button) {
  const body = new URLSearchParams(button.name ? { [button.name]: button.value } : {});
  for (const [name, id] of Object.entries(JSON.parse(button.dataset.detail ?? "{}"))) {
    body.append(`detail-${name}`, id);
  }
  for (const box of boxes()) {
    body.append("shown", box.value);
    if (box.checked) body.append("ticked", box.value);
  }
  body.append("seen", boxes().map((box) => box.dataset.seen).join(" "));
  body.append("curator", grid.dataset.curator);
  return body;
}

function fail(reason, { signedOut = false } = {}) {
  failure.querySelector("span").textContent = reason;
  failure.querySelector("a").hidden = !signedOut;
  failure.hidden = false;
  if (isUnsaved) grid.querySelector("[data-key=u]").disabled = false;
}

function show(html) {
  grid.innerHTML = html;
  document.getElementById("filters").replaceWith(filterBar);
  failure.hidden = true;
  isUnsaved = false;
  document.getElementById("announcer").textContent = [...grid.querySelectorAll("[data-announce]")]
    .map((element) => element.textContent.trim())
    .join(" ");
  window.scrollTo(0, 0);
  (grid.querySelector("[data-grid] [aria-invalid]") ?? boxes()[0])?.focus();
}

// Safe to repeat: the server records once an answer that reaches it twice.
async function send(button) {
  if (button.disabled || grid.dataset.state === "saving") return;
  grid.dataset.state = "saving";
  const isUndo = button.dataset.key === "u";
  const url = isUndo && isUnsaved ? grid.dataset.unsavedUrl : button.dataset.url;
  isUnsaved ||= !isUndo;
  try {
    const response = await request(url, answerOf(button));
    const text = await response.text();
    if (response.ok) show(text);
    else if (response.status === 409 || isBusy(response)) fail(text);
    else if ([401, 403].includes(response.status)) fail(failure.dataset.signedOut, { signedOut: true });
    else fail(failure.dataset.unreachable);
  } catch {
    fail(failure.dataset.unreachable);
  }
  grid.dataset.state = "ready";
}

grid.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-url], button[data-key=u]");
  if (button && event.detail < 2) send(button);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.matches("input:not([type=checkbox]), select")) return;
  const keyed = [...grid.querySelectorAll("[data-key]")];
  const control = keyed.find((each) => each.dataset.key === event.key.toLowerCase());
  if (!control) return;
  event.preventDefault();
  control.click();
});

setInterval(() => {
  const shown = new URLSearchParams(boxes().map((box) => ["shown", box.value]));
  request(grid.dataset.renewUrl, shown).catch(() => {});
}, RENEW_MS);

boxes()[0]?.focus({ preventScroll: true });
grid.dataset.state = "ready";
