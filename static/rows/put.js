// `toolrows.put(container, html)`: adds a fragment to a container, or replaces the rows, messages and turns that are
// there already, or removes those that are withdrawn.
// What the reader opened, switched, focused or scrolled to stays so. Returns the elements that it put.

import { adopt } from "./adopt.js";
import { $$, covers, isElement, isOnScreen, parse, uncover } from "./dom.js";
import { identityOf, morph, withTwins } from "./morph.js";

/** @import { Twins } from "./morph.js" */

/** @param {HTMLElement} container @param {string | DocumentFragment} html */
export function put(container, html) {
  const fresh = typeof html === "string" ? parse(html) : html;
  const restorePlace = rememberPlace(container);
  followRenames(fresh, container);
  withdraw(fresh, container);
  const twins = findTwins(fresh, container);
  const placed = [...fresh.children].flatMap((root) => putRoot(container, root, twins));
  placed.filter(isElement).forEach(adopt);
  restorePlace();
  return placed;
}

// A key starts with its conversation's name, which changes while the first items arrive. If the container has the
// new name already, the conversation has turned out to be one that is being sent again, and the second copy goes.
/** @param {ParentNode} fresh @param {HTMLElement} container */
function followRenames(fresh, container) {
  const conversations = $$("[data-conversations]", fresh).flatMap((root) => root.dataset.conversations.split(","));
  for (const [present, ...earlier] of conversations.map((names) => names.split(" "))) {
    if (!earlier.length) continue;
    for (const element of $$(earlier.map((name) => `[data-key^="${name}/"]`).join(), container)) {
      const key = element.dataset.key.replace(/^[^/]*/, present);
      if (withKey(key, container).length) remove(element);
      else element.dataset.key = key;
    }
  }
}

/** @param {ParentNode} fresh @param {HTMLElement} container */
function withdraw(fresh, container) {
  for (const notice of $$("[data-withdrawn]", fresh)) {
    withKey(notice.dataset.key, container).forEach(remove);
    remove(notice);
  }
}

/** @param {string} key @param {HTMLElement} container */
const withKey = (key, container) => $$(`[data-key="${CSS.escape(key)}"]`, container);

// A wrapper goes with the last of its children.
/** @param {Element} element */
function remove(element) {
  const parent = element.parentElement;
  element.remove();
  if (parent?.matches(".toolrows[data-conversations]:not(:has(*))")) parent.remove();
}

// A page's elements have ids. A fragment's have `data-key`, as the same call may be on a host's page twice.
/** @param {ParentNode} fresh @param {HTMLElement} container */
function findTwins(fresh, container) {
  const twins = new Map();
  for (const element of $$("[id]", fresh)) {
    const old = document.getElementById(element.id);
    if (old) twins.set(element, old);
  }
  const keyed = $$("[data-key]", fresh);
  const known = Map.groupBy(keyed.length ? $$(".toolrows[data-key], .toolrows [data-key]", container) : [], identityOf);
  for (const element of keyed) {
    const old = known.get(identityOf(element))?.shift();
    if (old) twins.set(element, old);
  }
  return twins;
}

/** @param {HTMLElement} container @param {Element} root @param {Twins} twins */
function putRoot(container, root, twins) {
  /** @param {Element} element */
  const replace = (element) => {
    const old = twins.get(element);
    // A row is the root of its own fragment, but not when it is drawn inside another.
    element.classList.toggle("toolrows", old.classList.contains("toolrows"));
    element.remove();
    return morph(old, element, twins);
  };
  if (twins.has(root)) return [replace(root)];
  if (identityOf(root)) return [container.appendChild(withTwins(root, twins))];
  // The root is only a wrapper, which is needed for those of its children that are new.
  const replaced = [...root.children].filter((child) => twins.has(child)).map(replace);
  if (!root.firstElementChild) return replaced;
  return [...replaced, container.appendChild(withTwins(root, twins))];
}

// What the reader is using stays in sight when the rows around it fold, and stays where it is on the screen.
/** @param {HTMLElement} container */
function rememberPlace(container) {
  const focused = container.contains(document.activeElement) ? /** @type {HTMLElement} */ (document.activeElement) : null;
  const opened = $$(".toolrows details[open] > summary", container).filter((summary) => !covers(summary).length);
  const inUse = focused ? [focused, ...opened] : opened;
  const anchor = inUse.find(isOnScreen);
  const top = anchor?.getBoundingClientRect().top;
  return () => {
    for (const element of inUse) {
      if (element.isConnected) uncover(element);
    }
    if (focused?.isConnected) focused.focus({ preventScroll: true });
    if (anchor?.isConnected) scrollerOf(anchor).scrollBy(0, anchor.getBoundingClientRect().top - top);
  };
}

/** @param {Element} element */
function scrollerOf(element) {
  for (let above = element.parentElement; above && above !== document.body; above = above.parentElement) {
    if (above.scrollHeight > above.clientHeight && /auto|scroll/.test(getComputedStyle(above).overflowY)) return above;
  }
  return window;
}
