// Puts the server's changes in place, and brings cards, the filter and the search up to date with them.

import "../document.js";
import { refill } from "../page/cards.js";
import { refreshChanges } from "../page/changes.js";
import { applyFilter } from "../page/filters.js";
import { currentItem, detailsOf, hasCard, turns } from "../page/items.js";
import { watchTurns } from "../page/outline.js";
import { awaitedId, followAddress } from "../page/places.js";
import { recountSoon, showLinkedMatch } from "../page/search.js";
import { VIEWER_ADDRESS } from "../page/viewer.js";
import { END, heldPlace, isAtEnd, keepPlace } from "../page/viewport.js";
import { $, $$, isOnScreen, parse } from "../rows/dom.js";
import { put } from "../rows/put.js";
import { forgetMissedCards } from "./server.js";

const END_SLACK = 40;
let hasAllTurns = !$("#page").hasAttribute("data-partial");
let awaited = hasAllTurns ? "" : awaitedId(); // it may be in a turn that is still to come
let linkedQuery = new URLSearchParams(location.search).get("q");

export const isPartial = () => !hasAllTurns;

/** @param {string} html */
export function putTurns(html) {
  const fresh = parse(html);
  const changedIds = $$("div[id^=e]", fresh).map((item) => item.id);
  putFollowing(turns, fresh);
  const changed = changedIds.map((id) => document.getElementById(id));
  changed.filter(hasCard).forEach(refill);
  watchTurns();
  applyFilter();
  recountSoon();
  if (document.getElementById(awaited)) followAwaited();
}

// A reader who can see the end of the conversation goes on seeing it.
/** @param {HTMLElement} container @param {string | DocumentFragment} fresh */
function putFollowing(container, fresh) {
  const seesEnd = heldPlace() === END || isAtEnd(END_SLACK);
  const follows = seesEnd && hasAllTurns && turns.offsetParent && !isReadingACard() && getSelection().isCollapsed;
  keepPlace(() => put(container, fresh), follows ? END : undefined);
}

// A card that starts open, such as a plan's, does not count.
function isReadingACard() {
  const item = currentItem() ?? document.activeElement.closest("#turns div[id^=e]");
  return Boolean(item && detailsOf(item)?.open && isOnScreen(detailsOf(item)));
}

/** @param {string} html */
export function putSurroundings(html) {
  putFollowing($("#page"), html);
  $("#page").removeAttribute("data-partial");
  document.title = $("#heading h1").textContent;
  document.dispatchEvent(new Event("surroundings"));
  if (document.getElementById(awaited)) followAwaited();
}

// The page now has every turn, and there are this many.
/** @param {number} count */
export function settleTurns(count) {
  const gone = $$(":scope > .tr-turn", turns).slice(count);
  for (const turn of gone) turn.remove();
  if (gone.length) recountSoon();
  const wasWhole = hasAllTurns;
  hasAllTurns = true;
  if (!wasWhole && location.hash.startsWith(VIEWER_ADDRESS)) followAddress();
  if (linkedQuery) showLinkedMatch(linkedQuery);
  linkedQuery = null;
}

function followAwaited() {
  if (awaited === awaitedId()) followAddress();
  awaited = "";
}

export function refillMissedCards() {
  if (!forgetMissedCards()) return;
  for (const card of $$("[data-unreachable]", turns)) refill(card.closest("div[id^=e]"));
  refreshChanges();
  recountSoon();
}
