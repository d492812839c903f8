// Marks every match that is on or near the screen, as the page scrolls and changes, and the current one.

import "../document.js";
import { $ } from "../rows/dom.js";
import { shownPane } from "./viewport.js";
import { firstIndex, isInline, isLabel, matchesIn } from "./words.js";

const MARGIN = 400; // beyond the screen, so that a scroll brings no unmarked match in
let query = "";
let isScheduled = false;

/** @param {DOMRect} box */
const isAbove = (box) => box.bottom < -MARGIN;
/** @param {DOMRect} box */
const isBelow = (box) => box.top > innerHeight + MARGIN;

/** @param {Element} element */
function holdsLines(element) {
  const hasOwnText = [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  return hasOwnText || [...element.children].every(isInline);
}

// The innermost blocks that show near the screen.
/** @param {Element} within @returns {Generator<Element>} */
function* blocksInSight(within) {
  for (const element of within.children) {
    if (isLabel(element)) continue;
    if (element.checkVisibility()) {
      const box = element.getBoundingClientRect();
      if (isAbove(box) || isBelow(box)) continue;
    } else if (getComputedStyle(element).display !== "contents") continue;
    if (holdsLines(element)) yield element;
    else yield* blocksInSight(element);
  }
}

// One block may be a whole long output. Its matches that are behind Expand come last, and have no box.
/** @param {Element} block */
function* rangesInSight(block) {
  const { count, rangeOf } = matchesIn(block, query);
  for (let number = firstIndex(count, (one) => !isAbove(rangeOf(one).getBoundingClientRect())); number < count; number++) {
    const range = rangeOf(number);
    const box = range.getBoundingClientRect();
    if (isBelow(box) || !box.height) return;
    yield range;
  }
}

function draw() {
  isScheduled = false;
  const found = new Highlight();
  for (const block of query ? blocksInSight(shownPane()) : []) {
    for (const range of rangesInSight(block)) found.add(range);
  }
  CSS.highlights.set("found", found);
}

function drawSoon() {
  if (!query || isScheduled) return;
  isScheduled = true;
  requestAnimationFrame(draw);
}

/** @param {string} sought */
export function highlightAll(sought) {
  query = sought;
  draw();
}

/** @param {Range | null} range */
export function highlightCurrent(range) {
  const current = range ? new Highlight(range) : new Highlight();
  current.priority = 1;
  CSS.highlights.set("current", current);
}

new MutationObserver(drawSoon).observe($("#page > main"), { childList: true, characterData: true, subtree: true });
new ResizeObserver(drawSoon).observe($("#page > main"));
for (const kind of ["scroll", "resize", "toggle", "change"]) addEventListener(kind, drawSoon, { capture: true, passive: true });
