// A spot is an item and a line in it. It is plain data, so it outlasts a reload, another width and an edit above it.
// The item is the nearest element with an id. The line is found again by its words.

import { $, isElement } from "../rows/dom.js";

/**
 * @typedef {object} Spot
 * @property {string} id The item's. With nothing else, the spot is the item itself.
 * @property {number} [at] How many characters of the item's text come before the line.
 * @property {string} [words] The text from there on.
 * @property {string} [element] A selector, if the spot is an element at that line, such as a hunk or a link.
 */
/** @typedef {HTMLElement | Range} Target */

// An edit may change the text that follows a line, so less and less of it is looked for.
const WORDS_LENGTHS = [400, 100, 30];
const NOT_CONTENT = "[data-ui], .tr-twin, script";
/** @type {WeakMap<Spot, Target>} */
const located = new WeakMap();

/** @param {Node} node */
const elementAt = (node) => (isElement(node) ? node : node.parentElement);

/** @param {Target} target */
export const holderOf = (target) => (target instanceof Range ? elementAt(target.startContainer) : target);

/** @param {Node} node */
const isContent = (node) => !elementAt(node).closest(NOT_CONTENT);

/** @param {Element} root @param {Node} [after] @returns {Generator<Text>} */
function* textsIn(root, after = root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  walker.currentNode = after;
  while (walker.nextNode()) {
    if (isContent(walker.currentNode)) yield /** @type {Text} */ (walker.currentNode);
  }
}

/** @param {Text[]} texts */
const joined = (texts) => texts.map((text) => text.data).join("");

/** @param {Text} text @param {number} offset */
function characterAt(text, offset) {
  const range = new Range();
  range.setStart(text, offset);
  range.setEnd(text, Math.min(offset + 1, text.length));
  return range;
}

// The character at an offset in a text, or the first one in or after an element.
/** @param {Node} node @returns {Spot} */
function spotAt(node, offset = 0) {
  const item = elementAt(node).closest("[id]");
  const texts = [...textsIn(item)];
  const text = node instanceof Text && isContent(node) ? node : textsIn(item, node).next().value;
  const before = text ? texts.slice(0, texts.indexOf(text)) : texts;
  const at = joined(before).length + (text === node ? offset : 0);
  return { id: item.id, at, words: joined(texts).slice(at, at + WORDS_LENGTHS[0]) };
}

// The first and the last character of a range, if it has any.
/** @param {Range} range */
export function endsOf(range) {
  const texts = [...textsIn(elementAt(range.commonAncestorContainer))].filter((text) => range.intersectsNode(text));
  if (!texts.length) return [];
  const [first, last] = [texts[0], texts.at(-1)];
  const end = last === range.endContainer ? range.endOffset : last.length;
  return [spotAt(first, first === range.startContainer ? range.startOffset : 0), spotAt(last, end - 1)];
}

/** @param {HTMLElement} element @returns {Spot} */
function spotOfElement(element) {
  if (element.id) return { id: element.id };
  // An element with no words of its own is known by those of what holds it.
  let holder = element;
  while (!holder.id && textsIn(holder).next().done) holder = holder.parentElement;
  const attributes = ["class", "href", "value"].filter((name) => element.hasAttribute(name));
  const tests = attributes.map((name) => `[${name}="${CSS.escape(element.getAttribute(name))}"]`);
  return { ...spotAt(holder), element: element.localName + tests.join("") };
}

/** @param {Target} target */
export function spotOf(target) {
  const spot = target instanceof Range ? spotAt(target.startContainer, target.startOffset) : spotOfElement(target);
  located.set(spot, target);
  return spot;
}

// Where a spot's words are now: the nearest to where they were.
/** @param {Spot} spot @param {string} text */
function offsetIn({ at, words }, text) {
  for (const length of WORDS_LENGTHS) {
    const sought = words.slice(0, length);
    const offsets = [text.lastIndexOf(sought, at), text.indexOf(sought, at)].filter((offset) => offset >= 0);
    if (offsets.length) return offsets.sort((one, other) => Math.abs(one - at) - Math.abs(other - at))[0];
  }
  return at;
}

/** @param {Spot} spot @param {HTMLElement} item */
function findLine(spot, item) {
  const texts = [...textsIn(item)];
  let offset = offsetIn(spot, joined(texts));
  for (const text of texts) {
    if (offset < text.length) return characterAt(text, offset);
    offset -= text.length;
  }
  return texts.length ? characterAt(texts.at(-1), Math.max(texts.at(-1).length - 1, 0)) : null;
}

/** @param {Spot} spot @param {HTMLElement} item */
function find(spot, item) {
  const line = findLine(spot, item);
  if (!spot.element) return line;
  for (let near = holderOf(line ?? item); item.contains(near); near = near.parentElement) {
    const element = near.matches(spot.element) ? near : $(spot.element, near);
    if (element) return element;
  }
  return null;
}

// What a spot stands for. That is its item if the line is not there, and null if the item is not.
/** @param {Spot} spot @returns {Target | null} */
export function locate(spot) {
  const known = located.get(spot);
  // A range collapses when its text is replaced.
  if (known instanceof Range ? !known.collapsed : known?.isConnected) return known;
  const item = document.getElementById(spot.id);
  if (!item || spot.at === undefined) return item;
  const target = find(spot, item);
  if (target && (spot.element || holderOf(target).checkVisibility())) located.set(spot, target);
  return target ?? item;
}

/** @param {Text} text @param {number} y */
function characterBelow(text, y) {
  const whole = new Range();
  whole.selectNode(text);
  if (!text.data.trim() || whole.getBoundingClientRect().bottom <= y) return null;
  let [low, high] = [0, text.length - 1];
  while (low < high) {
    whole.setStart(text, 0);
    const middle = (low + high) >> 1;
    whole.setEnd(text, middle + 1);
    if (whole.getBoundingClientRect().bottom > y) high = middle;
    else low = middle + 1;
  }
  // A line break has no box of its own.
  const blanks = text.data.slice(low).search(/\S/);
  return blanks < 0 ? null : characterAt(text, low + blanks);
}

// The first character that shows below a height on the screen. It measures, as a menu or a dialog may lie on top.
/** @param {Element} within @param {number} y @returns {Range | null} */
export function lineBelow(within, y) {
  for (const node of within.childNodes) {
    let line = null;
    if (node instanceof Text && !within.matches("details")) line = characterBelow(node, y);
    if (isElement(node) && isContent(node) && node.checkVisibility() && node.getBoundingClientRect().bottom > y) {
      line = lineBelow(node, y);
    }
    if (line) return line;
  }
  return null;
}
