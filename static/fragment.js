// `toolrows.script()`. Fragments work without it. It adds to those that are there, and watches for later ones.

import "./rows/copy.js";
import "./rows/images.js";
import "./rows/links.js";
import { adopt } from "./rows/adopt.js";
import { isElement } from "./rows/dom.js";
import { put } from "./rows/put.js";

function watchForFragments() {
  adopt(document);
  new MutationObserver((changes) => {
    const added = changes.flatMap((change) => [...change.addedNodes]);
    added.filter(isElement).filter((node) => node.firstElementChild).forEach(adopt);
  }).observe(document.documentElement, { childList: true, subtree: true });
}

globalThis.toolrows = { put };
document.documentElement.setAttribute("data-toolrows-script", "");
if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", watchForFragments);
else watchForFragments();
