// The gallery's switches.

import "./document.js";
import { currentTheme, recall, remember } from "./page/preferences.js";
import { $, $$ } from "./rows/dom.js";

const PHONE = "(width < 600px)";
const STORED_AS = { scheme: "theme", width: "gallery-width", size: "gallery-size" };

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
menuOf("width").value = recall("gallery-width") ?? (matchMedia(PHONE).matches ? "phone" : "desktop");
menuOf("size").value = recall("gallery-size") ?? "1";
$("#controls").addEventListener("change", applySwitches);
for (const [id, name] of Object.entries(STORED_AS)) {
  menuOf(id).addEventListener("change", () => remember(name, menuOf(id).value));
}
menuOf("story").addEventListener("change", () => { location.hash = menuOf("story").value; });
for (const kind of ["pageshow", "hashchange"]) addEventListener(kind, () => setTimeout(agreeWithSwitches));
agreeWithSwitches();

for (const details of $$("[data-opened] details:not(.tr-more)")) details.setAttribute("open", "");
// A story's running call began when the story was recorded. Here it begins now.
for (const clock of $$("[data-since]")) clock.dataset.since = String(Date.now());
