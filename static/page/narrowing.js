// Which files the Changes view shows: those of the whole session or of one stage of it, and of those, the ones whose
// paths have some text. A stage is a turn or a commit. Its lists come as a card, and every id in them starts with its own.

import "../document.js";
import { $, $$ } from "../rows/dom.js";
import { put } from "../rows/put.js";
import { cardSource } from "./cards.js";
import { keepPlace } from "./viewport.js";
import { folded } from "./words.js";

/** @typedef {{ stage: string, paths: string }} Narrowing Either is empty if it leaves nothing out. */

/** @type {HTMLSelectElement} */
export const stageMenu = $("#stage");
/** @type {HTMLInputElement} */
export const pathField = $("#paths");
let shownStage = "";
let wantedStage = "";

/** @returns {Narrowing} */
export const narrowing = () => ({ stage: shownStage, paths: pathField.value });

// The stage that an id belongs to, or that it names.
/** @param {string} id */
export const stageOf = (id) => /^in-[^-]+/.exec(id)?.[0] ?? "";

/** @param {string} stage */
const isOffered = (stage) => [...stageMenu.options].some((option) => option.value === stage);

const filesOfStage = () => $$(shownStage ? "#stage-files > .tr-change" : "#files > .tr-change");

export const changedFiles = () => filesOfStage().filter((file) => !file.hasAttribute("data-filtered"));

export function drawNarrowing() {
  const wanted = folded(pathField.value.trim());
  for (const one of $$(":is(#files, #tree) [data-path]")) {
    one.toggleAttribute("data-filtered", !folded(one.dataset.path).includes(wanted));
  }
  for (const folder of $$("#tree li[data-key]")) folder.toggleAttribute("data-filtered", !$("[data-path]:not([data-filtered])", folder));
  stageMenu.value = shownStage;
  stageMenu.hidden = stageMenu.length === 1;
  $("#net-tools").hidden = stageMenu.hidden && !filesOfStage().length;
  $("#page").toggleAttribute("data-staged", Boolean(shownStage));
  const [shown, all] = [changedFiles().length, filesOfStage().length];
  $("#paths-count").textContent = shown < all ? `${shown} of ${all}` : "";
}

// Fetches the lists of the stage that is wanted. A live page does so again after each update.
export async function loadStage() {
  const stage = isOffered(wantedStage) ? wantedStage : "";
  const html = stage && (await cardSource().card(stage).catch(() => ""));
  if (stage && stage !== wantedStage) return;
  if (stage && !html) return drawNarrowing(); // the server is away
  keepPlace(() => {
    if (html) put($("#page"), html);
    shownStage = stage;
    drawNarrowing();
  });
}

// The pane hears a `narrowed` event if this makes a difference.
/** @param {Partial<Narrowing>} wanted What it leaves out stays as it is. */
export async function narrow({ stage = shownStage, paths = pathField.value }) {
  wantedStage = stage;
  if (stage === shownStage && paths === pathField.value) return;
  pathField.value = paths;
  if (stage === shownStage) drawNarrowing();
  else await loadStage();
  $("#changes").dispatchEvent(new Event("narrowed"));
}

pathField.addEventListener("input", () => {
  drawNarrowing();
  $("#changes").dispatchEvent(new Event("narrowed"));
});
