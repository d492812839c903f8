// Paper cannot be clicked, so it gets every row, whole prompts and every open card. Printing waits for nothing.

import { $, $$ } from "../rows/dom.js";
import { fillThoseRead } from "./cards.js";
import { turns } from "./items.js";
import { unpackThoseRead } from "./packs.js";
import { currentPlace, hold } from "./viewport.js";

const HIDES_ROWS_OR_PROMPT = ".tr-fold, .tr-prompt > .tr-more, .tr-row > details:has(> .tr-nest)";
let putBack = () => {};

addEventListener("beforeprint", () => {
  const place = currentPlace();
  unpackThoseRead($("#page"));
  fillThoseRead();
  /** @type {HTMLDetailsElement[]} */
  const closed = $$(`:is(${HIDES_ROWS_OR_PROMPT}):not([open])`, turns);
  for (const details of closed) details.open = true;
  putBack = () => {
    for (const details of closed) details.open = false;
    hold(place);
  };
});

addEventListener("afterprint", () => putBack());
