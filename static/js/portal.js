// What every page of the portal shares. Each page also works without it.

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || event.defaultPrevented) return;
  // A second click would abandon the first answer, which may hold a key that is shown only once.
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) event.preventDefault();
  else form.ariaBusy = "true";
});

// The Back button brings a page back as it was left.
addEventListener("pageshow", () => {
  for (const form of document.querySelectorAll("form[aria-busy]")) form.ariaBusy = null;
});

for (const button of document.querySelectorAll("[data-copies]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copies).textContent);
    button.textContent = button.dataset.copied;
  });
}

// Confirming applies the file as it was checked, so choices that are not saved must not seem to count.
const choices = document.getElementById("choices");
choices?.addEventListener("change", () => {
  const changed = [...choices.elements].some((field) =>
    field.options ? !field.selectedOptions[0].defaultSelected : field.checked !== field.defaultChecked,
  );
  choices.classList.toggle("is-changed", changed);
  choices.elements.save.classList.add("primary");
  for (const button of document.querySelectorAll("[data-needs-check]")) button.disabled = changed;
  for (const hint of document.querySelectorAll("[data-unchecked]")) hint.hidden = !changed;
});
