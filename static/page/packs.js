// Packed markup: finished HTML that costs nothing until it takes the place of the script element that carries it.

import { $$, parse } from "../rows/dom.js";
import { keepPlace } from "./viewport.js";
import { idle } from "./waiting.js";

const readings = new WeakMap();
const unpackedText = new WeakMap();

/** @param {HTMLScriptElement} script */
export async function readPack(script) {
  const text = script.textContent;
  if (script.type === "application/json") return text;
  const bytes = Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));
  // A Blob would do, but takes three times as long.
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).text();
}

/** @param {ParentNode} element @returns {HTMLScriptElement[]} */
export const packsIn = (element) => $$("script[data-markup]", element);

/** @param {HTMLScriptElement} pack */
export async function markupOf(pack) {
  if (!readings.has(pack)) readings.set(pack, readPack(pack));
  unpackedText.set(pack, await readings.get(pack));
  return unpackedText.get(pack);
}

// Only for a pack that has been read. Its parent hears an `unpacked` event.
/** @param {HTMLScriptElement} pack */
function insertMarkup(pack) {
  const parent = pack.parentNode;
  if (!parent) return; // something else needed it first
  pack.replaceWith(parse(unpackedText.get(pack)));
  parent.dispatchEvent(new Event("unpacked", { bubbles: true }));
}

/** @param {HTMLScriptElement[]} packs */
export async function unpack(packs) {
  await Promise.all(packs.map(markupOf));
  packs.forEach(insertMarkup);
}

/** @param {Element} element */
export const unpackWithin = (element) => unpack(packsIn(element));

// The element with this id, packed or not. The packs before its own go in too, so nothing later appears above it.
/** @param {string} id */
export async function findElement(id) {
  for (const pack of packsIn(document)) {
    if (document.getElementById(id)) break;
    if (!(await markupOf(pack)).includes(` id="${id}"`) || !pack.parentNode) continue;
    const siblings = packsIn(pack.parentNode);
    await unpack(siblings.slice(0, siblings.indexOf(pack) + 1));
  }
  return document.getElementById(id);
}

// The same, but at once, since only its own pack goes in. The gap above it is filled first when the browser is idle.
/** @param {string} id @param {Element} within */
export async function findElementAlone(id, within) {
  for (const pack of packsIn(within)) {
    if (document.getElementById(id)) break;
    if ((await markupOf(pack)).includes(` id="${id}"`)) keepPlace(() => insertMarkup(pack));
  }
  return document.getElementById(id);
}

// All are read first, since printing cannot wait for that.
/** @param {HTMLScriptElement[]} packs */
export async function unpackWhenIdle(packs) {
  await Promise.all(packs.map(markupOf));
  while (packs.some((pack) => pack.isConnected)) {
    await idle();
    const left = packs.filter((pack) => pack.isConnected);
    const aboveTurn = left.findLast((pack) => pack.nextElementSibling?.matches(".tr-turn"));
    if (aboveTurn) keepPlace(() => insertMarkup(aboveTurn));
    else left.slice(0, 1).forEach(insertMarkup);
  }
}

/** @param {Element} element */
export function unpackThoseRead(element) {
  packsIn(element).filter((pack) => unpackedText.has(pack)).forEach(insertMarkup);
}
