// The keyboard: a table of keys, and the list of them that `?` shows.

import "../document.js";
import { $, targetOf } from "../rows/dom.js";
import { CHANGES_KEYS } from "./changes-keys.js";
import { CONVERSATION_KEYS } from "./conversation-keys.js";
import { goToOutline } from "./outline.js";
import { focusSearch } from "./search.js";
import { shownPane } from "./viewport.js";

/** @typedef {{ key: string, does: string, run?: () => unknown }} Key One without `run` is only listed. */

/** @type {Record<string, Key[]>} */
const KEYS_BY_PANE = { conversation: CONVERSATION_KEYS, changes: CHANGES_KEYS };
/** @type {Key[]} */
const COMMON_KEYS = [
  { key: "/", does: "Search. Enter goes to the next match, and Shift+Enter back", run: focusSearch },
  { key: "c", does: "Switch between the conversation and its changes", run: switchPane },
  { key: "o", does: "Go to the sidebar", run: goToOutline },
  { key: "?", does: "This list", run: listKeys },
];
/** @type {HTMLDialogElement} */
const keyList = $("#keys");
/** @type {HTMLTemplateElement} */
const blankEntry = $("template", keyList);

const activeKeys = () => [...KEYS_BY_PANE[shownPane().id], ...COMMON_KEYS];

function switchPane() {
  $(`#tabs a:not([aria-current="true"])`).click();
}

function listKeys() {
  const entries = activeKeys().map(({ key, does }) => {
    const entry = document.importNode(blankEntry.content, true);
    $("kbd", entry).textContent = key;
    $("dd", entry).textContent = does;
    return entry;
  });
  $("dl", keyList).replaceChildren(...entries);
  keyList.showModal();
}

document.addEventListener("keydown", (event) => {
  const typing = targetOf(event).matches("input[type=search], input[type=text], textarea");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || $("dialog[open]")) return;
  const binding = activeKeys().find(({ key, run }) => run && key === event.key);
  if (!binding) return;
  event.preventDefault();
  binding.run();
});

$("#help").addEventListener("click", listKeys);
document.addEventListener("click", (event) => {
  const target = targetOf(event);
  // A click on the backdrop has the dialog itself as its target.
  if (target.matches("dialog, dialog .close")) target.closest("dialog").close();
});
