// An exported page, whose cards are in its own packs.

import "./document.js";
import { readPack } from "./page/packs.js";
import { showSession } from "./page/session.js";
import { idle } from "./page/waiting.js";
import { wordsOfCard } from "./page/words.js";
import { $$ } from "./rows/dom.js";

/** @import { CardWords } from "./page/words.js" */
/** @typedef {{ script: HTMLScriptElement, keys: string[], cards?: Promise<string[]>, words?: Promise<CardWords[]> }} Pack */

/** @type {HTMLScriptElement[]} */
const scripts = $$("script[data-cards]");
/** @type {Pack[]} */
const cardPacks = scripts.map((script) => ({ script, keys: script.dataset.cards.split(" ") }));
/** @type {Map<string, { pack: Pack, index: number }>} */
let packByKey;

/** @param {string} key */
function locateCard(key) {
  packByKey ??= new Map(cardPacks.flatMap((pack) => pack.keys.map((one, index) => [one, { pack, index }])));
  return packByKey.get(key);
}

/** @param {Pack} pack @returns {Promise<string[]>} */
const readCards = async (pack) => JSON.parse(await readPack(pack.script));

// Search keeps only the words, which are far smaller than the cards.
/** @param {Pack} pack */
function readWords(pack) {
  pack.words ??= readCards(pack).then((cards) => cards.map(wordsOfCard));
  return pack.words;
}

showSession({
  async card(key) {
    const { pack, index } = locateCard(key);
    pack.cards ??= readCards(pack);
    return (await pack.cards)[index];
  },

  searcher: async () => async (key) => {
    const { pack, index } = locateCard(key);
    return (await readWords(pack))[index];
  },

  async prepareSearch() {
    for (const pack of cardPacks) {
      await idle();
      await readWords(pack);
    }
  },
});
