// Times in the reader's zone, and the clocks of running calls. A clock stands still under `data-stopped`.

import { $, $$ } from "./dom.js";

/** @type {Intl.DateTimeFormat} */
let timeFormat;
let nextTick = 0;

/** @param {ParentNode} within */
export function localiseTimesIn(within) {
  /** @type {HTMLTimeElement[]} */
  const times = $$(".toolrows time[datetime]", within);
  for (const time of times) {
    const moment = new Date(time.dateTime);
    if (Number.isNaN(moment.getTime())) continue;
    timeFormat ??= new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
    time.textContent = timeFormat.format(moment);
    time.title = time.dateTime;
  }
}

/** @param {ParentNode} within */
export function startClocksIn(within) {
  if (!$("[data-since]", within)) return;
  clearTimeout(nextTick);
  nextTick = setTimeout(tick);
}

/** @param {number} milliseconds */
function elapsed(milliseconds) {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  if (seconds < 60) return `${seconds}s`;
  if (minutes < 60) return `${minutes}m ${seconds % 60}s`;
  return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

function tick() {
  const clocks = $$(".toolrows [data-since]");
  for (const clock of clocks) {
    if (clock.closest("[data-stopped]")) continue;
    clock.textContent = elapsed(Date.now() - Number(clock.dataset.since));
    clock.closest("details").style.setProperty("--_waited", `" for ${clock.textContent}"`);
  }
  if (clocks.length) nextTick = setTimeout(tick, 1000);
}
