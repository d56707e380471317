// The review page: keys, saving without a page load, and what happens when a save fails.

// Less than anyone needs to read an item: an answer this early was meant for the one before.
const GLANCE_MS = 250;
const TIMEOUT_MS = 20000;
const POLL_MS = 3000;
const TEXT_BOX = "[data-search], [data-typed]";

const desk = document.getElementById("desk");
const announcer = document.getElementById("announcer");
const failure = document.getElementById("failure");
const failureReason = document.getElementById("failure-reason");
const signIn = document.getElementById("sign-in-again");
const retry = document.getElementById("retry");

let timer;
let failedButton = null;
let latestRequest = 0;

function setState(state) {
  clearTimeout(timer);
  desk.dataset.state = state;
  for (const button of desk.querySelectorAll("[data-key]")) {
    button.setAttribute("aria-disabled", state !== "ready");
  }
}

function waitForGlance() {
  setState("fresh");
  timer = setTimeout(becomeReady, GLANCE_MS);
}

function becomeReady() {
  setState("ready");
  if (!desk.querySelector("[data-item]")) timer = setTimeout(lookForWork, POLL_MS);
}

function request(url, options = {}) {
  // Read each time, because signing in again in another tab replaces the token.
  const token = document.cookie.match(new RegExp(`(?:^|; )${desk.dataset.csrfCookie}=([^;]*)`));
  return fetch(url, {
    ...options,
    headers: { "HX-Request": "true", "X-CSRFToken": token?.[1] ?? "" },
    redirect: "error",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
}

// Typing begun during a save goes on, or the rest of its letters would be taken for answers.
function resumeTyping(typed) {
  const box = desk.querySelector(TEXT_BOX);
  if (!box) return;
  box.value = typed;
  box.focus();
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

function show(html) {
  const focusedKey = document.activeElement?.dataset.key;
  const typed = document.activeElement?.matches(TEXT_BOX) && document.activeElement.value;
  desk.innerHTML = html;
  // What the page came with was about the item before.
  for (const message of document.querySelectorAll("main > .notice")) message.remove();
  if (typed !== false) resumeTyping(typed);
  if (focusedKey) buttonFor(focusedKey)?.focus();
  announcer.textContent = [...desk.querySelectorAll("[data-announce]")]
    .map((element) => element.textContent.trim())
    .join(" ");
  window.scrollTo(0, 0);
  waitForGlance();
}

function fail(button, reason, { signedOut = false, canRetry = true } = {}) {
  failedButton = button;
  failureReason.textContent = reason;
  signIn.hidden = !signedOut;
  retry.hidden = !canRetry;
  failure.hidden = false;
  button.classList.remove("is-sending");
  setState("ready");
}

const boxOf = (button) => button.closest("[data-typing]")?.querySelector("[data-typed]");

// A button's own answer, with what is typed beside it and the boxes that are ticked on screen.
function answerOf(button) {
  const body = new URLSearchParams(button.name ? { [button.name]: button.value } : {});
  for (const [name, id] of Object.entries(JSON.parse(button.dataset.detail ?? "{}"))) {
    body.append(`detail-${name}`, id);
  }
  const typed = boxOf(button);
  if (typed) body.append(`detail-${typed.dataset.typed}`, typed.value);
  for (const box of desk.querySelectorAll("[data-grid] input")) {
    body.append("shown", box.value);
    if (box.checked) body.append("ticked", box.value);
  }
  return body;
}

// Safe to repeat: the server records once an answer that reaches it twice.
async function send(button) {
  latestRequest += 1;
  setState("saving");
  button.classList.add("is-sending");
  let response, text;
  try {
    response = await request(button.dataset.url, { method: "POST", body: answerOf(button) });
    text = await response.text();
  } catch {
    return fail(button, "The server could not be reached. Check your connection.");
  }
  if (response.ok) {
    failure.hidden = true;
    show(text);
  } else if (response.status === 409) {
    fail(button, text, { canRetry: false });
    boxOf(button)?.focus();
  } else if (response.status === 401 || response.status === 403) {
    fail(button, "Your sign-in has expired. Sign in again, then retry here.", { signedOut: true });
  } else {
    fail(button, `The server failed (error ${response.status}).`);
  }
}

async function lookForWork() {
  const thisRequest = ++latestRequest;
  const response = await request(desk.dataset.url).catch(() => null);
  const html = response?.ok ? await response.text().catch(() => null) : null;
  if (thisRequest !== latestRequest) return;
  if (response?.status === 401) return location.reload();
  const template = document.createElement("template");
  template.innerHTML = html ?? "";
  const emptyReason = (root) => root.querySelector("[data-empty]")?.dataset.empty;
  if (html && emptyReason(template.content) !== emptyReason(desk)) show(html);
  else becomeReady();
}

function press(button) {
  if (button.disabled || desk.dataset.state === "saving") return;
  // Each early press starts the wait again, so a run of keys never gets through.
  if (desk.dataset.state === "fresh" && !("instant" in button.dataset)) return waitForGlance();
  send(button);
}

function buttonFor(key) {
  return [...desk.querySelectorAll("[data-key]")].find((button) => button.dataset.key === key);
}

desk.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-url]");
  // The second half of a double click would land on the next item.
  if (button && event.detail < 2) press(button);
});

retry.addEventListener("click", () => press(failedButton));

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox])");
  if (event.ctrlKey || event.metaKey || event.altKey || isTyping) return;
  if (event.repeat) {
    // A held Enter would otherwise keep clicking the focused button.
    if (event.key === "Enter") event.preventDefault();
    return;
  }
  const key = event.key.toLowerCase();
  const button = key === "r" && !failure.hidden && !retry.hidden ? failedButton : buttonFor(key);
  if (!button) return;
  event.preventDefault();
  press(button);
});

becomeReady();
