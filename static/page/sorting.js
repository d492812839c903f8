// Sorts the index by a column. Numbers start with the largest, which for a state or a check is the worst.

function sortBy(heading) {
  const body = $("#runs tbody");
  const column = heading.cellIndex;
  const isNumeric = body.rows[0].cells[column].hasAttribute("data-order");
  const current = heading.getAttribute("aria-sort");
  const ascending = current ? current === "descending" : !isNumeric;
  const names = new Intl.Collator(undefined, { numeric: true });
  const compare = (a, b) => (isNumeric ? a.dataset.order - b.dataset.order : names.compare(a.textContent, b.textContent));
  const rows = [...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column]) * (ascending ? 1 : -1));
  for (const row of rows) body.append(row);
  $("#runs [aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

for (const heading of $$("#runs thead th")) $("button", heading).addEventListener("click", () => sortBy(heading));
