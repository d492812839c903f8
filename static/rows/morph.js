// Makes old elements like fresh ones. An element that has a counterpart stays, and with it what the reader did to it.

import { $, isElement } from "./dom.js";

const READER_ATTRIBUTES = new Set(["open", "name", "style", "tabindex", "aria-current", "data-filtered"]);

// Maps each fresh element that has a key to the old one with that key, wherever that is now.
/** @typedef {Map<Node, Element>} Twins */

/** @param {Node} old @param {Node} fresh @param {Twins} twins */
export function morph(old, fresh, twins) {
  if (!isElement(fresh) || !isElement(old)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  } else if (!fresh.hasAttribute("data-keep")) { // a server's stand-in for what has not changed
    copyAttributes(old, fresh);
    const children = counterparts(fresh, [...old.childNodes], twins);
    // A page's rows come without their cards.
    const card = fresh.hasAttribute("data-card") && $(":scope > :is(.tr-card, .tr-said)", old);
    if (card) children.splice(1, 0, card);
    arrange(old, children);
  }
  return old;
}

// A new element may hold old ones, as when a fold forms around some rows.
/** @param {Node} fresh @param {Twins} twins */
export function withTwins(fresh, twins) {
  if (isElement(fresh) && fresh.firstElementChild) arrange(fresh, counterparts(fresh, [], twins));
  return fresh;
}

/** @param {Element} old @param {Element} fresh */
function copyAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (READER_ATTRIBUTES.has(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

/** @param {Node & Partial<HTMLElement>} node */
export const identityOf = (node) => node.id || node.dataset?.key;

/** @param {Node & Partial<HTMLInputElement>} node */
const shapeOf = (node) => `${node.nodeName} ${node.classList?.value} ${node.type}`;

// The nodes that are to stand for the children of `fresh`. Those without a key pair off by shape, in order.
/** @param {Node} fresh @param {Node[]} oldNodes @param {Twins} twins @returns {Node[]} */
function counterparts(fresh, oldNodes, twins) {
  const spare = Map.groupBy(oldNodes.filter((node) => !identityOf(node)).reverse(), shapeOf);
  return [...fresh.childNodes].map((child) => {
    const old = identityOf(child) ? twins.get(child) : spare.get(shapeOf(child))?.pop();
    return old ? morph(old, child, twins) : withTwins(child, twins);
  });
}

// Moves as few nodes as it can, since a node that moves loses its scroll position and selection.
/** @param {Node} parent @param {Node[]} children */
function arrange(parent, children) {
  const staying = new Set(children);
  for (const child of [...parent.childNodes]) {
    if (!staying.has(child)) child.remove();
  }
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}
