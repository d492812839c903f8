// What is on the screen: which pane shows, and the place that is held still in it.
// Heights are guesses until something is near the screen. So a place is not scrolled to once. It is put back
// whenever the page changes size, until the reader does something. Nothing else in a page scrolls the window.

import "../document.js";
import { $, $$, covers, isOnScreen, uncover } from "../rows/dom.js";
import { focusOn } from "./items.js";
import { endsOf, holderOf, lineBelow, locate, spotOf } from "./spots.js";

/** @import { Spot, Target } from "./spots.js" */
/** @typedef {{ spot?: Spot, top: number }} Place `top` is where the spot stands on the screen. Without a spot, it is where the page does. */

/** @type {Place} */
export const START = { top: 0 };
/** @type {Place} */
export const END = { top: -1e8 };
const main = $("#page > main");
/** @type {Place | null} */
let held = null;
let heldScroll = 0;
/** @type {HTMLElement | null} */
let laidOut = null;

export const shownPane = () => $("[data-pane]:not([hidden])");

// The part of the screen where nothing lies over an element: not the header, its file's bar or a phone's tabs.
/** @param {Element} [element] */
export function clearArea(element) {
  const above = $$("#page > header, #connection").map((part) => part.getBoundingClientRect().bottom);
  const bar = element?.closest(".diff")?.previousElementSibling;
  const tabs = $("#tabs").getBoundingClientRect();
  const top = Math.max(...above);
  return { top: top + (bar?.getBoundingClientRect().height ?? 0), bottom: tabs.top > top ? tabs.top : innerHeight };
}

// Where the eye rests.
export function readingHeight() {
  const { top, bottom } = clearArea();
  return top + (bottom - top) / 3;
}

export const isAtEnd = (slack = 1) => innerHeight + scrollY >= document.documentElement.scrollHeight - slack;

// A turn or a diff that is out of sight keeps a guessed height, and what is in it cannot be measured.
/** @param {Target} target */
export function measure(target) {
  /** @type {HTMLElement} */
  const lazy = holderOf(target).closest("#turns > .tr-turn, .diff");
  if (lazy && lazy !== laidOut) {
    laidOut?.style.removeProperty("content-visibility");
    lazy.style.setProperty("content-visibility", "visible");
    laidOut = lazy;
  }
  return target.getBoundingClientRect();
}

// What stands in for a target that has been folded away.
/** @param {Target} target */
function inSight(target) {
  let element = holderOf(target);
  if (element.checkVisibility()) return target;
  while (!element.checkVisibility()) element = element.parentElement;
  return element;
}

function align() {
  const target = held.spot && locate(held.spot);
  if (!held.spot) scrollTo(0, -held.top);
  if (target && !holderOf(target).closest("[data-pane][hidden]")) {
    const distance = measure(inSight(target)).top - held.top;
    if (Math.abs(distance) >= 1) scrollBy(0, distance);
  }
  heldScroll = scrollY;
}

/** @param {Place} place */
export function hold(place) {
  held = place;
  main.style.overflowAnchor = "none"; // the browser would hold a line of its own choice
  align();
}

export function letGo() {
  held = null;
  main.style.overflowAnchor = "";
}

// A scroll that was not ours is the reader's, unless the page has become too short for where it was.
export function heldPlace() {
  const wasCutShort = () => scrollY < heldScroll && isAtEnd();
  if (held && Math.abs(scrollY - heldScroll) >= 1 && !wasCutShort()) letGo();
  return held;
}

// The focus, if it is in sight and moves with the page.
function focusInSight() {
  /** @type {HTMLElement} */
  const focused = document.activeElement.closest("[data-pane] *");
  if (!focused || focused.closest("#files .tr-bar") || covers(focused).length) return null;
  const { top } = focused.getBoundingClientRect();
  return top >= clearArea().top && isOnScreen(focused) ? focused : null;
}

/** @returns {Place} */
export function currentPlace() {
  if (heldPlace()) return held;
  const target = focusInSight() ?? (scrollY > 0 ? lineBelow(shownPane(), readingHeight()) : null);
  if (!target) return scrollY > 0 ? END : START;
  return { spot: spotOf(target), top: target.getBoundingClientRect().top };
}

// Returns a function that selects the same text again, if it has been replaced.
function rememberSelection() {
  const selection = getSelection();
  if (selection.isCollapsed || !main.contains(selection.anchorNode) || !main.contains(selection.focusNode)) return () => {};
  const range = selection.getRangeAt(0);
  const text = range.toString();
  const ends = endsOf(range);
  return () => {
    if (range.toString() === text) return;
    const [first, last] = ends.map(locate);
    if (!(first instanceof Range && last instanceof Range)) return;
    selection.setBaseAndExtent(first.startContainer, first.startOffset, last.endContainer, last.endOffset);
  };
}

// What is held instead if a change takes a place's item away, as when one fold gives way to another.
/** @param {Place} place @returns {Place} */
function placeAfter(place) {
  const item = place.spot && document.getElementById(place.spot.id);
  const line = item?.checkVisibility() && lineBelow(shownPane(), item.getBoundingClientRect().bottom);
  if (!line) return place;
  const { top } = line.getBoundingClientRect();
  return { spot: spotOf(line), top: top < innerHeight ? top : readingHeight() };
}

// Makes a change to the page that the reader did not ask for. Their line, focus and selection stay.
/** @param {() => void} change */
export function keepPlace(change, place = currentPlace()) {
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  const focus = main.contains(focused) && spotOf(focused);
  const selectAgain = rememberSelection();
  const line = () => place.spot && locate(place.spot);
  const wasInSight = line() && !covers(holderOf(line())).length;
  const spare = placeAfter(place);
  change();
  if (focus && !focused.isConnected && locate(focus)) focusOn(holderOf(locate(focus)));
  selectAgain();
  if (wasInSight && line()) uncover(holderOf(line())); // the rows around it may have been folded
  hold(line() ? place : spare);
}

new ResizeObserver(() => heldPlace() && align()).observe(main);
addEventListener("scroll", heldPlace, { passive: true });
for (const kind of ["wheel", "pointerdown", "keydown", "click"]) addEventListener(kind, letGo, { capture: true, passive: true });
