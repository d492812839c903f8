// From a call to the lines that it wrote, and moving through the Changes view by keyboard.

const belowFileBar = () => headerHeight() + 48;

function traceLines(within, number) {
  for (const line of $$("[data-traced]", changesPane)) line.removeAttribute("data-traced");
  if (!number) return;
  for (const line of $$(`[data-by="${number}"]`, within)) line.setAttribute("data-traced", "");
}

async function showInChanges(key, path) {
  await unpackWithin(changesPane);
  const candidates = changedFiles().filter((file) => file.dataset.rows.split(" ").includes(key));
  // The file may have been renamed since.
  const file = candidates.find((one) => one.dataset.path === path) ?? candidates[0];
  history.pushState({ followed: true }, "", `#${(file ?? changesPane).id}`);
  await showPane(changesPane);
  if (!file) return sayInChanges(`This call made no difference to ${path} in the end.`);
  await setFolded(file, false);
  const link = $(`.tr-calls [href="#e${key}"]`, file);
  const place = link?.closest(".tr-hunk") ?? file;
  focusOn(place);
  traceLines(file, link?.dataset.call);
  await jumpTo($("[data-traced]", place) ?? place, link ? belowFileBar() + 80 : undefined);
}

function sayInChanges(notice) {
  $("#net-notice").textContent = notice;
  focusOn(changesPane);
  scrollTo(0, 0);
}

// The file that has the focus, unless the reader has scrolled away from it.
function readersFile() {
  const focused = document.activeElement.closest(".tr-change");
  if (focused && isOnScreen(focused)) return focused;
  return changedFiles().find((file) => file.getBoundingClientRect().bottom > belowFileBar());
}

// `offset` is how far below the top of the screen a stop is put.
function moveAmong(stops, direction, offset) {
  const focused = document.activeElement.closest("#files *");
  let isAhead = (stop) => stop.getBoundingClientRect().top > headerHeight();
  if (focused && isOnScreen(focused)) {
    stops = stops.filter((stop) => !stop.contains(focused));
    isAhead = (stop) => focused.compareDocumentPosition(stop) & Node.DOCUMENT_POSITION_FOLLOWING;
  }
  const stop = direction > 0 ? stops.find(isAhead) : stops.findLast((one) => !isAhead(one));
  if (!stop) return;
  focusOn(stop);
  jumpTo(stop, offset);
}

function stepHunk(direction) {
  const stops = changedFiles().flatMap((file) => (stateOf(file).folded ? [file] : $$(".tr-hunk", file)));
  moveAmong(stops, direction, belowFileBar());
}

function stepFile(direction) {
  // Only a link opens a folded file, and it does so through the address.
  setAddress(changesPane);
  moveAmong(changedFiles(), direction);
}

function withReadersFile(act) {
  return () => {
    const file = readersFile();
    if (file) act(file);
  };
}

function toggleFolded(file) {
  $(".fold", file).focus({ preventScroll: true });
  setFolded(file, !stateOf(file).folded);
}

function toggleViewed(file) {
  $("input", file).focus({ preventScroll: true });
  setViewed(file, !stateOf(file).viewed);
}

function switchPane() {
  $(`#tabs a:not([aria-current="true"])`).click();
}

document.addEventListener("click", ({ target }) => {
  const link = target.closest(".tr-net");
  if (link) showInChanges(keyOf(link.closest(".tr-row")), link.closest(".tr-diff").dataset.file);
});
for (const kind of ["pointerover", "focusin"]) {
  changesPane.addEventListener(kind, ({ target }) => {
    const number = target.dataset.call ?? target.dataset.number;
    if (number) traceLines(target.closest(".tr-change"), number);
  });
}
changesPane.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches(".tr-hunk")) return;
  event.preventDefault(); // or it would go on to close the row that it leads to
  $$(".tr-calls a", event.target).at(-1)?.click();
});
changesPane.addEventListener("shown", () => { $("#net-notice").textContent = ""; });

bindKey({ key: "c", does: "Switch between the conversation and its changes", run: switchPane });
for (const [key, does, run] of [
  ["j", "Next hunk", () => stepHunk(1)],
  ["k", "Previous hunk", () => stepHunk(-1)],
  ["Enter", "Go to the last call that wrote it"],
  ["n", "Next file", () => stepFile(1)],
  ["p", "Previous file", () => stepFile(-1)],
  ["x", "Fold or open the file", withReadersFile(toggleFolded)],
  ["v", "Mark it as viewed", withReadersFile(toggleViewed)],
  ["f", "Its history, step by step", withReadersFile((file) => openViewer(file.dataset.path))],
  ["s", "Unified or side by side", () => chooseLayout(changesPane.dataset.layout === "split" ? "unified" : "split")],
]) {
  bindKey({ key, does, run, pane: "changes" });
}
