// Gives markup that has just arrived what only a script can: its own switches, local times and running clocks.

import { $$ } from "./dom.js";
import { localiseTimesIn, startClocksIn } from "./times.js";

const separateSwitches = new WeakSet();
let switchCount = 0;

// Radio buttons are grouped by name across a whole document, so copies of one card would share a switch.
/** @param {ParentNode} within */
function separateSwitchesIn(within) {
  for (const group of $$(".tr-switch", within)) {
    if (separateSwitches.has(group)) continue;
    separateSwitches.add(group);
    switchCount += 1;
    /** @type {HTMLInputElement[]} */
    const options = $$("[type=radio]", group);
    for (const option of options) option.name = `tr-switch-${switchCount}`;
    if (options.length && !options.some((option) => option.checked)) options[0].checked = true;
  }
}

/** @param {ParentNode} within */
export function adopt(within) {
  separateSwitchesIn(within);
  localiseTimesIn(within);
  startClocksIn(within);
}
