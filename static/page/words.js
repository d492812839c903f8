// The words that search sees. Our own labels, which carry `data-ui`, are not among them.
// Counting reads HTML that is still text, and visiting reads elements. Both join across the same inline tags.

import { isElement } from "../rows/dom.js";

/** @typedef {{ first: string, raw: string }} CardWords Those of its first view, and of Raw. */

const INLINE_TAGS = ["span", "b", "code", "small", "strong", "em", "s", "a"];
const LABEL_OR_INLINE_TAG = new RegExp(`<[^>]* data-ui>[^<]*|</?(?:${INLINE_TAGS.join("|")})(?: [^>]*)?>`, "g");
/** @type {Record<string, string>} */
const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&#34;": '"', "&quot;": '"', "&#39;": "'" };
const LETTER_WITH_ACCENTS = /.[\p{M}\u1160-\u11ff]*/gsu; // the range has the later parts of a Korean syllable
const CLUE_CHARS = 100;

// The form in which text is compared: in any case, composed or not. toolrows/text/matching.py has the same rule.
/** @param {string} text */
export const folded = (text) => text.normalize().replaceAll("İ", "i").toLowerCase().replaceAll("ς", "σ");

/** @param {Element} element */
export const isInline = (element) => INLINE_TAGS.includes(element.localName);

/** @param {Element} element */
export const isLabel = (element) => element.hasAttribute("data-ui") || element.classList.contains("tr-twin");

// Returns a quick test of whether some HTML, even inside JSON, may show the query. It spares finding most words.
/** @param {string} query */
export function clueTo(query) {
  const letters = [...query].slice(0, CLUE_CHARS).map((letter) => {
    if (/[\s&<>"'\\/]/.test(letter)) return "(?:[\\s\"'/]|&#?\\w+;|\\\\.)";
    return letter === "i" ? "[iİ]" : `\\u{${letter.codePointAt(0).toString(16)}}`;
  });
  const pattern = new RegExp(letters.join("(?:<[^>]*>)*"), "iu");
  return (/** @type {string} */ html) => pattern.test(html.normalize());
}

/** @param {string} html */
function wordsOfHtml(html) {
  const text = html.replace(LABEL_OR_INLINE_TAG, "").replace(/<[^>]*>/g, "\n");
  return folded(text.replace(/&(?:amp|lt|gt|quot|#3[49]);/g, (entity) => ENTITIES[entity]));
}

/** @param {string} html */
export function wordsOfCard(html) {
  const [first, raw = ""] = html.split('<div class="tr-view tr-raw">').map(wordsOfHtml);
  return { first, raw };
}

// `starts` pairs each text node with the offset of its words.
/** @param {Element} element */
export function wordsOfElement(element) {
  /** @type {[number, Text][]} */
  const starts = [];
  let words = "";
  /** @param {Node} node */
  const read = (node) => {
    if (node instanceof Text) {
      starts.push([words.length, node]);
      words += folded(node.data);
    } else if (isElement(node) && !isLabel(node)) {
      // A row's title, counts and tags stand apart.
      const gap = isInline(node) && node.parentElement.localName !== "summary" ? "" : "\n";
      words += gap;
      node.childNodes.forEach(read);
      words += gap;
    }
  };
  element.childNodes.forEach(read);
  return { words, starts };
}

/** @param {string} query @param {string} words */
export function offsetsOf(query, words) {
  const offsets = [];
  for (let at = words.indexOf(query); at >= 0; at = words.indexOf(query, at + query.length)) offsets.push(at);
  return offsets;
}

// The first index that passes a test which all later ones pass too, or else `length`.
/** @param {number} length @param {(index: number) => boolean} passes */
export function firstIndex(length, passes) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

// For each offset in the folded text, the one in the text itself. Null if they are the same, as they mostly are.
/** @param {string} text */
function unfoldedOffsets(text) {
  if (text.normalize() === text) return null;
  const offsets = [];
  for (const letter of text.matchAll(LETTER_WITH_ACCENTS)) {
    for (let unit = folded(letter[0]).length; unit > 0; unit--) offsets.push(letter.index);
  }
  return [...offsets, text.length];
}

// A match may run across the spans that colour a line. There may be very many, so each range is made on request.
/** @param {Element} element @param {string} query */
export function matchesIn(element, query) {
  const { words, starts } = wordsOfElement(element);
  const offsets = offsetsOf(query, words);
  /** @type {Map<Text, number[] | null>} */
  const unfolded = new Map();
  /** @type {(offset: number, character: number) => [Node, number]} */
  const point = (offset, character) => {
    const [start, node] = starts[firstIndex(starts.length, (index) => starts[index][0] > character) - 1];
    if (!unfolded.has(node)) unfolded.set(node, unfoldedOffsets(node.data));
    return [node, Math.min(unfolded.get(node)?.[offset - start] ?? offset - start, node.length)];
  };
  /** @param {number} number */
  const rangeOf = (number) => {
    const range = new Range();
    const end = offsets[number] + query.length;
    range.setStart(...point(offsets[number], offsets[number]));
    range.setEnd(...point(end, end - 1));
    return range;
  };
  return { count: offsets.length, rangeOf };
}
