// What an item on the desk may hold besides buttons: a search for its answer, and a grid to tick.

const desk = document.getElementById("desk");
const searchBox = () => desk.querySelector("[data-search]");
const results = () => document.getElementById(searchBox().getAttribute("aria-controls"));
const options = () => [...results().querySelectorAll("[role=option]")];
const boxes = () => [...desk.querySelectorAll("[data-grid] input")];

let latestSearch = Promise.resolve();

async function search(box) {
  const query = box.value;
  const url = `${box.dataset.search}&${new URLSearchParams({ q: query })}`;
  const response = await fetch(url, { redirect: "error" }).catch(() => null);
  const html = response?.ok ? await response.text().catch(() => null) : null;
  if (!box.isConnected || box.value !== query) return;
  if (html === null) results().textContent = document.getElementById("search-failed").content.textContent;
  else results().innerHTML = html;
  for (const option of options()) option.dataset.url = box.dataset.answerUrl;
  select(options()[0]);
}

function select(chosen) {
  for (const option of options()) option.setAttribute("aria-selected", option === chosen);
  searchBox().setAttribute("aria-expanded", Boolean(chosen));
  searchBox().setAttribute("aria-activedescendant", chosen?.id ?? "");
  chosen?.scrollIntoView({ block: "nearest" });
}

const selected = () => options().find((option) => option.ariaSelected === "true");

async function keyInSearch(event) {
  const box = event.target;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    const all = options();
    select(all.at((all.indexOf(selected()) + step) % all.length));
  } else if (event.key === "Escape") {
    box.value = "";
    results().replaceChildren();
    select(null);
    box.blur();
  } else if (event.key === "Enter" && !event.repeat && !event.isComposing) {
    // A quick typist's Enter is for what they typed, and not for the results of a letter ago.
    const query = box.value;
    await latestSearch;
    if (!box.isConnected || box.value !== query || !selected()) return;
    // Frees the keys, so that R retries should the save fail.
    box.blur();
    selected().click();
  }
}

function moveInGrid(event) {
  const all = boxes();
  const top = (box) => box.closest("li").offsetTop;
  const columns = all.filter((box) => top(box) === top(all[0])).length;
  const step = { ArrowRight: 1, ArrowLeft: -1, ArrowDown: columns, ArrowUp: -columns }[event.key];
  if (!step) return;
  event.preventDefault();
  const place = all.indexOf(document.activeElement);
  const next = all[place < 0 ? 0 : place + step];
  next?.focus({ preventScroll: true });
  next?.closest("li").scrollIntoView({ block: "nearest" });
}

function countTicks() {
  const counter = desk.querySelector("[data-ticked]");
  if (counter) counter.textContent = boxes().filter((box) => box.checked).length;
  desk.dispatchEvent(new CustomEvent("desk:ticked"));
}

function tickAllOrNone() {
  const wanted = boxes().some((box) => !box.checked);
  for (const box of boxes()) box.checked = wanted;
  countTicks();
}

desk.addEventListener("input", ({ target }) => {
  if (target === searchBox()) latestSearch = search(target);
  else if (boxes().includes(target)) countTicks();
});

desk.addEventListener("click", ({ target }) => {
  if (target.closest("[data-tick-all]")) tickAllOrNone();
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === searchBox()) return keyInSearch(event);
  if (event.target.matches("input:not([type=checkbox]), select")) return;
  if (event.key === "/" && searchBox()) {
    event.preventDefault();
    searchBox().focus();
  } else if (boxes().length) {
    if (event.key.toLowerCase() === "a" && !event.repeat) tickAllOrNone();
    else moveInGrid(event);
  }
});
