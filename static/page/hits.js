// Which items of a pane have matches, in their order, and where those matches are.
// A row's title and Raw mostly repeat its first view, so its matches are those of the first of the three that has any.

import { $, $$, parse } from "../rows/dom.js";
import { changesPane, fillDiff } from "./changes.js";
import { cardOf, hasCard, keyOf, summaryOf, turns } from "./items.js";
import { changedFiles } from "./narrowing.js";
import { markupOf, unpackWithin } from "./packs.js";
import { clueTo, folded, offsetsOf, wordsOfElement } from "./words.js";

/** @import { CardCounts } from "./cards.js" */
/** @typedef {"first" | "line" | "raw" | "name" | "diff"} Part Three of a row or message, and two of a changed file. */
/** @typedef {{ id: string, part: Part, count: number }} Hit */

const ITEMS = "div[id^=e]";
const ITEM_KEYS = /<div [^>]* id="e([^"]+)"/g;

/** @param {HTMLElement} item @param {Part} part @returns {HTMLElement} */
export function partOf(item, part) {
  if (part === "name") return $(".fold", item);
  if (part === "diff") return $(".diff", item);
  if (part === "line") return hasCard(item) ? summaryOf(item) : item;
  return $(part === "raw" ? ".tr-raw" : ".tr-view", cardOf(item)) ?? cardOf(item);
}

/** @param {HTMLElement} item @param {Part} part @param {string} query */
const countIn = (item, part, query) => offsetsOf(query, wordsOfElement(partOf(item, part)).words).length;

// The keys of the items in a turn or a pack of turns, and a way to count the matches in each one's line.
// A pack is read where it is, since putting every turn in the page takes seconds in a long session.
/** @param {HTMLElement} stretch @param {string} query @param {(html: string) => boolean} mayShow */
async function readLines(stretch, query, mayShow) {
  /** @type {ParentNode} */
  let root = stretch;
  if (stretch instanceof HTMLScriptElement) {
    const markup = await markupOf(stretch);
    if (!mayShow(markup)) return { keys: Array.from(markup.matchAll(ITEM_KEYS), (found) => found[1]), count: () => 0 };
    root = parse(markup);
  }
  const items = $$(ITEMS, root);
  /** @param {number} index */
  const count = (index) => (folded(items[index].textContent).includes(query) ? countIn(items[index], "line", query) : 0);
  return { keys: items.map(keyOf), count };
}

// Yields the hits of one stretch at a time, even if there are none, so that the caller can pause or give up.
/** @param {string} query @param {CardCounts} cardCounts @returns {AsyncGenerator<Hit[]>} */
export async function* hitsInConversation(query, cardCounts) {
  const mayShow = clueTo(query);
  for (const stretch of $$(":scope > :is(.tr-turn, script[data-markup])", turns)) {
    const lines = await readLines(stretch, query, mayShow);
    /** @type {Hit[]} */
    const hits = [];
    for (const [index, key] of lines.keys.entries()) {
      const [first, raw] = (await cardCounts(key)) ?? [0, 0];
      const line = first ? 0 : lines.count(index);
      if (first) hits.push({ id: `e${key}`, part: "first", count: first });
      else if (line) hits.push({ id: `e${key}`, part: "line", count: line });
      else if (raw) hits.push({ id: `e${key}`, part: "raw", count: raw });
    }
    yield hits;
  }
}

// `onMissing` is called for a diff that could not be fetched.
/** @param {string} query @param {() => void} onMissing @returns {AsyncGenerator<Hit[]>} */
export async function* hitsInChanges(query, onMissing) {
  await unpackWithin(changesPane);
  /** @type {Part[]} */
  const parts = ["name", "diff"];
  for (const file of changedFiles()) {
    await fillDiff(file);
    if (!partOf(file, "diff").firstChild) onMissing();
    yield parts.map((part) => ({ id: file.id, part, count: countIn(file, part, query) })).filter((hit) => hit.count);
  }
}
