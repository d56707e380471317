// A page that polls must not go on showing old figures as if they were live.
document.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
  if (xhr.status === 401) location.reload();
  else document.getElementById("offline").hidden = xhr.status === 200;
});
