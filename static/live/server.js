// Asks the server for cards, which come as finished HTML.

import "../document.js";
import { $ } from "../rows/dom.js";

/** @import { Source } from "../page/cards.js" */

const { session: address, token } = $("#page").dataset;

/** @param {string} path */
export const url = (path, more = {}) => `${address}/${path}?${new URLSearchParams({ token, ...more })}`;
let missedCards = false; // some could not be fetched or searched, and are asked for again once the server is back

/** @param {string} path */
async function ask(path, more = {}) {
  try {
    const response = await fetch(url(path, more));
    if (!response.ok) throw new Error(`The server answered ${response.status}.`);
    return await response.text();
  } catch (error) {
    missedCards = true;
    throw error;
  }
}

// Returns whether anything was missed.
export function forgetMissedCards() {
  const missed = missedCards;
  missedCards = false;
  return missed;
}

/** @type {Source} */
export const serverCards = {
  remote: true,
  card: (key) => ask(`cards/${key}`),
  standIn: () => $("#unreachable").innerHTML,

  async searcher(query) {
    const answer = await ask("search", { q: query }).catch(() => "");
    if (!answer) return null;
    const counts = new Map(Object.entries(JSON.parse(answer)));
    return (key) => counts.get(key);
  },
};
