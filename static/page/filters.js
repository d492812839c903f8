// The Show menu, whose values are selectors for rows, and Expand all.

const EVERY_CALL = ".tr-row";

// A filter leaves only prompts, errors and the chosen rows, with no lines for the folds around them.
function isFilteredOut(element) {
  if (!turns.matches(".narrowed")) return false;
  if (element.closest("[data-filtered]") || element.matches(":is(.tr-worked, .tr-run) > summary")) return true;
  return Boolean(element.closest(".tr-reply, .tr-reasoning, .tr-notice, .tr-compaction"));
}

function applyFilter() {
  const selector = $("#filter").value;
  if (!selector && !turns.matches(".narrowed")) return;
  const wanted = new Set();
  for (const row of selector ? $$(selector, turns) : []) {
    if (selector !== EVERY_CALL || !row.closest(".tr-nest")) uncover(row);
    for (let node = row; node !== turns && !wanted.has(node); node = node.parentNode) wanted.add(node);
  }
  for (const node of $$(".tr-turn, .tr-fold, .tr-row", turns)) {
    node.toggleAttribute("data-filtered", Boolean(selector) && !wanted.has(node));
  }
  turns.classList.toggle("narrowed", Boolean(selector));
  $("#nothing").hidden = !selector || wanted.size > 0;
}

async function setFilter(selector) {
  $("#filter").value = selector;
  await showPane($("#conversation"));
  await unpackWithin(turns);
  applyFilter();
}

async function expandAll() {
  await unpackWithin(turns);
  const button = $("#expand");
  const all = $$("details:not(.tr-more)", turns);
  [button.textContent, button.dataset.other] = [button.dataset.other, button.textContent];
  if (button.toggleAttribute("data-expanded")) return openAll(all);
  for (const details of all) details.open = false;
  applyFilter(); // what it chose stays in sight
}

$("#filter").addEventListener("change", ({ target }) => setFilter(target.value));
$("#expand").addEventListener("click", expandAll);
bindKey({ key: "e", does: "Expand or collapse all", run: expandAll, pane: "conversation" });
