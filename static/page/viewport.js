// What is on the screen: which pane shows, and where it is scrolled to.

import { $, $$, targetOf } from "../rows/dom.js";
import { turns } from "./items.js";
import { unpackWithin } from "./packs.js";
import { nextFrame } from "./waiting.js";

const JUMP_FRAMES = 30;
const SCROLLING_KEYS = ["ArrowUp", "ArrowDown", "PageUp", "PageDown", "Home", "End", " "];
const paneOffsets = new Map();
let jumpCount = 0;

export const headerHeight = () => $("#page > header").offsetHeight;
export const shownPane = () => $("[data-pane]:not([hidden])");

// A pane fills the page below the header. It hears a `shown` event once its packed markup is in.
/** @param {HTMLElement} pane */
export async function showPane(pane) {
  const previous = shownPane();
  if (pane === previous) return;
  endJump();
  paneOffsets.set(previous, scrollY);
  previous.hidden = true;
  pane.hidden = false;
  $("#page").dataset.shown = pane.id;
  for (const tab of $$("#tabs a")) tab.setAttribute("aria-current", String(tab.matches(`[href="#${pane.id}"]`)));
  if (!pane.contains(turns)) await unpackWithin(pane);
  pane.dispatchEvent(new Event("shown"));
  scrollTo(0, paneOffsets.get(pane) ?? 0);
}

// Turns get their true height only as they come into view, so a jump is repeated until it stays put.
// A later jump, or the reader's own scrolling, ends this one.
/** @param {Element | Range} spot */
export async function jumpTo(spot, offset = headerHeight() + 28) {
  const jump = ++jumpCount;
  // WebKit cannot measure a range in a turn that is out of sight.
  (spot instanceof Range ? spot.startContainer.parentElement : spot).scrollIntoView({ block: "nearest" });
  for (let frames = 0, still = 0; frames < JUMP_FRAMES && still < 3 && jump === jumpCount; frames++) {
    const before = scrollY;
    scrollBy(0, spot.getBoundingClientRect().top - offset);
    still = Math.abs(scrollY - before) < 1 ? still + 1 : 0;
    await nextFrame();
  }
}

export function endJump() {
  jumpCount += 1;
}

// It changes whenever a jump begins or is ended.
export const latestJump = () => jumpCount;

for (const kind of ["wheel", "touchmove"]) addEventListener(kind, endJump, { passive: true });
addEventListener("keydown", (event) => {
  if (SCROLLING_KEYS.includes(event.key) && !targetOf(event).matches("input")) endJump();
});
