// The line that says how a served page stands. Silence from the server, and then a loss, come before its own status.

import "../document.js";
import { $ } from "../rows/dom.js";

/** @typedef {{ state: string, text: string }} Status */

export const AWAY = { state: "away", text: "The server is not answering. This is how the session last was." };
export const LOADING = { state: "loading", text: "Loading…" };
const SILENCE_MS = 5000; // the server speaks every two seconds
const LOSS_MS = 10_000;
let status = LOADING;
let loss = "";
let lossTimer = 0;
let silenceTimer = 0;
let isSilent = false;

function shownStatus() {
  if (isSilent) return AWAY;
  return loss && ["live", "ended"].includes(status.state) ? { state: "notice", text: loss } : status;
}

function draw() {
  const { state, text } = shownStatus();
  if ($("#connection").textContent !== text) $("#connection").textContent = text;
  $("#connection").dataset.state = state;
  $("#page").toggleAttribute("data-stopped", ["stalled", "stopped", "away"].includes(state));
  // A loss goes only once it has shown for all of its time. A hidden tab's status is LOADING, which covers it.
  if (state === "notice") {
    lossTimer ||= setTimeout(showLoss, LOSS_MS, "");
  } else {
    clearTimeout(lossTimer);
    lossTimer = 0;
  }
}

/** @param {Status} latest */
export function showStatus(latest) {
  status = latest;
  draw();
}

/** @param {string} text */
export function showLoss(text) {
  loss = text;
  clearTimeout(lossTimer);
  lossTimer = 0;
  draw();
}

export function stopExpectingNews() {
  clearTimeout(silenceTimer);
  isSilent = false;
}

// A suspended server keeps its connections open, so only its silence tells.
export function expectNews() {
  const wasSilent = isSilent;
  stopExpectingNews();
  if (wasSilent) draw();
  silenceTimer = setTimeout(() => {
    isSilent = true;
    draw();
  }, SILENCE_MS);
}
