// What the keys do in the Changes view.

import { $, $$, isOnScreen, targetOf } from "../rows/dom.js";
import { changesPane, chooseLayout, setFolded, setViewed, stateOf } from "./changes.js";
import { focusOn } from "./items.js";
import { changedFiles } from "./narrowing.js";
import { goTo } from "./places.js";
import { openViewer } from "./viewer.js";
import { clearArea } from "./viewport.js";

// The file that has the focus, unless the reader has scrolled away from it.
function readersFile() {
  const focused = document.activeElement.closest(".tr-change");
  if (focused && isOnScreen(focused)) return focused;
  return changedFiles().find((file) => file.getBoundingClientRect().bottom > clearArea($(".diff", file)).top);
}

/** @param {HTMLElement[]} stops @param {number} direction */
function moveAmong(stops, direction) {
  const focused = document.activeElement.closest("#files *");
  const { top } = clearArea();
  /** @type {(stop: Element) => unknown} */
  let isAhead = (stop) => stop.closest(".tr-change").getBoundingClientRect().bottom > top && stop.getBoundingClientRect().top > top;
  if (focused && isOnScreen(focused)) {
    stops = stops.filter((stop) => !stop.contains(focused));
    isAhead = (stop) => focused.compareDocumentPosition(stop) & Node.DOCUMENT_POSITION_FOLLOWING;
  }
  const stop = direction > 0 ? stops.find(isAhead) : stops.findLast((one) => !isAhead(one));
  if (!stop) return;
  focusOn(stop);
  goTo(stop);
}

/** @param {number} direction */
function stepHunk(direction) {
  const stops = changedFiles().flatMap((file) => (stateOf(file).folded ? [file] : $$(".tr-hunk", file)));
  moveAmong(stops, direction);
}

/** @param {number} direction */
function stepFile(direction) {
  moveAmong(changedFiles(), direction);
}

/** @param {(file: HTMLElement) => void} act */
function withReadersFile(act) {
  return () => {
    const file = readersFile();
    if (file) act(file);
  };
}

function switchLayout() {
  chooseLayout(changesPane.dataset.layout === "split" ? "unified" : "split");
}

/** @param {HTMLElement} file */
function toggleFolded(file) {
  $(".fold", file).focus({ preventScroll: true });
  setFolded(file, !stateOf(file).folded);
}

/** @param {HTMLElement} file */
function toggleViewed(file) {
  $("input", file).focus({ preventScroll: true });
  setViewed(file, !stateOf(file).viewed);
}

changesPane.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !targetOf(event).matches(".tr-hunk")) return;
  event.preventDefault(); // or it would go on to close the row that it leads to
  $$(".tr-calls a", targetOf(event)).at(-1)?.click();
});

export const CHANGES_KEYS = [
  { key: "j", does: "Next hunk", run: () => stepHunk(1) },
  { key: "k", does: "Previous hunk", run: () => stepHunk(-1) },
  { key: "Enter", does: "Go to the last call that wrote it" },
  { key: "n", does: "Next file", run: () => stepFile(1) },
  { key: "p", does: "Previous file", run: () => stepFile(-1) },
  { key: "x", does: "Fold or open the file", run: withReadersFile(toggleFolded) },
  { key: "v", does: "Mark it as viewed", run: withReadersFile(toggleViewed) },
  { key: "f", does: "Its history, step by step", run: withReadersFile((file) => openViewer(file.dataset.path)) },
  { key: "y", does: "Copy its patch", run: withReadersFile((file) => $(".patch", file)?.click()) },
  { key: "s", does: "Unified or side by side", run: switchLayout },
];
