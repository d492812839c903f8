// A served page's source of cards. The server sends finished HTML, and updates.js keeps the page up to date with it.

const { session: address, token } = $("#page").dataset;
const url = (path, more = {}) => `${address}/${path}?${new URLSearchParams({ token, ...more })}`;
const searchedCards = new Map(); // the words of each card that a search has needed, until its item changes
let missedCards = false; // some could not be fetched, and are asked for again once the server is back

async function ask(path, more) {
  const response = await fetch(url(path, more));
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response;
}

async function askForCard(key) {
  try {
    return await (await ask(`cards/${key}`)).text();
  } catch (error) {
    missedCards = true;
    throw error;
  }
}

async function searchedCard(key) {
  if (!searchedCards.has(key)) searchedCards.set(key, askForCard(key).then(wordsOfCard, () => null));
  return searchedCards.get(key);
}

const source = {
  remote: true,
  card: askForCard,
  standIn: () => $("#unreachable").innerHTML, // for a row's card that could not be fetched

  // The server says which cards hold the query, and the page counts the matches in those.
  async searcher(query) {
    const keys = new Set(await ask("search", { q: query }).then((response) => response.json(), () => []));
    return async (key) => (keys.has(key) ? searchedCard(key) : null);
  },
};
