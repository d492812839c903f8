// Where the reader was: in each pane when they left it, and at each entry of the browser's history.

import { $, $$, isOnScreen, targetOf } from "../rows/dom.js";
import { currentItem } from "./items.js";
import { narrowing } from "./narrowing.js";
import { spotOf } from "./spots.js";
import { currentPlace, shownPane } from "./viewport.js";

/** @import { Narrowing } from "./narrowing.js" */
/** @import { Spot } from "./spots.js" */
/** @import { Place } from "./viewport.js" */
/** @typedef {{ pane: string, place: Place, focus?: Spot, current?: string, opened: Spot[], narrowed?: Narrowing }} Visit `opened` is what was open on the screen. */

const STORAGE_KEY = `toolrows-trail ${location.pathname}`;
const KEPT_VISITS = 100; // more than a browser's own history
/** @type {Map<string, Visit>} By a pane's id or an entry's name, the latest last. */
const visits = new Map(storedVisits());
/** @type {Map<string, Spot>} */
const focusByPane = new Map();
let entry = nameEntry();

// Where a browser refuses storage, a reload goes to the address.
/** @returns {[string, Visit][]} */
function storedVisits() {
  try {
    return JSON.parse(sessionStorage.getItem(STORAGE_KEY)) ?? [];
  } catch {
    return [];
  }
}

function storeVisits() {
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify([...visits].slice(-KEPT_VISITS)));
  } catch {
    // see `storedVisits`
  }
}

/** @returns {string} */
function nameEntry() {
  if (!history.state?.entry) history.replaceState({ ...history.state, entry: String(Math.random()) }, "");
  return history.state.entry;
}

/** @param {string} name @param {Visit} visit */
function record(name, visit) {
  visits.delete(name);
  visits.set(name, visit);
}

/** @returns {Visit} */
function currentVisit() {
  const pane = shownPane();
  // Measuring a row lays out its turn, so each turn is asked first.
  const parts = $$("#verdict, #turns > .tr-turn, .tr-change", pane).filter(isOnScreen);
  const opened = parts.flatMap((part) => $$("details[open]", part)).filter((one) => one.checkVisibility() && isOnScreen(one));
  return {
    pane: pane.id,
    place: currentPlace(),
    focus: focusByPane.get(pane.id),
    current: currentItem()?.id,
    opened: opened.map(spotOf),
    narrowed: narrowing(),
  };
}

export function leavePane() {
  record(shownPane().id, currentVisit());
}

function leaveEntry() {
  const visit = currentVisit();
  /** @type {HTMLElement} */
  const inSidebar = $("#outline :focus");
  record(entry, inSidebar ? { ...visit, focus: spotOf(inSidebar) } : visit);
}

/** @param {HTMLElement} pane */
export const lastVisitTo = (pane) => visits.get(pane.id);

// Where the reader was when they last left this entry of the history, if they have been here before.
export const visitAtEntry = () => visits.get(entry);

// Back then returns to where the reader is now.
/** @param {string} hash */
export function pushAddress(hash) {
  leaveEntry();
  history.pushState({ followed: true }, "", hash);
  entry = nameEntry();
}

// A page that is opened afresh starts afresh.
if (!visits.has(entry)) {
  for (const pane of $$("[data-pane]")) visits.delete(pane.id);
}
history.scrollRestoration = "manual";
addEventListener("popstate", () => {
  leaveEntry();
  entry = nameEntry();
});
addEventListener("pagehide", () => {
  leaveEntry();
  storeVisits();
});
document.addEventListener("focusin", (event) => {
  const pane = targetOf(event).closest("[data-pane]");
  if (pane) focusByPane.set(pane.id, spotOf(targetOf(event)));
});
