// A session's page, exported or served.

import "./keys.js";
import "./patches.js";
import "./print.js";
import "./tracing.js";
import { $, $$ } from "../rows/dom.js";
import { fill, setCardSource } from "./cards.js";
import { turns } from "./items.js";
import { watchTurns } from "./outline.js";
import { packsIn, unpack, unpackWhenIdle, unpackWithin } from "./packs.js";
import { followAddress } from "./places.js";
import { idle, nextFrame } from "./waiting.js";

/** @import { Source } from "./cards.js" */

function fillOpenCards() {
  for (const details of $$("[data-card][open]", turns)) fill(details.parentElement);
}

// Shows what the address asks for. The rest of the conversation is unpacked while the reader is reading.
/** @param {Source} source */
export async function showSession(source) {
  setCardSource(source);
  turns.addEventListener("unpacked", fillOpenCards);
  if (!$(".tr-turn", turns)) await unpack(packsIn(turns).slice(0, 1));
  await unpackWithin($("#verdict"));
  fillOpenCards();
  watchTurns();
  followAddress();
  await nextFrame();
  await idle();
  await unpackWhenIdle([...packsIn($("#outline")), ...packsIn(turns)]);
  await source.prepareSearch?.();
}
