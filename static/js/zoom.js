// A click on a photo, or Z, shows it as large as it is, beside the one it is compared with.

import { onKey, openDialog } from "./dialogs.js";

const LARGE_LINK = 'a[href$="-large.jpg"]';
const COMPARED = "[data-zoom], .pair-photo";

const photosIn = (root) =>
  [...(root?.querySelectorAll("img.photo") ?? [])].filter((photo) => photo.checkVisibility());

// One photo from each side, and from its own side this one.
function withRivals(photo) {
  const sides = [...(photo.closest(COMPARED)?.children ?? [photo])];
  return sides.map((side) => (side.contains(photo) ? photo : photosIn(side)[0])).filter(Boolean);
}

function zoom(photo) {
  if (!photo) return;
  openDialog("zoom-dialog", (dialog) => {
    const blank = dialog.querySelector("figure");
    const figures = withRivals(photo).map((small) => {
      const figure = blank.cloneNode(true);
      figure.querySelector("img").src = small.src.replace(/-small\.jpg$/, "-large.jpg");
      figure.querySelector("figcaption").textContent = small.dataset.caption ?? small.alt;
      return figure;
    });
    blank.replaceWith(...figures);
  });
}

document.querySelector("main").addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const link = event.target.closest("a, button");
  // A photo that leads elsewhere, or gives an answer, keeps doing so.
  if (link && !link.matches(LARGE_LINK)) return;
  const photo = link ? photosIn(link)[0] : event.target.closest("img.photo");
  if (!photo) return;
  event.preventDefault();
  zoom(photo);
});

onKey("z", () => {
  const main = document.querySelector("main");
  const compared = main.querySelector("[data-zoomed-for-lines]");
  if (compared) return zoom(photosIn(compared)[0]);
  const focused = document.activeElement.closest(`${LARGE_LINK}, li, tr`);
  const places = [focused, ...main.querySelectorAll(COMPARED), main.querySelector(LARGE_LINK), main];
  // In a grid, a tile without a photo must not show its neighbour's.
  zoom((focused?.closest("[data-grid]") ? [focused] : places).flatMap(photosIn)[0]);
});
