// From a call to the lines that it wrote in the Changes view.

import { $, $$, targetOf } from "../rows/dom.js";
import { changesPane } from "./changes.js";
import { focusOn, keyOf } from "./items.js";
import { changedFiles } from "./narrowing.js";
import { unpackWithin } from "./packs.js";
import { expose, goTo } from "./places.js";
import { holderOf, locate } from "./spots.js";
import { lastVisitTo, pushAddress } from "./trail.js";
import { hold, START } from "./viewport.js";

/** @param {Element} within @param {string} [number] The call's. */
function traceLines(within, number) {
  for (const line of $$("[data-traced]", changesPane)) line.removeAttribute("data-traced");
  if (!number) return;
  for (const line of $$(`[data-by="${number}"]`, within)) line.setAttribute("data-traced", "");
}

/** @param {string} key @param {string} path */
async function showInChanges(key, path) {
  await unpackWithin(changesPane);
  // The view stays narrowed if it has the call.
  const candidates = [...changedFiles(), ...$$("#files > .tr-change")].filter((file) => file.dataset.rows.split(" ").includes(key));
  // The file may have been renamed since.
  const file = candidates.find((one) => one.dataset.path === path) ?? candidates[0];
  pushAddress(`#${(file ?? changesPane).id}`);
  await expose(file ?? changesPane);
  if (!file) return sayInChanges(`This call made no difference to ${path} in the end.`);
  const links = $$(`.tr-calls [href="#e${key}"]`, file);
  const hunks = links.map((link) => /** @type {HTMLElement} */ (link.closest(".tr-hunk")));
  // Of a call's hunks, the one that the reader came from.
  const hunk = hunks.find((one) => one.contains(lastFocus())) ?? hunks[0];
  focusOn(hunk ?? file);
  traceLines(file, links[0]?.dataset.call);
  const line = hunk && $("[data-traced]", hunk);
  await (line ? goTo(line, "reading") : goTo(hunk ?? file));
}

function lastFocus() {
  const spot = lastVisitTo(changesPane)?.focus;
  const target = spot && locate(spot);
  return target ? holderOf(target) : null;
}

/** @param {string} notice */
function sayInChanges(notice) {
  $("#net-notice").textContent = notice;
  focusOn(changesPane);
  hold(START);
}

document.addEventListener("click", (event) => {
  const target = targetOf(event);
  const link = target.closest(".tr-net");
  if (link) showInChanges(keyOf(link.closest(".tr-row")), link.closest(".tr-diff").dataset.file);
});
for (const kind of ["pointerover", "focusin"]) {
  changesPane.addEventListener(kind, (event) => {
    const target = targetOf(event);
    const number = target.dataset.call ?? target.dataset.number;
    if (number) traceLines(target.closest(".tr-change"), number);
  });
}
for (const kind of ["shown", "narrowed"]) changesPane.addEventListener(kind, () => { $("#net-notice").textContent = ""; });
