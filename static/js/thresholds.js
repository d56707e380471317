// Keeps each slider, its box and the preview in step. The boxes are what is previewed and saved.
const PAUSE_MS = 250;
const form = document.getElementById("thresholds");
if (form) start(form);

function start(form) {
  const preview = document.getElementById("preview");
  const failure = document.getElementById("preview-failed");
  const spoken = document.getElementById("preview-spoken");
  const sliders = [...form.querySelectorAll("[type=range]")];
  const stops = form.dataset.stops.trim().split(" ").map(Number);
  const percent = new Intl.NumberFormat(document.documentElement.lang, {
    style: "percent",
    maximumFractionDigits: 4,
  });
  let timer, request;

  const boxOf = (control) => form.elements[control.dataset.for];
  const across = (stop) => (100 * stop) / (stops.length - 1);

  function shareOf(written) {
    const text = written.trim().toLowerCase().replace(",", ".");
    if (text === "auto") return Math.min(Number(form.dataset.auto), 1);
    return text.endsWith("%") ? Number(text.slice(0, -1)) / 100 : Number(text);
  }

  function nearestStop(share) {
    const distances = stops.map((stop) => Math.abs(stop - share));
    return distances.indexOf(Math.min(...distances));
  }

  function draw() {
    for (const slider of sliders) {
      const box = boxOf(slider);
      const share = shareOf(box.value.trim() || box.placeholder);
      if (!Number.isFinite(share)) continue;
      slider.value = nearestStop(share);
      slider.setAttribute("aria-valuetext", percent.format(share));
      const band = form.querySelector(`[data-band=${box.name}]`);
      band.setAttribute("x", `${across(slider.value)}%`);
      band.setAttribute("width", `${100 - across(slider.value)}%`);
    }
  }

  async function load(signal) {
    const url = new URL(form.dataset.preview, location);
    for (const [name, value] of new FormData(form)) {
      if (name !== "csrfmiddlewaretoken") url.searchParams.set(name, value);
    }
    let html = null;
    try {
      const response = await fetch(url, { signal, redirect: "error" });
      if (response.ok) html = await response.text();
    } catch {
      // Shown below, unless a newer request has taken over.
    }
    if (signal.aborted) return;
    failure.hidden = html !== null;
    preview.innerHTML = html ?? "";
    preview.setAttribute("aria-busy", "false");
    spoken.textContent = document.getElementById("figures")?.textContent ?? "";
  }

  function update(pause) {
    draw();
    clearTimeout(timer);
    request?.abort();
    request = new AbortController();
    preview.setAttribute("aria-busy", "true");
    timer = setTimeout(load, pause, request.signal);
  }

  form.addEventListener("input", ({ target }) => {
    if (target.type === "range") {
      boxOf(target).value = percent.format(stops[Math.max(target.value, target.dataset.lowest)]);
    }
    update(PAUSE_MS);
  });
  form.addEventListener("click", ({ target }) => {
    if (!target.matches("button[data-for]")) return;
    boxOf(target).value = target.dataset.value;
    update(0);
  });
  form.addEventListener("keydown", (event) => {
    // Enter in a field would save before the preview has been seen.
    if (event.key === "Enter" && event.target.matches("input")) event.preventDefault();
  });

  for (const line of form.querySelectorAll("[data-saved]")) {
    const x = `${across(nearestStop(shareOf(line.dataset.value)))}%`;
    line.setAttribute("x1", x);
    line.setAttribute("x2", x);
  }
  update(0);
}
