// The gallery's switches.

const switches = {
  scheme(theme) { document.documentElement.dataset.theme = theme; },
  width(width) { $("#page").dataset.width = width; },
  size(scale) {
    const { style } = $("main");
    style.setProperty("--tr-font-size", `${14 * scale}px`);
    style.setProperty("--tr-card-font-size", `${12.5 * scale}px`);
  },
};

function applySwitches() {
  for (const [id, apply] of Object.entries(switches)) apply(document.getElementById(id).value);
}

// Going back, a browser puts the switches as they were, just after `pageshow` and without a `change` event.
function agreeWithSwitches() {
  applySwitches();
  $("#story").value = location.hash.slice(1);
  if ($("#story").selectedIndex < 0) $("#story").value = "";
}

$("#scheme").value = currentTheme();
$("#controls").addEventListener("change", applySwitches);
$("#story").addEventListener("change", ({ target }) => { location.hash = target.value; });
for (const kind of ["pageshow", "hashchange"]) addEventListener(kind, () => setTimeout(agreeWithSwitches));
agreeWithSwitches();

for (const details of $$("[data-opened] details:not(.tr-more)")) details.open = true;
// A story's running call began when the story was recorded. Here it begins now.
for (const clock of $$("[data-since]")) clock.dataset.since = Date.now();
