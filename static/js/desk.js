// The review page: keys, saving without a page load, and what happens when a save fails.

import * as server from "./desk-server.js";

// Less than anyone needs to read an item: an answer this early was meant for the one before.
const GLANCE_MS = 250;
const POLL_MS = 3000;
const RENEW_MS = 60000;
const TEXT_BOX = "[data-search], [data-typed]";

const desk = document.getElementById("desk");
const announcer = document.getElementById("announcer");
const failure = document.getElementById("failure");
const failureReason = document.getElementById("failure-reason");
const signIn = document.getElementById("sign-in-again");
const retry = document.getElementById("retry");
const filterBar = document.getElementById("filters");
const texts = failure.dataset;
const onScreen = () => server.itemIn(desk);

let timer;
let sendAgain = null;
let latestRequest = 0;
// While an answer is being saved: the item shown in advance, and the one that it displaced.
let early = null;
// Undo, pressed during a save, is for the answer being saved.
let undoesNext = false;
// An answer that failed, and may have arrived all the same. Undo is for that one.
let unsaved = null;

function setState(state) {
  clearTimeout(timer);
  desk.dataset.state = state;
  for (const button of desk.querySelectorAll("[data-key]")) {
    button.setAttribute("aria-disabled", state !== "ready");
  }
}

function waitForGlance(alreadyMs = 0) {
  setState("fresh");
  timer = setTimeout(becomeReady, GLANCE_MS - alreadyMs);
}

function becomeReady() {
  setState("ready");
  if (!onScreen()) timer = setTimeout(lookForWork, POLL_MS);
}

// Typing begun during a save goes on, or the rest of its letters would be taken for answers.
function resumeTyping(typed) {
  const box = desk.querySelector(TEXT_BOX);
  if (!box) return;
  box.value = typed;
  box.focus();
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

function warn(text) {
  desk.querySelector("[data-warning]")?.remove();
  const warning = document.createElement("p");
  warning.className = "notice tone-warn";
  warning.dataset.warning = warning.dataset.announce = "";
  warning.textContent = announcer.textContent = text;
  desk.querySelector("[data-item], [data-empty]").before(warning);
}

const tellShown = () => desk.dispatchEvent(new CustomEvent("desk:shown", { bubbles: true }));

// It takes no answer until the server has saved the last, and said that this one still stands.
function showEarly(item) {
  early = { item, displaced: onScreen(), text: item.textContent, since: performance.now() };
  early.displaced.replaceWith(item);
  window.scrollTo(0, 0);
  tellShown();
}

function show(html) {
  const focused = document.activeElement;
  const typed = focused?.matches(TEXT_BOX) && focused.value;
  server.takeAhead();
  desk.replaceChildren(server.parse(html));
  document.getElementById("filters").replaceWith(filterBar);
  // What the page came with was about the item before.
  for (const message of document.querySelectorAll("main > .notice")) message.remove();
  const isShown = (item) => item.dataset.item === onScreen()?.dataset.item;
  const isOther = early && !isShown(early.item);
  const isWarned = desk.querySelector("[data-warning]");
  const isSame = early && !isOther && !isWarned && early.text === onScreen().textContent;
  if (isOther && !isWarned && !isShown(early.displaced)) warn(texts.moot);
  if (typed !== false) resumeTyping(typed);
  if (focused?.dataset.key) buttonFor(focused.dataset.key)?.focus();
  if (filterBar.contains(focused)) focused.focus();
  announcer.textContent = [...desk.querySelectorAll("[data-announce]")]
    .map((element) => element.textContent.trim())
    .join(" ");
  if (!isSame) window.scrollTo(0, 0);
  waitForGlance(isSame ? performance.now() - early.since : 0);
  early = null;
  tellShown();
}

function fail(reason, { signedOut = false, canRetry = true } = {}) {
  failureReason.textContent = reason;
  signIn.hidden = !signedOut;
  retry.hidden = !canRetry;
  failure.hidden = false;
  desk.querySelector("#notice").textContent = "";
  if (unsaved) buttonFor("u").disabled = false;
  early?.item.replaceWith(early.displaced);
  desk.querySelector(".is-sending")?.classList.remove("is-sending");
  if (!early) return becomeReady();
  // A key that was meant for the item shown in advance must not answer this one.
  early = null;
  waitForGlance();
  tellShown();
}

const boxOf = (button) => button.closest("[data-typing]")?.querySelector("[data-typed]");

// For an unsaved answer it takes that answer's place, also among those kept for the next visit.
function undoOf(button) {
  const body = new URLSearchParams({ curator: desk.dataset.curator });
  if (!unsaved) return { url: button.dataset.url, body };
  body.append("seen", unsaved.body.get("seen"));
  return { item: unsaved.item, url: desk.dataset.unsavedUrl, body };
}

// A button's own answer, with what is typed beside it and the boxes that are ticked on screen.
function answerOf(button) {
  if (button.dataset.key === "u") return undoOf(button);
  const body = new URLSearchParams(button.name ? { [button.name]: button.value } : {});
  body.append("curator", desk.dataset.curator);
  body.append("seen", onScreen()?.dataset.seen ?? "");
  for (const [name, id] of Object.entries(JSON.parse(button.dataset.detail ?? "{}"))) {
    body.append(`detail-${name}`, id);
  }
  const typed = boxOf(button);
  if (typed) body.append(`detail-${typed.dataset.typed}`, typed.value);
  for (const box of desk.querySelectorAll("[data-grid] input")) {
    if (box.dataset.row) {
      body.append("row", `${box.dataset.row}:${box.checked ? "same" : (box.dataset.mark ?? "different")}`);
      continue;
    }
    body.append("shown", box.value);
    if (box.checked) body.append("ticked", box.value);
  }
  return { item: onScreen()?.dataset.item, url: button.dataset.url, body };
}

// Safe to repeat: the server records once an answer that reaches it twice. True if it got there.
async function send(answer) {
  latestRequest += 1;
  setState("saving");
  unsaved = answer.item ? answer : null;
  let response, text;
  try {
    response = await server.request(answer.url, answer.body);
    text = await response.text();
  } catch {
    return fail(texts.unreachable);
  }
  const { ok, status } = response;
  if (status === 401 || status === 403) return fail(texts.signedOut, { signedOut: true });
  if (server.isBusy(response)) return fail(text);
  const failed = texts.failed.replace("{status}", status);
  if (!ok && status !== 404 && status !== 409) return fail(failed);
  server.forget(answer);
  if (!ok) return fail(status === 409 ? text : failed, { canRetry: false });
  failure.hidden = true;
  unsaved = null;
  show(text);
  return true;
}

async function press(button, { isRetry = false } = {}) {
  const isSaving = desk.dataset.state === "saving";
  const savesUndo = desk.querySelector(".is-sending")?.dataset.key === "u";
  if (isSaving && button.dataset.key === "u" && !savesUndo) undoesNext = true;
  if (button.disabled) return;
  if (isSaving) return early && (early.since = performance.now());
  // Each early press starts the wait again, so a run of keys never gets through.
  const isInstant = isRetry || "instant" in button.dataset;
  if (desk.dataset.state === "fresh" && !isInstant) return waitForGlance();
  const answer = answerOf(button);
  const isVerdict = answer.body.has("verdict");
  if (isVerdict || (unsaved && button.dataset.key === "u")) server.keep(answer);
  sendAgain = () => press(button, { isRetry: true });
  button.classList.add("is-sending");
  const next = server.takeAhead();
  if (next && (isVerdict || button.dataset.key === "k")) showEarly(next);
  undoesNext = false;
  const isSaved = await send(answer);
  if (undoesNext) press(buttonFor("u"));
  else if (isSaved) preload();
  else if (retry.hidden) boxOf(button)?.focus();
}

// What is left unticked in a grid comes next, so nothing can be loaded in advance of one.
function preload() {
  if (onScreen() && !desk.querySelector("[data-grid]")) server.lookAhead();
}

async function sendUnsent() {
  if (desk.dataset.state === "saving") return;
  sendAgain = sendUnsent;
  for (const answer of server.unsent()) if (!(await send(answer))) return;
  preload();
}

async function lookForWork() {
  const thisRequest = ++latestRequest;
  const response = await server.request(desk.dataset.url).catch(() => null);
  const html = response?.ok ? await response.text().catch(() => null) : null;
  if (thisRequest !== latestRequest) return;
  if (response?.status === 401) return location.reload();
  const emptyReason = (root) => root.querySelector("[data-empty]")?.dataset.empty;
  if (!html || emptyReason(server.parse(html)) === emptyReason(desk)) return becomeReady();
  show(html);
  preload();
}

async function renew() {
  if (!onScreen() || desk.dataset.state === "saving" || !failure.hidden) return;
  const thisRequest = latestRequest;
  const warning = await server.renewLeases();
  if (warning && thisRequest === latestRequest) warn(warning);
}

function buttonFor(key) {
  return [...desk.querySelectorAll("[data-key]")].find((button) => button.dataset.key === key);
}

desk.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-url], button[data-key=u]");
  // The second half of a double click would land on the next item.
  if (button && event.detail < 2) press(button);
});

retry.addEventListener("click", () => sendAgain());

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (event.ctrlKey || event.metaKey || event.altKey || isTyping) return;
  if (document.querySelector("dialog[open]")) return;
  if (event.repeat) {
    // A held Enter would otherwise keep clicking the focused button.
    if (event.key === "Enter") event.preventDefault();
    return;
  }
  const key = event.key.toLowerCase();
  const isRetry = key === "r" && !failure.hidden && !retry.hidden;
  const button = buttonFor(key);
  if (!isRetry && !button) return;
  event.preventDefault();
  if (isRetry) sendAgain();
  else press(button);
});

setInterval(renew, RENEW_MS);
document.addEventListener("visibilitychange", () => document.hidden || renew());
// By then the page's other scripts are listening.
document.addEventListener("DOMContentLoaded", () => {
  becomeReady();
  tellShown();
  sendUnsent();
});
