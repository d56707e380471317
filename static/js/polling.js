// A page that polls must not go on showing old figures as if they were live.
let hasTyped = false;
document.addEventListener("input", () => (hasTyped = true));

document.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
  // A reload would lose what was typed. Sending the form asks for the sign-in, and keeps it.
  if (xhr.status === 401 && !hasTyped) location.reload();
  else document.getElementById("offline").hidden = xhr.status === 200;
});
