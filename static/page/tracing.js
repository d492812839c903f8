// From a call to the lines that it wrote in the Changes view.

import { $, $$, targetOf } from "../rows/dom.js";
import { belowFileBar, changedFiles, changesPane, setFolded } from "./changes.js";
import { focusOn, keyOf } from "./items.js";
import { unpackWithin } from "./packs.js";
import { jumpTo, showPane } from "./viewport.js";

/** @param {Element} within @param {string} [number] The call's. */
function traceLines(within, number) {
  for (const line of $$("[data-traced]", changesPane)) line.removeAttribute("data-traced");
  if (!number) return;
  for (const line of $$(`[data-by="${number}"]`, within)) line.setAttribute("data-traced", "");
}

/** @param {string} key @param {string} path */
async function showInChanges(key, path) {
  await unpackWithin(changesPane);
  const candidates = changedFiles().filter((file) => file.dataset.rows.split(" ").includes(key));
  // The file may have been renamed since.
  const file = candidates.find((one) => one.dataset.path === path) ?? candidates[0];
  history.pushState({ followed: true }, "", `#${(file ?? changesPane).id}`);
  await showPane(changesPane);
  if (!file) return sayInChanges(`This call made no difference to ${path} in the end.`);
  await setFolded(file, false);
  const link = $(`.tr-calls [href="#e${key}"]`, file);
  const place = link?.closest(".tr-hunk") ?? file;
  focusOn(place);
  traceLines(file, link?.dataset.call);
  await jumpTo($("[data-traced]", place) ?? place, link ? belowFileBar() + 80 : undefined);
}

/** @param {string} notice */
function sayInChanges(notice) {
  $("#net-notice").textContent = notice;
  focusOn(changesPane);
  scrollTo(0, 0);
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
changesPane.addEventListener("shown", () => { $("#net-notice").textContent = ""; });
