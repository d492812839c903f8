// The file viewer: copies of the rows that read or changed one file, in order, each opened on that file alone.
// Its address is "#file=PATH", so Back closes it and a link opens it.

import "../document.js";
import { $, $$, targetOf } from "../rows/dom.js";
import { fetchCard } from "./cards.js";
import { keyOf, summaryOf, turns } from "./items.js";
import { closeMenu } from "./outline.js";
import { unpackWithin } from "./packs.js";
import { pushAddress } from "./trail.js";

export const VIEWER_ADDRESS = "#file=";
/** @type {HTMLDialogElement} */
const viewer = $("#viewer");

/** @param {HTMLElement} row */
export const filesOf = (row) => row.dataset.files?.split("\n") ?? [];

/** @param {string} path */
export function openViewer(path) {
  pushAddress(VIEWER_ADDRESS + encodeURIComponent(path));
  viewerFollows(location.hash);
}

// Opens or closes the viewer to suit an address. Returns whether it is open.
/** @param {string} hash */
export function viewerFollows(hash) {
  if (hash.startsWith(VIEWER_ADDRESS)) showSteps(new URLSearchParams(hash.slice(1)).get("file"));
  else viewer.close();
  return viewer.open;
}

// A command's row does not name the files that it changed, but the net change knows them.
/** @param {string} path */
function rowsOf(path) {
  const changers = $$("#files .tr-change").filter((file) => file.dataset.path === path).flatMap((file) => file.dataset.rows.split(" "));
  const keys = new Set(changers);
  return $$(".tr-row", turns).filter((row) => keys.has(keyOf(row)) || filesOf(row).includes(path));
}

/** @param {string} path */
async function showSteps(path) {
  const steps = document.createElement("div");
  closeMenu();
  $("#viewer-path").textContent = path;
  $("#viewer-steps").replaceChildren(steps);
  if (!viewer.open) viewer.showModal();
  await unpackWithin($("#page > main"));
  for (const row of rowsOf(path)) {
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
  // A row that has no diff under this path changed the file under an earlier name.
  const others = $$(".tr-diff", step).filter((panel) => panel.dataset.file !== path);
  if (filesOf(row).includes(path)) for (const panel of others) panel.remove();
  for (const link of $$("[data-view]", step)) link.removeAttribute("data-view");
  return step;
}

viewer.addEventListener("close", () => {
  if (viewer.open || !location.hash.startsWith(VIEWER_ADDRESS)) return;
  if (history.state?.followed) return history.back();
  // The page was opened at this address, so there is nowhere to go back to.
  history.replaceState(history.state, "", location.pathname + location.search);
});
document.addEventListener("click", (event) => {
  const link = targetOf(event).closest("[data-view]");
  if (!link) return;
  event.preventDefault();
  openViewer(link.dataset.view || filesOf(link.closest(".tr-row"))[0]);
});
