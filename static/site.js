// A site's index, which sorts by a column. Numbers start with the largest, which for a state or a check is the worst.

import "./document.js";
import { $ } from "./rows/dom.js";

/** @param {HTMLTableCellElement} heading */
function sortBy(heading) {
  /** @type {HTMLTableSectionElement} */
  const body = $("#runs tbody");
  const column = heading.cellIndex;
  const isNumeric = body.rows[0].cells[column].hasAttribute("data-order");
  const current = heading.getAttribute("aria-sort");
  const ascending = current ? current === "descending" : !isNumeric;
  const names = new Intl.Collator(undefined, { numeric: true });
  /** @type {(a: HTMLElement, b: HTMLElement) => number} */
  const compare = (a, b) => {
    if (isNumeric) return Number(a.dataset.order) - Number(b.dataset.order);
    return names.compare(a.textContent, b.textContent);
  };
  const rows = [...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column]) * (ascending ? 1 : -1));
  for (const row of rows) body.append(row);
  $("#runs [aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

for (const heading of $("#runs thead").querySelectorAll("th")) $("button", heading).addEventListener("click", () => sortBy(heading));
