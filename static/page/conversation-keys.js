// What the keys do in the conversation.

import { $, $$, covers, isOnScreen } from "../rows/dom.js";
import { expandAll, isFilteredOut } from "./filters.js";
import { cardOf, detailsOf, focusOn, summaryOf, turns, viewOptionsOf } from "./items.js";
import { unpackWithin } from "./packs.js";
import { expose, goTo, readersItem, reveal } from "./places.js";
import { filesOf, openViewer } from "./viewer.js";
import { clearArea } from "./viewport.js";

// Of some elements in document order, the next in a direction: from the reader's row, or else from the screen's edge.
/** @param {HTMLElement[]} elements @param {number} direction */
function nextFrom(elements, direction) {
  const item = readersItem();
  const side = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const ordered = direction > 0 ? elements : elements.toReversed();
  if (item) return ordered.find((element) => item.compareDocumentPosition(element) & side);
  const area = clearArea();
  /** @param {Element} element */
  const isPastEdge = (element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return direction > 0 ? bottom > area.top : top < area.bottom;
  };
  // Measuring a row lays out its turn, so each turn is asked first.
  return ordered.find((element) => isPastEdge(element.closest(".tr-turn")) && isPastEdge(covers(element).at(-1) ?? element));
}

/** @param {number} direction */
async function step(direction) {
  await unpackWithin(turns);
  const lines = $$("summary", turns).filter((summary) => !covers(summary).length && !isFilteredOut(summary));
  const line = nextFrom(lines, direction);
  if (!line) return;
  line.focus({ preventScroll: true });
  await goTo(line, "nearest");
}

async function nextFailure() {
  await unpackWithin(turns);
  // The sidebar has each failure once, though a poll or a script may report it again.
  await unpackWithin($("#failed"));
  const listed = new Set($$("#failed a").map((link) => link.getAttribute("href")));
  const failures = $$("[data-failed]", turns).filter((row) => listed.has(`#${row.id}`));
  const failure = nextFrom(failures, 1) ?? failures[0];
  if (failure) await reveal(failure.id);
}

const readersRow = () => readersItem()?.closest(".tr-row");

async function switchView() {
  const row = readersRow();
  if (!row) return;
  await expose(row);
  const options = viewOptionsOf(cardOf(row));
  // The focus would be lost with the view that holds it.
  if (!row.contains(document.activeElement) || document.activeElement.closest(".tr-view")) focusOn(row);
  const option = options.find((one) => !one.checked) ?? options[0];
  if (option) option.checked = !option.checked;
}

// Of a patch's files, the one whose diff has the focus, or else the first on the screen.
function viewReadersFile() {
  const row = readersRow();
  if (!row) return;
  const link = $("[data-href]", summaryOf(row));
  if (link) return link.click();
  const panels = detailsOf(row).open && cardOf(row) ? $$(".tr-diff", cardOf(row)) : [];
  const panel = document.activeElement.closest(".tr-diff") ?? panels.find(isOnScreen);
  const path = panel?.dataset.file ?? filesOf(row)[0];
  if (path) openViewer(path);
}

export const CONVERSATION_KEYS = [
  { key: "j", does: "Next row", run: () => step(1) },
  { key: "k", does: "Previous row", run: () => step(-1) },
  { key: "Enter", does: "Open or close it" },
  { key: "r", does: "Switch to Raw, and back", run: switchView },
  { key: "n", does: "Next failure", run: nextFailure },
  { key: "e", does: "Expand or collapse all", run: expandAll },
  { key: "f", does: "History of the row's file", run: viewReadersFile },
];
