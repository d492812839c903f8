// Small helpers. The scripts of a fragment, or of a page, are joined and share one scope.

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

// The closed folds and rows that hide an element, innermost first. A summary is not hidden by its own `details`.
function covers(element) {
  const closedAbove = (one) => one.parentNode.closest?.("details:not([open])");
  const closed = [];
  let cover = closedAbove(element.closest("summary")?.parentNode ?? element);
  while (cover) {
    closed.push(cover);
    cover = closedAbove(cover);
  }
  return closed;
}

// Returns what it had to open.
function uncover(element) {
  const closed = covers(element);
  for (const details of closed) details.open = true;
  return closed;
}

function isOnScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}
