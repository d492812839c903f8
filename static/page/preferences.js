// What the reader last chose, such as light or dark.

import { targetOf } from "../rows/dom.js";

// A browser may refuse storage to a file, or to a page in a frame. The choice then lasts for this visit.
/** @param {string} name */
export function recall(name) {
  try {
    return localStorage.getItem(`toolrows-${name}`);
  } catch {
    return null;
  }
}

/** @param {string} name @param {string} value */
export function remember(name, value) {
  try {
    localStorage.setItem(`toolrows-${name}`, value);
  } catch {
    // see `recall`
  }
}

export function currentTheme() {
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  return document.documentElement.dataset.theme ?? preferred;
}

/** @param {string} theme */
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  remember("theme", theme);
}

// This does not wait for the document, so that the other theme never flashes.
if (recall("theme")) document.documentElement.dataset.theme = recall("theme");
document.addEventListener("click", (event) => {
  if (targetOf(event).closest("#theme")) setTheme(currentTheme() === "dark" ? "light" : "dark");
});
