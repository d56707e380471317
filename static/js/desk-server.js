// The desk's line to the server: requests, the item loaded in advance, and answers not yet saved.

const TIMEOUT_MS = 20000;

const desk = document.getElementById("desk");
const UNSENT = `sortiment.unsent.${desk.dataset.curator}.${desk.dataset.url}.`;

let ahead = null;
let latestLook = 0;

export const itemIn = (root) => root.querySelector("[data-item]");

export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

// A proxy's own 503 is a page, which cannot be shown as the reason.
export const isBusy = ({ status, headers }) =>
  status === 503 && headers.get("Content-Type")?.startsWith("text/plain");

// Every request carries the page's filters.
export function request(url, body) {
  // Read each time, because signing in again in another tab replaces the token.
  const token = document.cookie.match(new RegExp(`(?:^|; )${desk.dataset.csrfCookie}=([^;]*)`));
  const address = new URL(url, location.href);
  for (const [name, value] of new URLSearchParams(desk.dataset.filters)) {
    address.searchParams.set(name, value);
  }
  return fetch(address, {
    method: body ? "POST" : "GET",
    body,
    headers: { "HX-Request": "true", "X-CSRFToken": token?.[1] ?? "" },
    redirect: "error",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
}

async function tellOf(url, items) {
  const ids = items.flatMap((item) => item?.dataset.seen.match(/(?<![\d:])\d+/g) ?? []);
  const body = new URLSearchParams(ids.map((id) => ["shown", id]));
  const response = await request(url, body).catch(() => null);
  return response?.ok ? response.text().catch(() => "") : "";
}

// Resolves to a warning if the item on screen is no longer this curator's.
export const renewLeases = () => tellOf(desk.dataset.renewUrl, [itemIn(desk), ahead]);

export async function lookAhead() {
  const thisLook = ++latestLook;
  const item = itemIn(parse(await tellOf(desk.dataset.aheadUrl, [itemIn(desk)])));
  if (!item || thisLook !== latestLook) return;
  // Once they belong to the document, its photos load, although they are not shown.
  for (const photo of item.querySelectorAll("img")) photo.loading = "eager";
  ahead = document.adoptNode(item);
  desk.dataset.ahead = item.dataset.item;
}

export function takeAhead() {
  const item = ahead;
  ahead = null;
  latestLook += 1;
  delete desk.dataset.ahead;
  return item;
}

// A browser may refuse storage. Answers are then safe only while the page is open.
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export function keep({ item, url, body }) {
  stored((all) => all.setItem(UNSENT + item, JSON.stringify({ item, url, body: String(body) })));
}

export const forget = ({ item }) => stored((all) => all.removeItem(UNSENT + item));

export function unsent() {
  const read = (all) =>
    Object.keys(all)
      .filter((key) => key.startsWith(UNSENT))
      .map((key) => JSON.parse(all[key]));
  return (stored(read) ?? []).map((kept) => ({ ...kept, body: new URLSearchParams(kept.body) }));
}
