// Where the reader is, and going somewhere else. Any link to "#id" works, wherever that id is packed.

import { $, covers, isOnScreen, targetOf, uncover } from "../rows/dom.js";
import { fill } from "./cards.js";
import { isFilteredOut, setFilter } from "./filters.js";
import { currentItem, detailsOf, focusOn, markCurrent, turns } from "./items.js";
import { closeMenu } from "./outline.js";
import { findElement } from "./packs.js";
import { viewerFollows } from "./viewer.js";
import { jumpTo, showPane } from "./viewport.js";

// Where the reader is: the focus or the current item, unless they have scrolled away from it.
export function readersPlace() {
  const candidates = [document.activeElement.closest("#turns *"), currentItem()];
  return candidates.find((element) => element && !covers(element).length && isOnScreen(element));
}

// The address always leads to what the reader is looking at, ready to be shared.
/** @param {Element} element */
export function setAddress(element) {
  if (location.hash !== `#${element.id}`) history.replaceState(null, "", `#${element.id}`);
}

// Makes an element visible, with its card if it has one. Returns the folds and rows that it had to open.
/** @param {HTMLElement} element */
export async function expose(element) {
  closeMenu();
  const pane = element.closest("[data-pane]");
  if (pane) await showPane(pane);
  if (!turns.contains(element)) return uncover(element);
  if (isFilteredOut(element)) await setFilter("");
  markCurrent(element);
  if (element.matches(".tr-turn")) return [];
  // An item's own row is opened as well.
  const opened = uncover(element);
  if (detailsOf(element)?.open === false) opened.push(detailsOf(element));
  detailsOf(element)?.setAttribute("open", "");
  await fill(element);
  return opened;
}

// Shows, focuses and scrolls to the element with this id, and names it in the address.
/** @param {string} id */
export async function reveal(id) {
  const element = await findElement(id);
  if (!element) return;
  if (!element.closest("[data-pane]")) return focusOn(element);
  await expose(element);
  setAddress(element);
  focusOn(element);
  if (!element.matches("[data-pane]")) await jumpTo(element);
}

export async function followAddress() {
  if (await viewerFollows(location.hash)) return;
  if (location.hash) await reveal(location.hash.slice(1));
  else await showPane($("#conversation"));
}

document.addEventListener("click", (event) => {
  /** @type {HTMLAnchorElement} */
  const link = targetOf(event).closest("a[href^='#']");
  if (link && !event.defaultPrevented && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    // The browser's own jump would lose a pane's position, and does nothing if the address stays the same.
    event.preventDefault();
    if (link.hash !== location.hash) history.pushState({ followed: true }, "", link.hash);
    followAddress();
    return;
  }
  const row = targetOf(event).closest("#turns .tr-row > details > summary")?.closest(".tr-row");
  if (row && !targetOf(event).closest("[data-view]")) {
    markCurrent(row);
    if (!detailsOf(row).open) setAddress(row);
  }
});
addEventListener("hashchange", followAddress);
