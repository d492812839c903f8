// The Show menu, whose values are selectors for rows, Expand all, and the switch that marks failed calls.

import "../document.js";
import { $, $$, uncover } from "../rows/dom.js";
import { openAll } from "./cards.js";
import { turns } from "./items.js";
import { unpackWithin } from "./packs.js";
import { currentPlace, hold } from "./viewport.js";

const EVERY_CALL = ".tr-row";
/** @type {HTMLSelectElement} */
const filterMenu = $("#filter");

// A filter leaves only prompts, errors and the chosen rows, with no lines for the folds around them.
/** @param {Element} element */
export function isFilteredOut(element) {
  if (!turns.matches(".narrowed")) return false;
  if (element.closest("[data-filtered]") || element.matches(":is(.tr-worked, .tr-run) > summary")) return true;
  return Boolean(element.closest(".tr-reply, .tr-reasoning, .tr-notice, .tr-compaction"));
}

export function applyFilter() {
  const selector = filterMenu.value;
  if (!selector && !turns.matches(".narrowed")) return;
  const wanted = new Set();
  for (const row of selector ? $$(selector, turns) : []) {
    if (selector !== EVERY_CALL || !row.closest(".tr-nest")) uncover(row);
    for (let node = row; node !== turns && !wanted.has(node); node = node.parentElement) wanted.add(node);
  }
  for (const node of $$(".tr-turn, .tr-fold, .tr-row", turns)) {
    node.toggleAttribute("data-filtered", Boolean(selector) && !wanted.has(node));
  }
  turns.classList.toggle("narrowed", Boolean(selector));
  $("#nothing").hidden = !selector || wanted.size > 0;
}

/** @param {string} selector */
export async function setFilter(selector) {
  filterMenu.value = selector;
  await unpackWithin(turns);
  const place = currentPlace();
  applyFilter();
  hold(place);
}

export async function expandAll() {
  await unpackWithin(turns);
  const button = $("#expand");
  /** @type {HTMLDetailsElement[]} */
  const all = $$("details:not(.tr-more)", turns);
  [button.textContent, button.dataset.other] = [button.dataset.other, button.textContent];
  const place = currentPlace();
  if (button.toggleAttribute("data-expanded")) {
    openAll(all);
  } else {
    for (const details of all) details.open = false;
    applyFilter(); // what it chose stays in sight
  }
  hold(place);
}

$("#mark").addEventListener("click", () => {
  $("#mark").ariaPressed = String($("#page").toggleAttribute("data-mark-failed"));
});
filterMenu.addEventListener("change", () => setFilter(filterMenu.value));
$("#expand").addEventListener("click", expandAll);
