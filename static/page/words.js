// The words that search sees, in lower case. Our own labels, which carry `data-ui`, are not among them.
// Counting reads HTML that is still text, and visiting reads elements. Both join across the same inline tags.

import { isElement } from "../rows/dom.js";

/** @typedef {{ first: string, raw: string }} CardWords Those of its first view, and of Raw. */

const INLINE_TAGS = ["span", "b", "code", "small", "strong", "em", "s", "a"];
const LABEL_OR_INLINE_TAG = new RegExp(`<[^>]* data-ui>[^<]*|</?(?:${INLINE_TAGS.join("|")})(?: [^>]*)?>`, "g");
/** @type {Record<string, string>} */
const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&#34;": '"', "&quot;": '"', "&#39;": "'" };

/** @param {string} html */
function wordsOfHtml(html) {
  return html
    .replace(LABEL_OR_INLINE_TAG, "")
    .replace(/<[^>]*>/g, "\n")
    .replace(/&(?:amp|lt|gt|quot|#3[49]);/g, (entity) => ENTITIES[entity])
    .toLowerCase();
}

/** @param {string} html */
export function wordsOfCard(html) {
  const [first, raw = ""] = html.split('<div class="tr-view tr-raw">').map(wordsOfHtml);
  return { first, raw };
}

// `starts` pairs each text node with the offset of its words.
/** @param {Element} element */
export function wordsOfElement(element) {
  /** @type {[number, Node][]} */
  const starts = [];
  let words = "";
  /** @param {Node} node */
  const read = (node) => {
    if (node.nodeType === Node.TEXT_NODE) {
      starts.push([words.length, node]);
      words += node.nodeValue.toLowerCase();
    } else if (isElement(node) && !node.hasAttribute("data-ui")) {
      const gap = INLINE_TAGS.includes(node.localName) ? "" : "\n";
      words += gap;
      node.childNodes.forEach(read);
      words += gap;
    }
  };
  read(element);
  return { words, starts };
}

/** @param {string} query @param {string} words */
export function offsetsOf(query, words) {
  const offsets = [];
  for (let at = words.indexOf(query); at >= 0; at = words.indexOf(query, at + query.length)) offsets.push(at);
  return offsets;
}

// The ranges of the matches from number `first` up to `end`. A match may run across the spans that colour a line.
/** @param {Element} element @param {string} query @param {number} first @param {number} end */
export function rangesIn(element, query, first, end) {
  const { words, starts } = wordsOfElement(element);
  /** @type {(offset: number, character: number) => [Node, number]} */
  const point = (offset, character) => {
    const [start, node] = starts.findLast(([at]) => at <= character);
    return [node, Math.min(offset - start, node.nodeValue.length)];
  };
  return offsetsOf(query, words).slice(first, end).map((at) => {
    const range = new Range();
    range.setStart(...point(at, at));
    range.setEnd(...point(at + query.length, at + query.length - 1));
    return range;
  });
}
