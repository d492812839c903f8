// Search counts and visits every match in the pane that shows: in closed rows, packed turns and folded files too.

import "../document.js";
import { $ } from "../rows/dom.js";
import { cardSource } from "./cards.js";
import { changesPane } from "./changes.js";
import { applyFilter } from "./filters.js";
import { highlightAll, highlightCurrent } from "./highlights.js";
import { hitsInChanges, hitsInConversation, partOf } from "./hits.js";
import { detailsOf, focusOn, turns } from "./items.js";
import { findElementAlone } from "./packs.js";
import { expose, goTo, setAddress } from "./places.js";
import { holderOf } from "./spots.js";
import { shownPane } from "./viewport.js";
import { beforeIdleWork, soon } from "./waiting.js";
import { folded, matchesIn } from "./words.js";

/** @import { Hit } from "./hits.js" */
/**
 * @typedef {object} Search
 * @property {string} query Folded.
 * @property {Hit[]} hits
 * @property {number} total
 * @property {number} position
 * @property {boolean} counting
 * @property {boolean} [mayBeTyping]
 * @property {boolean} [lacksCards] The server did not answer, so only what the page has was searched.
 * @property {HTMLElement} [visited] The row, message or hunk that has the current match.
 */

const RECOUNT_PAUSE_MS = 300;
const TYPING_PAUSE_MS = 120;
const WORK_SLICE_MS = 40;
/** @type {HTMLInputElement} */
const searchField = $("#search");
let search = newSearch("");
/** @type {HTMLDetailsElement[]} */
let openedBySearch = [];
let visitCount = 0;
let isRecountDue = false;

/** @param {string} query @returns {Search} */
function newSearch(query) {
  return { query, hits: [], total: 0, position: -1, counting: Boolean(query) };
}

// Whatever search was under way gives up.
function beginSearch() {
  search = newSearch(folded(searchField.value.trim()));
  visitCount += 1;
  highlightCurrent(null);
  highlightAll(search.query);
  reportSearch();
  return search;
}

/** @param {Search} search */
function reportOf({ query, total, position, counting, lacksCards }) {
  if (!query) return "";
  const number = Math.min(Math.max(position, 0) + 1, total);
  if (total) return `${number.toLocaleString()} of ${total.toLocaleString()}${counting || lacksCards ? "+" : ""}`;
  if (counting) return "…";
  return lacksCards ? "No server" : "No matches";
}

function reportSearch() {
  const report = reportOf(search);
  if ($("#found").textContent !== report) $("#found").textContent = report; // a write lays the page out again
}

/** @param {Search} mine */
async function hitsOf(mine) {
  const noteLack = () => { mine.lacksCards = true; };
  if (shownPane() === changesPane) return hitsInChanges(mine.query, noteLack);
  const cardCounts = await cardSource().searcher(mine.query);
  if (!cardCounts) noteLack();
  return hitsInConversation(mine.query, cardCounts ?? (() => null));
}

// Gives up as soon as another search begins. `onFirst` is called at the first hit.
/** @param {Search} mine @param {() => void} [onFirst] */
async function countMatches(mine, onFirst) {
  let sliceBegan = performance.now();
  for await (const hits of await hitsOf(mine)) {
    if (search !== mine) return;
    for (const hit of hits) {
      mine.total += hit.count;
      if (mine.hits.push(hit) === 1) onFirst?.();
    }
    if (performance.now() - sliceBegan > WORK_SLICE_MS) {
      reportSearch();
      await soon();
      sliceBegan = performance.now();
    }
  }
  mine.counting = false;
  reportSearch();
}

// Matches are counted at each keystroke, but the page moves only once the typing stops.
async function startSearch() {
  const mine = beginSearch();
  const typingStopped = new Promise((resume) => setTimeout(resume, TYPING_PAUSE_MS));
  mine.mayBeTyping = true;
  typingStopped.then(() => { mine.mayBeTyping = false; });
  if (cardSource().remote) await typingStopped;
  if (!mine.query || search !== mine) return;
  await beforeIdleWork(countMatches(mine, async () => {
    await typingStopped;
    if (search === mine && mine.position < 0) visit(0);
  }));
}

// After the pane has changed, counts again without moving the reader.
// A count that began again at every update would never finish, so it waits for the last one.
export function recountSoon() {
  if (isRecountDue || !search.query) return;
  isRecountDue = true;
  setTimeout(() => {
    isRecountDue = false;
    if (search.counting || search.mayBeTyping) return recountSoon();
    search = { ...newSearch(search.query), position: search.position, visited: search.visited };
    if (search.query) countMatches(search);
  }, RECOUNT_PAUSE_MS);
}

// The hit that holds the match with this position, and the match's number within it.
/** @param {number} position */
function matchAt(position) {
  let number = position;
  for (const hit of search.hits) {
    if (number < hit.count) return { ...hit, number };
    number -= hit.count;
  }
}

// What was opened only to show a match closes again for the next.
/** @param {HTMLElement} item */
function closeAllBut(item) {
  /** @param {Element} details */
  const stillNeeded = (details) => details.contains(item) || details === detailsOf(item);
  for (const details of openedBySearch) details.open &&= stillNeeded(details);
  openedBySearch = openedBySearch.filter(stillNeeded);
  if (turns.matches(".narrowed")) applyFilter();
}

/** @param {number} position */
async function visit(position) {
  if (!search.total) return;
  const mine = ++visitCount;
  search.position = (position + search.total) % search.total;
  reportSearch();
  const { id, part, number } = matchAt(search.position);
  const item = await findElementAlone(id, turns);
  if (!item || mine !== visitCount) return;
  if (turns.contains(item)) closeAllBut(item);
  openedBySearch.push(...(await expose(item)));
  if (mine !== visitCount) return;
  const { count, rangeOf } = matchesIn(partOf(item, part), search.query);
  const range = number < count ? rangeOf(number) : null;
  search.visited = (range && holderOf(range).closest(".tr-hunk")) ?? item;
  highlightCurrent(range);
  setAddress(item);
  await goTo(range ?? item, "reading");
}

// A link from the search of all sessions has the query, and may name the item.
/** @param {string} query */
export async function showLinkedMatch(query) {
  const item = document.getElementById(location.hash.slice(1));
  searchField.value = query;
  const mine = beginSearch();
  if (mine.query) await countMatches(mine);
  if (search !== mine) return;
  const index = mine.hits.findIndex((hit) => hit.id === item?.id);
  if (index < 0 && item) return;
  await visit(mine.hits.slice(0, Math.max(index, 0)).reduce((before, hit) => before + hit.count, 0));
}

const nextMatch = () => visit(search.position + 1);
const previousMatch = () => visit(Math.max(search.position, 0) - 1);

$("#next").addEventListener("click", nextMatch);
$("#previous").addEventListener("click", previousMatch);
searchField.addEventListener("input", startSearch);
searchField.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.shiftKey) previousMatch();
  if (event.key === "Enter" && !event.shiftKey) nextMatch();
  if (event.key === "Escape") {
    // The matches stay, and the keys go on from the current one.
    event.preventDefault();
    searchField.blur();
    if (search.visited) focusOn(search.visited);
  }
});
// The other pane, or other files, have matches of their own. They are counted, and the reader stays where they are.
for (const kind of ["shown", "narrowed"]) $("#page").addEventListener(kind, () => search.query && countMatches(beginSearch()), true);
new MutationObserver(() => changesPane.hidden || recountSoon()).observe(changesPane, { childList: true, subtree: true });

export function focusSearch() {
  searchField.focus();
  searchField.select();
}
