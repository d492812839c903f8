// An exported page's source of cards: packs of finished HTML, unpacked when one of their cards is needed.

const packs = new Set();
const packOf = new Map();
const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&#34;": '"', "&quot;": '"', "&#39;": "'" };

function findPacks() {
  for (const element of $$(":scope > script:not([data-found])", turns)) {
    if (!element.nextSibling) break; // the parser is still inside it
    const pack = { element };
    element.dataset.found = "";
    packs.add(pack);
    element.dataset.cards.split(" ").forEach((key, index) => packOf.set(key, [pack, index]));
  }
}

async function unpack({ element }) {
  const text = element.textContent;
  if (element.type === "application/json") return JSON.parse(text);
  const bytes = Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

// Only a card's own words are kept for search: no tags, and none of the labels that every card has.
function wordsOf(pack) {
  return (pack.reading ??= unpack(pack).then((cards) => {
    pack.words = cards.map((html) => html
      .replace(/<[^>]* data-ui>[^<]*|<[^>]*>/g, "")
      .replace(/&(?:amp|lt|gt|quot|#3[49]);/g, (entity) => ENTITIES[entity])
      .toLowerCase());
  }));
}

const source = {
  async card(key) {
    for (findPacks(); !packOf.has(key) && document.readyState === "loading"; findPacks()) await soon();
    const [pack, index] = packOf.get(key);
    return (await (pack.cards ??= unpack(pack)))[index];
  },
  // Gives a test for a card's key, which answers at once where it can.
  search: (query) => (key) => {
    const [pack, index] = packOf.get(key) ?? [];
    const holds = () => pack.words[index].includes(query);
    return pack ? (pack.words ? holds() : wordsOf(pack).then(holds)) : false;
  },
};

parsed.then(findPacks);
start();
// Get ready for search while the reader is reading.
(async () => {
  await parsed;
  const idle = window.requestIdleCallback ?? setTimeout;
  for (const pack of packs) {
    await new Promise((resume) => idle(resume));
    await wordsOf(pack);
  }
})();
