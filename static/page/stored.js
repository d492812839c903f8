// An exported page's source of cards: packs of finished HTML. A served page has live.js instead.

const cardPacks = $$("script[data-cards]").map((script) => ({ script, keys: script.dataset.cards.split(" ") }));
let packByKey;

function locateCard(key) {
  packByKey ??= new Map(cardPacks.flatMap((pack) => pack.keys.map((one, index) => [one, { pack, index }])));
  return packByKey.get(key);
}

const readCards = async (pack) => JSON.parse(await readPack(pack.script));

// Search keeps only the words, which are far smaller than the cards.
function readWords(pack) {
  pack.words ??= readCards(pack).then((cards) => cards.map(wordsOfCard));
  return pack.words;
}

const source = {
  async card(key) {
    const { pack, index } = locateCard(key);
    pack.cards ??= readCards(pack);
    return (await pack.cards)[index];
  },

  // Gives a function from a key to that card's words, or to nothing if the card cannot hold the query.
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
};
