// A site's index, which sorts by a column. Numbers start with the largest, which for a state or a check is the worst.
// The address keeps the sort, for Back, a reload and a link.

import "./document.js";
import { recall, remember } from "./page/preferences.js";
import { $, $$ } from "./rows/dom.js";

const STORAGE_KEY = `sort ${location.pathname}`;
/** @type {HTMLTableSectionElement} */
const body = $("#runs tbody");
/** @type {HTMLTableCellElement[]} */
const headings = $$("#runs thead th");
const firstOrder = [...body.rows];
const names = new Intl.Collator(undefined, { numeric: true });

/** @param {HTMLTableCellElement} heading */
const isNumeric = (heading) => body.rows[0].cells[heading.cellIndex].hasAttribute("data-order");

/** @param {HTMLTableCellElement} heading @param {HTMLTableRowElement} one @param {HTMLTableRowElement} other */
function compare(heading, one, other) {
  const [a, b] = [one.cells[heading.cellIndex], other.cells[heading.cellIndex]];
  if (!isNumeric(heading)) return names.compare(a.textContent, b.textContent);
  // By state, every run with a problem comes together, even one that is done but left a check failing.
  const badness = heading.dataset.name === "State" ? Number(one.hasAttribute("data-bad")) - Number(other.hasAttribute("data-bad")) : 0;
  return badness || Number(a.dataset.order) - Number(b.dataset.order);
}

/** @param {HTMLTableCellElement} heading @param {boolean} ascending */
function sortBy(heading, ascending) {
  const rows = [...firstOrder].sort((one, other) => compare(heading, one, other) * (ascending ? 1 : -1));
  for (const row of rows) body.append(row);
  $("#runs [aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

/** @param {HTMLTableCellElement} heading */
function chooseSort(heading) {
  const current = heading.getAttribute("aria-sort");
  const ascending = current ? current === "descending" : !isNumeric(heading);
  sortBy(heading, ascending);
  const address = `#${new URLSearchParams({ sort: heading.dataset.name, order: heading.getAttribute("aria-sort") })}`;
  history.replaceState(null, "", address);
  remember(STORAGE_KEY, address);
}

// A session's own link to the index has no sort in it, so the last one is remembered too.
function restoreSort() {
  const saved = new URLSearchParams((location.hash || recall(STORAGE_KEY) || "").slice(1));
  const heading = headings.find((one) => one.dataset.name === saved.get("sort"));
  if (heading) sortBy(heading, saved.get("order") === "ascending");
}

for (const heading of headings) $("button", heading).addEventListener("click", () => chooseSort(heading));
restoreSort();
