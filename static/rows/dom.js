// Finding, making and uncovering elements.

/** @type {<T extends Element = HTMLElement>(selector: string, within?: ParentNode) => T} */
export const $ = (selector, within = document) => within.querySelector(selector);
/** @type {<T extends Element = HTMLElement>(selector: string, within?: ParentNode) => T[]} */
export const $$ = (selector, within = document) => Array.from(within.querySelectorAll(selector));

/** @param {Event} event */
export const targetOf = (event) => /** @type {HTMLElement} */ (event.target);

/** @param {string} html */
export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

// The closed folds and rows that hide an element, innermost first. A summary is not hidden by its own `details`.
/** @param {Element} element */
export function covers(element) {
  /** @type {(one: Element) => HTMLDetailsElement} */
  const closedAbove = (one) => one.parentElement?.closest("details:not([open])");
  const closed = [];
  let cover = closedAbove(element.closest("summary")?.parentElement ?? element);
  while (cover) {
    closed.push(cover);
    cover = closedAbove(cover);
  }
  return closed;
}

// Returns what it had to open.
/** @param {Element} element */
export function uncover(element) {
  const closed = covers(element);
  for (const details of closed) details.open = true;
  return closed;
}

/** @param {Element} element */
export function isOnScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

// Unlike `instanceof`, this holds for the nodes of another frame too.
/** @param {Node} node @returns {node is HTMLElement} */
export function isElement(node) {
  return node.nodeType === Node.ELEMENT_NODE;
}
