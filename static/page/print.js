// Paper cannot be clicked, so it gets every row.

import { $, $$ } from "../rows/dom.js";
import { turns } from "./items.js";
import { unpackThoseRead } from "./packs.js";

/** @type {HTMLDetailsElement[]} */
let openedForPrint = [];

addEventListener("beforeprint", () => {
  unpackThoseRead($("#page"));
  openedForPrint = $$(".tr-fold:not([open])", turns);
  for (const fold of openedForPrint) fold.open = true;
});

addEventListener("afterprint", () => {
  for (const fold of openedForPrint) fold.open = false;
});
