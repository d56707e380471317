// Takes a file that is dropped anywhere on the page, and shows how much of it has been sent.
const form = document.getElementById("new-upload");
const { file: chooser, send } = form.elements;
const [zone, chosen, problem, signedOut, bar] = [".dropzone", "#chosen", "#problem", "#signed-out", "progress"].map((part) => form.querySelector(part));

function complain(text) {
  problem.textContent = text;
  problem.hidden = !text;
}

function sizeOf({ size }) {
  const megabytes = (size / 2 ** 20).toLocaleString(document.documentElement.lang, { minimumFractionDigits: 1, maximumFractionDigits: 1 });
  return size < 2 ** 20 ? `${Math.ceil(size / 1024)} KB` : `${megabytes} MB`;
}

function showChoice() {
  const [file] = chooser.files;
  const tooLarge = file?.size > Number(form.dataset.mostBytes);
  chosen.textContent = file ? `${file.name} · ${sizeOf(file)}` : form.dataset.prompt;
  zone.classList.toggle("is-filled", Boolean(file) && !tooLarge);
  send.disabled = tooLarge;
  complain(tooLarge ? form.dataset.tooLarge : "");
}

function showSending(sending) {
  form.ariaBusy = sending ? "true" : null;
  bar.hidden = !sending;
  bar.value = 0;
  send.disabled = chooser.disabled = sending;
}

chooser.addEventListener("change", showChoice);
addEventListener("pageshow", () => {
  showSending(false);
  showChoice();
});

document.addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("is-over");
});
document.addEventListener("dragleave", () => zone.classList.remove("is-over"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  zone.classList.remove("is-over");
  const { files } = event.dataTransfer;
  if (form.ariaBusy || !files.length) return;
  if (files.length > 1) return complain(form.dataset.several);
  chooser.files = files;
  showChoice();
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const body = new FormData(form);
  // Signing in again in another tab replaces the token.
  const token = document.cookie.match(new RegExp(`(?:^|; )${form.dataset.csrfCookie}=([^;]*)`));
  if (token) body.set("csrfmiddlewaretoken", token[1]);
  const request = new XMLHttpRequest(); // fetch does not say how much it has sent
  request.open("POST", form.action);
  request.setRequestHeader("Accept", "application/json");
  request.responseType = "json";
  request.upload.addEventListener("progress", ({ loaded, total }) => (bar.value = loaded / total));
  request.addEventListener("loadend", () => {
    if (request.response?.url) return location.assign(request.response.url);
    showSending(false);
    signedOut.hidden = request.status !== 401;
    if (!signedOut.hidden) return;
    const fallback = request.status === 413 ? form.dataset.turnedAway : form.dataset.lost;
    complain(request.response?.error ?? fallback);
  });
  complain("");
  signedOut.hidden = true;
  showSending(true);
  request.send(body);
});
