// Radio buttons are grouped by name across a whole document, so copies of one card would share a switch.

const separateSwitches = new WeakSet();
let switchCount = 0;

function separateSwitchesIn(element) {
  for (const group of $$(".tr-switch", element)) {
    if (separateSwitches.has(group)) continue;
    separateSwitches.add(group);
    switchCount += 1;
    const options = $$("[type=radio]", group);
    for (const option of options) option.name = `tr-switch-${switchCount}`;
    if (options.length && !options.some((option) => option.checked)) options[0].checked = true;
  }
}
