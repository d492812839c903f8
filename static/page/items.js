// The conversation's elements. An item is the element of a row or a message, and its id is "e" and its key.

import "../document.js";
import { $, $$ } from "../rows/dom.js";

export const turns = $("#turns");

/** @param {HTMLElement} item */
export const keyOf = (item) => item.id.slice(1);

/** @param {Element} item @returns {HTMLDetailsElement} */
export const detailsOf = (item) => $(":scope > details", item);

/** @param {HTMLElement} item */
export const summaryOf = (item) => $(":scope > details > summary", item);

/** @param {HTMLElement} item */
export const cardOf = (item) => $(":scope > details > :is(.tr-card, .tr-said)", item);

/** @param {HTMLElement} item */
export const hasCard = (item) => Boolean(detailsOf(item)?.hasAttribute("data-card"));

/** @param {Element} card @returns {HTMLInputElement[]} */
export const viewOptionsOf = (card) => $$(".tr-switch input", card);

export const currentItem = () => $("[aria-current]", turns);

/** @param {HTMLElement} item */
export function markCurrent(item) {
  currentItem()?.removeAttribute("aria-current");
  item.setAttribute("aria-current", "true");
}

/** @param {HTMLElement} element */
export function focusOn(element) {
  const target = element.matches(".tr-turn") ? element : (summaryOf(element) ?? element);
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
}
