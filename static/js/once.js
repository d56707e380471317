// A double click sends a form once. The server sees to repeats too, but not for those signing in.
const sentAt = new WeakMap();

addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  if (event.timeStamp - sentAt.get(form) < 1000) event.preventDefault();
  else sentAt.set(form, event.timeStamp);
});
