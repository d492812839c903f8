// A served page's connection.
// A browser allows one server six connections. So a hidden tab has none, and catches up when it is shown again.
// Of the visible ones only some keep theirs open, and the others ask again and again.

import "../document.js";
import { $, $$ } from "../rows/dom.js";
import { url } from "./server.js";
import { AWAY, expectNews, LOADING, showLoss, showStatus, stopExpectingNews } from "./status.js";
import { isPartial, putSurroundings, putTurns, refillMissedCards, settleTurns } from "./updates.js";

const KEPT_CONNECTIONS = 4;
const ASK_AGAIN_MS = 250;
const RETRY_MS = 1000;
let position = $("#page").dataset.position;
/** @type {EventSource | null} */
let events = null;
let nextConnection = 0;
/** @type {((value?: unknown) => void) | null} */
let giveUpSlot = null; // set while this tab is one of those that keep a connection
let isOver = false;
/** @type {string[]} */
let shownBefore = []; // the ids of rows and prompts, while a server that has read the session anew sends them again

/** @param {string} position */
const epochOf = (position) => position.split("-")[0];

// After a long absence the server has forgotten what this page has, so only the page can notice a loss.
/** @param {string} next */
function moveTo(next) {
  if (epochOf(next) !== epochOf(position)) shownBefore = $$("#turns :is(.tr-row, .tr-prompt)").map((item) => item.id);
  position = next;
}

function noticeLoss() {
  if (shownBefore.some((id) => !document.getElementById(id))) showLoss("Some of what this page showed is no longer in the transcript");
  shownBefore = [];
}

function disconnect() {
  events?.close();
  stopExpectingNews();
  clearTimeout(nextConnection);
}

/** @param {number} milliseconds */
function connectAfter(milliseconds) {
  disconnect();
  if (!isOver && !document.hidden) nextConnection = setTimeout(connect, milliseconds);
}

/** @param {string} text */
function end(text) {
  isOver = true;
  disconnect();
  giveUpSlot?.();
  showStatus({ state: "stopped", text });
}

function connect() {
  events = new EventSource(url("events", giveUpSlot ? { after: position } : { after: position, once: 1 }));
  expectNews();
  /** @type {(name: string, handle: (data: string) => void) => void} */
  const on = (name, handle) => events.addEventListener(name, (event) => {
    expectNews();
    moveTo(event.lastEventId);
    handle(event.data);
  });
  on("turns", putTurns);
  on("surroundings", putSurroundings);
  on("alive", () => {});
  on("loss", showLoss);
  on("pause", () => connectAfter(ASK_AGAIN_MS));
  on("status", (data) => {
    const status = JSON.parse(data);
    if (status.state === "stopped") return end(status.text);
    settleTurns(status.turns);
    showStatus(status);
    if (status.state === "loading") return;
    noticeLoss();
    refillMissedCards();
  });
  events.addEventListener("error", () => {
    if (events.readyState === EventSource.CLOSED) return end("The server no longer has this page. Open the address that it printed.");
    showStatus(AWAY);
    connectAfter(RETRY_MS);
  });
}

// The tab waits for any one of these locks, and holds it for as long as it is visible.
function waitForSlot() {
  for (let slot = 0; slot < KEPT_CONNECTIONS; slot++) {
    navigator.locks.request(`connection ${slot}`, async () => {
      if (giveUpSlot || isOver || document.hidden) return;
      const givenUp = new Promise((resolve) => { giveUpSlot = resolve; });
      connectAfter(0);
      await givenUp;
      giveUpSlot = null;
    });
  }
}

function followVisibility() {
  if (isOver) return;
  if (document.hidden) {
    disconnect();
    giveUpSlot?.();
    showStatus(LOADING);
  } else {
    connectAfter(ASK_AGAIN_MS);
    waitForSlot();
  }
}

export function stayConnected() {
  if (isPartial()) showStatus(LOADING);
  document.addEventListener("visibilitychange", followVisibility);
  followVisibility();
}
