// The Changes view: fills in each file's diff, and keeps what the reader folded, viewed and chose.

import "../document.js";
import { $, $$, parse, targetOf, uncover } from "../rows/dom.js";
import { cardSource } from "./cards.js";
import { changedFiles, drawNarrowing, loadStage, narrow, narrowing, stageOf } from "./narrowing.js";
import { unpackWithin } from "./packs.js";
import { recall, remember } from "./preferences.js";
import { spotOf } from "./spots.js";
import { clearArea, hold, keepPlace } from "./viewport.js";
import { soon } from "./waiting.js";

const LARGE_DIFF_LINES = 1500; // such a diff starts folded
const LINE_HEIGHT = 20;
export const changesPane = $("#changes");
/** @type {Map<string, { version: string, viewed: boolean, folded: boolean }>} */
const fileStates = new Map();
/** @type {WeakMap<HTMLElement, { version: string, done: Promise<void> }>} */
const fillings = new WeakMap();

/** @param {HTMLElement} file */
const treeEntryOf = (file) => document.getElementById(`${file.id}-entry`)?.firstElementChild;

/** @param {HTMLElement} file */
const viewedKey = (file) => `viewed ${changesPane.dataset.session} ${file.id}`;

// The page's own copy, as a live update resets attributes and storage may be refused.
/** @param {HTMLElement} file */
export function stateOf(file) {
  const { version, height } = file.dataset;
  const earlier = fileStates.get(file.id);
  if (earlier?.version !== version) {
    const viewed = recall(viewedKey(file)) === version;
    // A new version stays as the reader had the last, unless that was folded for having been viewed.
    const folded = earlier && !earlier.viewed ? earlier.folded : viewed || Number(height) > LARGE_DIFF_LINES;
    fileStates.set(file.id, { version, viewed, folded });
  }
  return fileStates.get(file.id);
}

// Unchanged lines that were opened stay open. Their old numbers are the same in every version.
/** @param {HTMLElement} diff @param {string} html */
function replaceDiff(diff, html) {
  const opened = new Set($$(".tr-context[open] [data-o]", diff).map((line) => line.dataset.o));
  diff.replaceChildren(parse(html));
  diff.style.minHeight = "";
  for (const line of opened.size ? $$(".tr-context [data-o]", diff) : []) {
    if (opened.has(line.dataset.o)) uncover(line);
  }
  addTwins(diff);
}

/** @param {HTMLElement} file */
const isFilled = (file) => fillings.get(file)?.version === file.dataset.version;

/** @param {HTMLElement} file */
export function fillDiff(file) {
  if (isFilled(file)) return fillings.get(file).done;
  const { version, diff } = file.dataset;
  const done = cardSource().card(diff).then((html) => {
    if (file.dataset.version === version) keepPlace(() => replaceDiff($(".diff", file), html));
  }, () => { fillings.delete(file); }); // the server is away, and the next update tries again
  fillings.set(file, { version, done });
  return done;
}

/** @param {HTMLElement} file */
function drawState(file) {
  const { viewed, folded } = stateOf(file);
  const diff = $(".diff", file);
  const expected = `${Number(file.dataset.height) * LINE_HEIGHT}px`;
  diff.hidden = folded;
  diff.style.containIntrinsicHeight = `auto ${expected}`;
  if (!diff.firstChild) diff.style.minHeight = expected;
  $(".fold", file).setAttribute("aria-expanded", String(!folded));
  file.querySelector("input").checked = viewed;
  treeEntryOf(file)?.toggleAttribute("data-viewed", viewed);
}

function drawViewedCount() {
  const files = changedFiles();
  const viewed = files.filter((file) => stateOf(file).viewed).length;
  $("#viewed-count").textContent = files.length ? `${viewed} of ${files.length} viewed` : "";
}

const fileWatcher = new IntersectionObserver((entries) => {
  const file = /** @type {HTMLElement} */ (entries.findLast((entry) => entry.isIntersecting)?.target);
  if (!file) return;
  $("#tree [aria-current]")?.removeAttribute("aria-current");
  treeEntryOf(file)?.setAttribute("aria-current", "true");
  if (!stateOf(file).folded) fillDiff(file);
}, { rootMargin: "-15% 0px -80%" });

// Every open diff is filled in, so that the browser's own search finds its lines.
export async function refreshChanges() {
  if (changesPane.hidden) return;
  await unpackWithin($("#tree"));
  drawNarrowing();
  const files = changedFiles();
  for (const file of files) {
    drawState(file);
    fileWatcher.observe(file);
  }
  drawViewedCount();
  for (const file of files) {
    if (changesPane.hidden) return;
    if (stateOf(file).folded || isFilled(file) || !file.checkVisibility()) continue;
    await fillDiff(file);
    await soon();
  }
}

/** @param {HTMLElement} file @param {boolean} folded */
export async function setFolded(file, folded) {
  stateOf(file).folded = folded;
  drawState(file);
  if (!folded) await fillDiff(file);
  // A bar that was stuck to the top of the screen stays in sight.
  else if (file.getBoundingClientRect().top < clearArea().top) hold({ spot: spotOf(file), top: clearArea().top });
}

// Widens the view until it has the file that an element is in. If the element is in its diff, opens and fills that.
/** @param {HTMLElement} element */
export async function exposeInChanges(element) {
  /** @type {HTMLElement} */
  const file = element.closest(".tr-change");
  if (!file) return;
  await narrow({ stage: stageOf(file.id) });
  if (file.hasAttribute("data-filtered")) await narrow({ paths: "" });
  if (element.closest(".diff")) await setFolded(file, false);
}

/** @param {HTMLElement} file @param {boolean} viewed */
export function setViewed(file, viewed) {
  stateOf(file).viewed = viewed;
  remember(viewedKey(file), viewed ? file.dataset.version : "");
  drawViewedCount();
  return setFolded(file, viewed);
}

/** @param {ParentNode} within */
function addTwins(within) {
  if (changesPane.dataset.layout !== "split") return;
  for (const run of $$(".tr-old.tr-new > .tr-same:not(:has(.tr-twin))", within)) {
    for (const line of [...run.children]) {
      const twin = document.importNode(line, true);
      twin.className = "tr-twin";
      twin.setAttribute("aria-hidden", "true");
      line.after(twin);
    }
  }
}

/** @param {string} layout */
function setLayout(layout) {
  changesPane.dataset.layout = layout;
  for (const button of $$("#layout button")) button.setAttribute("aria-pressed", String(button.getAttribute("value") === layout));
  addTwins(changesPane);
}

/** @param {string} layout */
export function chooseLayout(layout) {
  remember("layout", layout);
  keepPlace(() => setLayout(layout));
}

for (const kind of ["shown", "narrowed"]) changesPane.addEventListener(kind, refreshChanges);
changesPane.addEventListener("click", (event) => {
  const target = targetOf(event);
  const file = target.closest(".tr-change");
  if (target.closest(".fold")) setFolded(file, !stateOf(file).folded);
  if (target.matches("#files input")) setViewed(file, target.matches(":checked"));
  if (target.matches("#layout button")) chooseLayout(target.getAttribute("value"));
});
// A live update resets what `drawState` set, and may bring new files and versions.
document.addEventListener("surroundings", async () => {
  refreshChanges();
  if (!narrowing().stage) return;
  await loadStage();
  refreshChanges();
});
setLayout(recall("layout") === "split" ? "split" : "unified");
