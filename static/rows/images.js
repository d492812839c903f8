// A transcript's image may be cut off, or not what its type says. Only the browser can tell, and it is said in words.

import { targetOf } from "./dom.js";

document.addEventListener("error", (event) => {
  const image = targetOf(event);
  if (!image.matches?.("img.tr-image")) return;
  const note = document.createElement("p");
  note.className = "tr-note";
  note.toggleAttribute("data-ui");
  note.textContent = "An image that cannot be decoded.";
  image.replaceWith(note);
}, true);
