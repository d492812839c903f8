// An exported page, whose cards are in its own packs.

import "./document.js";
import { readPack } from "./page/packs.js";
import { showSession } from "./page/session.js";
import { idle } from "./page/waiting.js";
import { clueTo, offsetsOf, wordsOfCard } from "./page/words.js";
import { $$ } from "./rows/dom.js";

/** @import { CardWords } from "./page/words.js" */
/** @typedef {{ script: HTMLScriptElement, number: number, keys: string[], cards?: Promise<string[]>, words?: CardWords[] }} Pack */

const READ_AHEAD = 16; // packs, which the browser can decompress while another is searched
/** @type {HTMLScriptElement[]} */
const scripts = $$("script[data-cards]");
/** @type {Pack[]} */
const cardPacks = scripts.map((script, number) => ({ script, number, keys: script.dataset.cards.split(" ") }));
/** @type {Map<string, { pack: Pack, index: number }>} */
let packByKey;

/** @param {string} key */
function locateCard(key) {
  packByKey ??= new Map(cardPacks.flatMap((pack) => pack.keys.map((one, index) => [one, { pack, index }])));
  return packByKey.get(key);
}

/** @param {Pack} pack @returns {Promise<string[]>} */
const readCards = async (pack) => JSON.parse(await readPack(pack.script));

// Until a pack's words have been found in an idle moment, only the cards that may have matches are looked into.
/** @param {Pack} pack @param {(html: string) => boolean} mayShow @returns {Promise<(index: number) => CardWords>} */
async function wordsIn(pack, mayShow) {
  if (pack.words) return (index) => pack.words[index];
  const json = await readPack(pack.script);
  const cards = mayShow(json) ? JSON.parse(json) : [];
  return (index) => (cards[index] && mayShow(cards[index]) ? wordsOfCard(cards[index]) : null);
}

showSession({
  async card(key) {
    const { pack, index } = locateCard(key);
    pack.cards ??= readCards(pack);
    return (await pack.cards)[index];
  },

  async searcher(query) {
    const mayShow = clueTo(query);
    /** @type {ReturnType<typeof wordsIn>[]} */
    const readings = [];
    return async (key) => {
      const card = locateCard(key);
      if (!card) return null;
      for (const pack of cardPacks.slice(readings.length, card.pack.number + READ_AHEAD)) readings.push(wordsIn(pack, mayShow));
      const words = (await readings[card.pack.number])(card.index);
      return words && [words.first, words.raw].map((view) => offsetsOf(query, view).length);
    };
  },

  // Only the words are kept, which are far smaller than the cards.
  async prepareSearch() {
    for (const pack of cardPacks) {
      await idle();
      pack.words = (await readCards(pack)).map(wordsOfCard);
    }
  },
});
