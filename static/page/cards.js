// Puts each card in its row when the row opens.

import { adopt } from "../rows/adopt.js";
import { parse, targetOf } from "../rows/dom.js";
import { morph } from "../rows/morph.js";
import { cardOf, detailsOf, hasCard, keyOf, summaryOf, turns } from "./items.js";

/**
 * Where a page's cards come from: its own packs, or a server.
 * @typedef {object} Source
 * @property {(key: string) => Promise<string>} card Finished HTML.
 * @property {(query: string) => Promise<CardCounts | null>} searcher Null if the cards are out of reach.
 * @property {() => Promise<void>} [prepareSearch]
 * @property {() => string} [standIn] For a row's card that could not be fetched.
 * @property {boolean} [remote]
 */
/** @typedef {(key: string) => Promise<number[]> | number[]} CardCounts The matches in a card's first view and in Raw, if any. */

/** @type {Source} */
let source;

export const cardSource = () => source;

/** @param {Source} chosen */
export function setCardSource(chosen) {
  source = chosen;
}

/** @param {HTMLElement} item */
export async function fetchCard(item) {
  return parse(await source.card(keyOf(item)).catch(source.standIn)).firstElementChild;
}

/** @param {HTMLElement} item */
export async function fill(item) {
  if (!hasCard(item) || cardOf(item)) return;
  const card = await fetchCard(item);
  if (!cardOf(item)) summaryOf(item).after(card);
}

// For an item that has changed.
/** @param {HTMLElement} item */
export async function refill(item) {
  if (!detailsOf(item).open) return cardOf(item)?.remove();
  const card = await fetchCard(item);
  if (!cardOf(item)) return summaryOf(item).after(card);
  morph(cardOf(item), card, new Map());
  adopt(cardOf(item));
}

// When thousands are opened together, only those that come near the screen are built.
const FILLED_AT_ONCE = 300;
const READ_AT_ONCE = 4;
/** @type {Map<Element, string | null>} */
const waitingForScreen = new Map(); // each with its card, once that has been read
const nearScreen = new IntersectionObserver((entries) => {
  for (const { isIntersecting, target } of entries) {
    if (!isIntersecting) continue;
    nearScreen.unobserve(target);
    waitingForScreen.delete(target);
    if (target.hasAttribute("open")) fill(target.parentElement);
  }
}, { rootMargin: "800px" });

/** @param {HTMLDetailsElement[]} all */
export function openAll(all) {
  for (const details of all) {
    if (all.length > FILLED_AT_ONCE && details.hasAttribute("data-card")) {
      waitingForScreen.set(details, null);
      nearScreen.observe(details);
    }
    details.open = true;
  }
  readWaitingCards();
}

// Printing needs them all, and cannot wait.
async function readWaitingCards() {
  const waiting = waitingForScreen.keys();
  const readOn = async () => {
    for (const details of waiting) {
      const html = details.hasAttribute("open") ? await source.card(keyOf(details.parentElement)) : null;
      if (waitingForScreen.has(details)) waitingForScreen.set(details, html);
    }
  };
  await Promise.allSettled(Array.from({ length: READ_AT_ONCE }, readOn));
}

export function fillThoseRead() {
  for (const [details, html] of waitingForScreen) {
    const item = details.parentElement;
    if (html && details.hasAttribute("open") && !cardOf(item)) summaryOf(item).after(parse(html));
  }
}

turns.addEventListener("toggle", (event) => {
  const target = targetOf(event);
  if (target.hasAttribute("open") && target.hasAttribute("data-card") && !waitingForScreen.has(target)) fill(target.parentElement);
}, true);
