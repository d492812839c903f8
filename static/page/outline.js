// The sidebar, which is a menu on a narrow screen, and its mark on the turn that is being read.

import "../document.js";
import { $, $$ } from "../rows/dom.js";
import { focusOn, turns } from "./items.js";

const menu = $("#menu");
const isMenuOpen = () => menu.getAttribute("aria-expanded") === "true";

export function closeMenu() {
  menu.setAttribute("aria-expanded", "false");
}

// The sidebar comes last in the document, so that its links do not stand between the keyboard and the rows.
export function goToOutline() {
  if (menu.offsetParent) menu.setAttribute("aria-expanded", "true");
  focusOn($("#outline"));
}

menu.addEventListener("click", () => (isMenuOpen() ? closeMenu() : goToOutline()));
$("#skip").addEventListener("click", goToOutline);
$("#search").addEventListener("focus", closeMenu);
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || !isMenuOpen()) return;
  closeMenu();
  menu.focus();
});

const turnWatcher = new IntersectionObserver((entries) => {
  const turn = entries.findLast((entry) => entry.isIntersecting)?.target;
  if (!turn) return;
  $("#contents [aria-current]")?.removeAttribute("aria-current");
  $(`#contents [href="#${turn.id}"]`)?.setAttribute("aria-current", "true");
}, { rootMargin: "-15% 0px -84%" });

export function watchTurns() {
  for (const turn of $$(":scope > .tr-turn", turns)) turnWatcher.observe(turn);
}

turns.addEventListener("unpacked", watchTurns);
