// Search counts and visits every match, in closed rows and packed turns too.
// A row's title and Raw mostly repeat its first view, so its matches are those of the first of the three that has any.

import "../document.js";
import { $, $$ } from "../rows/dom.js";
import { cardSource } from "./cards.js";
import { applyFilter } from "./filters.js";
import { cardOf, currentItem, detailsOf, focusOn, hasCard, keyOf, summaryOf, turns, viewOptionsOf } from "./items.js";
import { unpackWithin } from "./packs.js";
import { expose, goTo, setAddress } from "./places.js";
import { soon } from "./waiting.js";
import { offsetsOf, rangesIn, wordsOfElement } from "./words.js";

/** @import { WordsByKey } from "./cards.js" */
/** @typedef {{ item: HTMLElement, part: string, count: number }} Hit `part` is the one that has the matches. */
/** @typedef {{ query: string, hits: Hit[], total: number, position: number, counting: boolean }} Search */

const RECOUNT_PAUSE_MS = 300;
const TYPING_PAUSE_MS = 120;
const WORK_SLICE_MS = 40;
const HIGHLIGHTED_AROUND = 100;
/** @type {HTMLInputElement} */
const searchField = $("#search");
const lineWords = new WeakMap();
let search = newSearch("");
/** @type {HTMLDetailsElement[]} */
let openedBySearch = [];
let visitCount = 0;
/** @type {HTMLElement[][]} */
let uncounted = []; // the items that each update changed

/** @param {string} query @returns {Search} */
function newSearch(query) {
  return { query, hits: [], total: 0, position: -1, counting: Boolean(query) };
}

/** @param {HTMLElement} item */
const lineOf = (item) => (hasCard(item) ? summaryOf(item) : item);

/** @param {HTMLElement} item @param {string} query @param {WordsByKey} cardWords */
async function hitIn(item, query, cardWords) {
  if (!lineWords.has(item)) lineWords.set(item, wordsOfElement(lineOf(item)).words);
  const card = hasCard(item) ? await cardWords(keyOf(item)) : null;
  const parts = { first: card?.first, line: lineWords.get(item), raw: card?.raw };
  for (const [part, words] of Object.entries(parts)) {
    if (words?.includes(query)) return { item, part, count: offsetsOf(query, words).length };
  }
  return null;
}

function reportSearch() {
  const { query, total, position, counting } = search;
  let report = `${(Math.max(position, 0) + 1).toLocaleString()} of ${total.toLocaleString()}${counting ? "+" : ""}`;
  if (!total) report = counting ? "…" : "No matches";
  $("#found").textContent = query ? report : "";
}

// Gives up as soon as another search begins. `onFirst` is called at the first hit.
/** @param {Search} mine @param {() => void} onFirst */
async function countMatches(mine, onFirst) {
  const [cardWords] = await Promise.all([cardSource().searcher(mine.query), unpackWithin(turns)]);
  let sliceBegan = performance.now();
  for (const item of $$("div[id^=e]", turns)) {
    const hit = await hitIn(item, mine.query, cardWords);
    if (search !== mine) return;
    if (hit) {
      mine.total += hit.count;
      if (mine.hits.push(hit) === 1) onFirst();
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
  const mine = newSearch(searchField.value.trim().toLowerCase());
  const typingStopped = new Promise((resume) => setTimeout(resume, TYPING_PAUSE_MS));
  search = mine;
  visitCount += 1;
  highlight([], null);
  reportSearch();
  if (cardSource().remote) await typingStopped;
  if (!mine.query || search !== mine) return;
  await countMatches(mine, async () => {
    await typingStopped;
    if (search === mine && mine.position < 0) visit(0);
  });
}

// After some items have changed, counts again without moving the reader.
/** @param {HTMLElement[]} changedItems */
function recount(changedItems) {
  for (const item of changedItems) lineWords.delete(item);
  if (!search.query) return;
  search = { ...newSearch(search.query), position: search.position };
  countMatches(search, () => {});
}

// A count that began again at every update would never finish.
/** @param {HTMLElement[]} changed */
export function recountSoon(changed) {
  uncounted.push(changed);
  if (uncounted.length === 1) setTimeout(recountWhenFree, RECOUNT_PAUSE_MS);
}

function recountWhenFree() {
  if (search.counting) return setTimeout(recountWhenFree, RECOUNT_PAUSE_MS);
  recount(uncounted.flat());
  uncounted = [];
}

/** @param {Range[]} ranges @param {Range | null} current */
function highlight(ranges, current) {
  CSS.highlights?.set("found", new Highlight(...ranges));
  CSS.highlights?.set("current", current ? new Highlight(current) : new Highlight());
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

// Returns the element that holds a part of an item, having switched the card to it.
/** @param {HTMLElement} item @param {string} part */
function showPart(item, part) {
  if (part === "line") return lineOf(item);
  const card = cardOf(item);
  const options = viewOptionsOf(card);
  for (const option of options) option.checked = (option.value === "raw") === (part === "raw");
  return $(part === "raw" ? ".tr-raw" : ".tr-view", card) ?? card;
}

/** @param {number} position */
async function visit(position) {
  if (!search.total) return;
  const mine = ++visitCount;
  search.position = (position + search.total) % search.total;
  reportSearch();
  const { item, part, number } = matchAt(search.position);
  /** @param {Element} details */
  const stillNeeded = (details) => details.contains(item) || details === detailsOf(item);
  for (const details of openedBySearch) details.open &&= stillNeeded(details);
  openedBySearch = openedBySearch.filter(stillNeeded);
  if (turns.matches(".narrowed")) applyFilter();
  const opened = await expose(item);
  openedBySearch.push(...opened);
  if (mine !== visitCount) return;
  const first = Math.max(number - HIGHLIGHTED_AROUND, 0);
  const ranges = rangesIn(showPart(item, part), search.query, first, number + HIGHLIGHTED_AROUND);
  const range = ranges[number - first];
  highlight(ranges, range);
  setAddress(item);
  await goTo(range ?? item, "reading");
}

// A link from the search of all sessions has the query, and may name the item.
/** @param {string} query */
export async function showLinkedMatch(query) {
  const item = document.getElementById(location.hash.slice(1));
  const mine = newSearch(query.trim().toLowerCase());
  searchField.value = query;
  search = mine;
  await countMatches(mine, () => {});
  if (search !== mine) return;
  const index = mine.hits.findIndex((hit) => hit.item === item);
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
    if (search.total && currentItem()) focusOn(currentItem());
  }
});

export function focusSearch() {
  searchField.focus();
  searchField.select();
}
