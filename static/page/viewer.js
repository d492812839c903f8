// The file viewer: copies of the rows that read or changed one file, in order, each opened on that file alone.
// Its address is "#file=PATH", so Back closes it and a link opens it.

import "../document.js";
import { $, $$, targetOf } from "../rows/dom.js";
import { fetchCard } from "./cards.js";
import { summaryOf, turns } from "./items.js";
import { closeMenu } from "./outline.js";
import { unpackWithin } from "./packs.js";

export const VIEWER_ADDRESS = "#file=";
/** @type {HTMLDialogElement} */
const viewer = $("#viewer");
/** @type {string | null} */
let viewedPath = null;

/** @param {HTMLElement} row */
export const filesOf = (row) => row.dataset.files?.split("\n") ?? [];

/** @param {string} path */
export function openViewer(path) {
  history.pushState({ followed: true }, "", VIEWER_ADDRESS + encodeURIComponent(path));
  viewerFollows(location.hash);
}

// Opens or closes the viewer to suit an address. Returns whether nothing else should move.
/** @param {string} hash */
export async function viewerFollows(hash) {
  if (hash.startsWith(VIEWER_ADDRESS)) {
    await showSteps(new URLSearchParams(hash.slice(1)).get("file"));
    return true;
  }
  const wasOpen = viewedPath !== null;
  viewedPath = null;
  viewer.close();
  return wasOpen;
}

/** @param {string} path */
async function showSteps(path) {
  const steps = document.createElement("div");
  viewedPath = path;
  closeMenu();
  $("#viewer-path").textContent = path;
  $("#viewer-steps").replaceChildren(steps);
  if (!viewer.open) viewer.showModal();
  await unpackWithin(turns);
  for (const row of $$("[data-files]", turns).filter((one) => filesOf(one).includes(path))) {
    if (!viewer.open || !steps.isConnected) return;
    steps.append(await stepOf(row, path));
  }
}

/** @param {HTMLElement} row @param {string} path */
async function stepOf(row, path) {
  const step = document.createElement("div");
  const details = step.appendChild(document.createElement("details"));
  step.className = "tr-row";
  details.open = true;
  details.append(summaryOf(row).cloneNode(true), await fetchCard(row));
  for (const panel of $$(".tr-diff", step)) {
    if (panel.dataset.file !== path) panel.remove();
  }
  for (const link of $$("[data-view]", step)) link.removeAttribute("data-view");
  return step;
}

viewer.addEventListener("close", () => {
  if (viewer.open || !location.hash.startsWith(VIEWER_ADDRESS)) return;
  if (history.state?.followed) return history.back();
  // The page was opened at this address, so there is nowhere to go back to.
  viewedPath = null;
  history.replaceState(null, "", location.pathname + location.search);
});
document.addEventListener("click", (event) => {
  const link = targetOf(event).closest("[data-view]");
  if (!link) return;
  event.preventDefault();
  openViewer(link.dataset.view || filesOf(link.closest(".tr-row"))[0]);
});
