// The gallery's switches.

import "./document.js";
import { currentTheme } from "./page/preferences.js";
import { $, $$ } from "./rows/dom.js";

/** @param {string} id @returns {HTMLSelectElement} */
const menuOf = (id) => $(`#${id}`);

/** @type {Record<string, (value: string) => void>} */
const switches = {
  scheme(theme) { document.documentElement.dataset.theme = theme; },
  width(width) { $("#page").dataset.width = width; },
  size(scale) {
    const { style } = $("main");
    style.setProperty("--tr-font-size", `${14 * Number(scale)}px`);
    style.setProperty("--tr-card-font-size", `${12.5 * Number(scale)}px`);
  },
};

function applySwitches() {
  for (const [id, apply] of Object.entries(switches)) apply(menuOf(id).value);
}

// Going back, a browser puts the switches as they were, just after `pageshow` and without a `change` event.
function agreeWithSwitches() {
  applySwitches();
  menuOf("story").value = location.hash.slice(1);
  if (menuOf("story").selectedIndex < 0) menuOf("story").value = "";
}

menuOf("scheme").value = currentTheme();
$("#controls").addEventListener("change", applySwitches);
menuOf("story").addEventListener("change", () => { location.hash = menuOf("story").value; });
for (const kind of ["pageshow", "hashchange"]) addEventListener(kind, () => setTimeout(agreeWithSwitches));
agreeWithSwitches();

for (const details of $$("[data-opened] details:not(.tr-more)")) details.setAttribute("open", "");
// A story's running call began when the story was recorded. Here it begins now.
for (const clock of $$("[data-since]")) clock.dataset.since = String(Date.now());
