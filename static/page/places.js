// Going somewhere: by a link, a key, a search, Back or a reload. Any link to "#id" works, wherever that id is packed.

import { $, $$, covers, isOnScreen, targetOf, uncover } from "../rows/dom.js";
import { fill } from "./cards.js";
import { exposeInChanges } from "./changes.js";
import { isFilteredOut, setFilter } from "./filters.js";
import { currentItem, detailsOf, focusOn, markCurrent, turns, viewOptionsOf } from "./items.js";
import { narrow, stageMenu, stageOf } from "./narrowing.js";
import { closeMenu } from "./outline.js";
import { findElement, unpackWithin } from "./packs.js";
import { holderOf, locate, spotOf } from "./spots.js";
import { lastVisitTo, leavePane, pushAddress, visitAtEntry } from "./trail.js";
import { viewerFollows } from "./viewer.js";
import { clearArea, hold, measure, readingHeight, START, shownPane } from "./viewport.js";

/** @import { Spot, Target } from "./spots.js" */
/** @import { Visit } from "./trail.js" */

const MARGIN = 20; // between a target and whatever would cover it
let journeys = 0; // one that has to wait gives way to a later one, and to the reader's own scrolling

// The row that the reader is at: the focus or the current item, unless they have scrolled away from it.
export function readersItem() {
  const candidates = [document.activeElement.closest("#turns *"), currentItem()];
  return candidates.find((element) => element && !covers(element).length && isOnScreen(element));
}

// The address always leads to what the reader is looking at, ready to be shared.
/** @param {Element} element */
export function setAddress(element) {
  if (location.hash !== `#${element.id}`) history.replaceState(history.state, "", `#${element.id}`);
}

// A pane fills the page below the header. It hears a `shown` event once its packed markup is in.
/** @param {HTMLElement} pane */
async function showPane(pane, place = START) {
  closeMenu();
  if (pane === shownPane()) return;
  leavePane();
  shownPane().hidden = true;
  pane.hidden = false;
  $("#page").dataset.shown = pane.id;
  for (const tab of $$("#tabs a")) tab.setAttribute("aria-current", String(tab.matches(`[href="#${pane.id}"]`)));
  hold(place);
  if (!pane.contains(turns)) await unpackWithin(pane);
  pane.dispatchEvent(new Event("shown"));
}

// Shows the pane that has an element, without a filter or a folded file in its way.
/** @param {HTMLElement} element */
async function clearWayTo(element) {
  const pane = element.closest("[data-pane]");
  if (pane) await showPane(/** @type {HTMLElement} */ (pane));
  if (turns.contains(element) && isFilteredOut(element)) await setFilter("");
  await exposeInChanges(element);
}

// Opens what an element is behind in its card or its fold: Expand, the other view, a closed row.
/** @param {HTMLElement} element */
function bringOut(element) {
  const block = element.closest(".tr-rest")?.closest(".tr-text, .tr-code, .tr-lines, .tr-prompt");
  if (block) $(":scope > .tr-more", block).setAttribute("open", "");
  const view = element.closest(".tr-view");
  for (const option of view ? viewOptionsOf(view.parentElement) : []) {
    option.checked = (option.value === "raw") === view.matches(".tr-raw");
  }
  return uncover(element);
}

// Makes an element visible, with its card or its diff if it has one. Returns the folds and rows that it had to open.
/** @param {HTMLElement} element */
export async function expose(element) {
  await clearWayTo(element);
  if (element.matches(".tr-change")) await exposeInChanges($(".diff", element));
  const opened = bringOut(element);
  if (!turns.contains(element)) return opened;
  markCurrent(element);
  if (element.matches(".tr-turn")) return opened;
  // An item's own row is opened as well.
  if (detailsOf(element)?.open === false) opened.push(detailsOf(element));
  detailsOf(element)?.setAttribute("open", "");
  await fill(element);
  return opened;
}

/** @param {Target} target @param {"top" | "reading" | "nearest"} where */
function heightFor(target, where) {
  const area = clearArea(holderOf(target));
  const { top, height } = measure(target);
  if (where === "reading") return Math.max(readingHeight(), area.top + MARGIN);
  if (where === "top") return area.top + (holderOf(target).closest(".diff") ? 0 : MARGIN);
  return Math.max(area.top + MARGIN, Math.min(top, area.bottom - MARGIN - height));
}

// The one way to bring an element or a range onto the screen, uncovered. It stays there while things around it load
// or change. The focus and the address are left alone. "nearest" moves the page as little as it can.
/** @param {Target} target @param {"top" | "reading" | "nearest"} [where] */
export async function goTo(target, where = target instanceof Range ? "reading" : "top") {
  const journey = ++journeys;
  const spot = spotOf(target);
  await clearWayTo(holderOf(target));
  const found = locate(spot); // a diff may have been filled in again
  if (journey !== journeys || !found) return;
  bringOut(holderOf(found));
  // A wide table scrolls sideways on its own.
  if (holderOf(found).closest(".tr-table")) holderOf(found).scrollIntoView({ block: "nearest", inline: "nearest" });
  hold({ spot, top: heightFor(found, where) });
}

// Loads what a spot is in, which a reload leaves packed and unfilled.
/** @param {Spot} spot */
async function load(spot) {
  const item = await findElement(spot.id);
  if (!item) return null;
  await clearWayTo(item);
  if (detailsOf(item)?.open) await fill(item);
  return holderOf(locate(spot));
}

/** @param {Visit} visit */
async function returnTo({ pane, place, focus, current, opened, narrowed }) {
  const journey = ++journeys;
  await showPane(document.getElementById(pane), place);
  if (narrowed && pane === "changes") await narrow(narrowed);
  for (const spot of opened) {
    if (journey !== journeys) return;
    const details = await load(spot);
    if (details instanceof HTMLDetailsElement) details.open = true;
  }
  if (journey !== journeys) return;
  const line = place.spot && (await load(place.spot));
  if (journey !== journeys) return;
  if (line) bringOut(line);
  hold(place);
  const item = pane === "conversation" && document.getElementById(current);
  if (item) markCurrent(item);
  const focused = focus && locate(focus);
  focusOn(focused && holderOf(focused).checkVisibility() ? holderOf(focused) : shownPane());
}

// Shows, focuses and goes to the element with this id, and names it in the address. A pane is shown as it was left.
/** @param {string} id */
export async function reveal(id) {
  const journey = ++journeys;
  if (stageOf(id)) await narrow({ stage: stageOf(id) });
  const element = await findElement(id);
  if (!element || journey !== journeys) return;
  if (stageMenu.contains(element)) return returnTo({ pane: "changes", place: START, opened: [] });
  if (!element.closest("[data-pane]")) return focusOn(element);
  setAddress(element);
  if (element === shownPane()) return closeMenu();
  if (element.matches("[data-pane]")) return returnTo(lastVisitTo(element) ?? { pane: id, place: START, opened: [] });
  await expose(element);
  if (journey !== journeys) return;
  focusOn(element);
  await goTo(element);
}

// The id of what `followAddress` needs, which a served page may still be waiting for.
export function awaitedId() {
  const id = visitAtEntry()?.place.spot?.id ?? location.hash.slice(1);
  return stageOf(id) || id;
}

// Goes to where the reader last was at this entry of the history, or else to what its address names.
export async function followAddress() {
  const visit = visitAtEntry();
  const isViewing = viewerFollows(location.hash);
  if (visit) await returnTo(visit);
  else if (!location.hash) await showPane($("#conversation"));
  else if (!isViewing) await reveal(location.hash.slice(1));
}

document.addEventListener("click", (event) => {
  /** @type {HTMLAnchorElement} */
  const link = targetOf(event).closest("a[href^='#']");
  if (link && !event.defaultPrevented && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    if (event.isTrusted) link.focus({ preventScroll: true }); // Safari does not, and Back returns to it
    if (link.hash === `#${shownPane().id}`) return closeMenu();
    pushAddress(link.hash);
    followAddress();
    return;
  }
  const row = targetOf(event).closest("#turns .tr-row > details > summary")?.closest(".tr-row");
  if (row && !targetOf(event).closest("[data-view]")) {
    markCurrent(row);
    if (!detailsOf(row).open) setAddress(row);
  }
});
stageMenu.addEventListener("change", () => {
  const stage = stageMenu.value;
  pushAddress(`#${stage || "changes"}`);
  narrow({ stage });
});
addEventListener("popstate", followAddress);
for (const kind of ["wheel", "touchmove"]) addEventListener(kind, () => { journeys += 1; }, { passive: true });
