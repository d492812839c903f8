// Copy patch, for one file or for all that show. Each patch is a card of its own, as markup would not keep every byte.

import { $, parse, targetOf } from "../rows/dom.js";
import { cardSource } from "./cards.js";
import { changesPane } from "./changes.js";
import { changedFiles } from "./narrowing.js";

const SAID_MS = 1500;
/** @type {WeakMap<HTMLElement, number>} */
const timers = new WeakMap();

/** @param {HTMLElement} file @returns {Promise<string>} */
async function patchOf(file) {
  const card = parse(await cardSource().card(`${file.dataset.diff}-patch`));
  return JSON.parse(card.firstElementChild.getAttribute("value"));
}

/** @param {HTMLElement[]} files */
async function joinedPatches(files) {
  return new Blob(await Promise.all(files.map(patchOf)), { type: "text/plain" });
}

/** @param {HTMLElement[]} files @param {HTMLElement} button */
async function copyPatches(files, button) {
  clearTimeout(timers.get(button));
  button.removeAttribute("data-said");
  try {
    // Safari wants to be asked during the click, and will wait for the text.
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": joinedPatches(files) })]);
    button.dataset.said = "Copied";
  } catch {
    button.dataset.said = "Not copied";
  }
  timers.set(button, setTimeout(() => button.removeAttribute("data-said"), SAID_MS));
}

function copyAllPatches() {
  const files = changedFiles();
  const withPatch = files.filter((file) => $(".patch", file));
  const leftOut = files.filter((file) => !$(".patch", file)).map(({ dataset }) => `${dataset.path} (${dataset.unpatched})`);
  $("#net-notice").textContent = leftOut.length ? `No patch for ${leftOut.join(", ")}.` : "";
  if (withPatch.length) copyPatches(withPatch, $("#patch"));
}

changesPane.addEventListener("click", (event) => {
  const button = /** @type {HTMLElement} */ (targetOf(event).closest(".patch"));
  if (button?.id === "patch") copyAllPatches();
  else if (button) copyPatches([button.closest(".tr-change")], button);
});
