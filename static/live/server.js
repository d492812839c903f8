// Asks the server for cards, which come as finished HTML.

import "../document.js";
import { wordsOfCard } from "../page/words.js";
import { $ } from "../rows/dom.js";

/** @import { Source } from "../page/cards.js" */

const { session: address, token } = $("#page").dataset;

/** @param {string} path */
export const url = (path, more = {}) => `${address}/${path}?${new URLSearchParams({ token, ...more })}`;
const searchedCards = new Map(); // the words of each card that a search has needed, until its item changes
let missedCards = false; // some could not be fetched, and are asked for again once the server is back

/** @param {string} path */
async function ask(path, more = {}) {
  const response = await fetch(url(path, more));
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response;
}

/** @param {string} key */
async function askForCard(key) {
  try {
    return await (await ask(`cards/${key}`)).text();
  } catch (error) {
    missedCards = true;
    throw error;
  }
}

/** @param {string} key */
async function fetchWords(key) {
  try {
    return wordsOfCard(await askForCard(key));
  } catch {
    return null;
  }
}

/** @param {string} key */
async function searchedCard(key) {
  if (!searchedCards.has(key)) searchedCards.set(key, fetchWords(key));
  return searchedCards.get(key);
}

/** @param {string} key */
export function forgetCard(key) {
  searchedCards.delete(key);
}

// Returns whether any card was missed.
export function forgetMissedCards() {
  if (!missedCards) return false;
  missedCards = false;
  searchedCards.clear();
  return true;
}

/** @type {Source} */
export const serverCards = {
  remote: true,
  card: askForCard,
  standIn: () => $("#unreachable").innerHTML,

  // The server says which cards hold the query, and the page counts the matches in those.
  async searcher(query) {
    const keys = new Set(await ask("search", { q: query }).then((response) => response.json(), () => /** @type {string[]} */ ([])));
    return async (key) => (keys.has(key) ? searchedCard(key) : null);
  },
};
