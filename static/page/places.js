// Going somewhere: panes, anchors, scrolling and the address. Any link to "#id" works, wherever that id is packed.

const JUMP_FRAMES = 30;
const SCROLLING_KEYS = ["ArrowUp", "ArrowDown", "PageUp", "PageDown", "Home", "End", " "];
const paneOffsets = new Map();
let jumpCount = 0;

const headerHeight = () => $("#page > header").offsetHeight;
const shownPane = () => $("[data-pane]:not([hidden])");
const currentItem = () => $("[aria-current]", turns);

// A pane fills the page below the header. It hears a `shown` event once its packed markup is in.
async function showPane(pane) {
  const previous = shownPane();
  if (pane === previous) return;
  endJump();
  paneOffsets.set(previous, scrollY);
  previous.hidden = true;
  pane.hidden = false;
  $("#page").dataset.shown = pane.id;
  for (const tab of $$("#tabs a")) tab.setAttribute("aria-current", tab.hash === `#${pane.id}`);
  if (!pane.contains(turns)) await unpackWithin(pane);
  pane.dispatchEvent(new Event("shown"));
  scrollTo(0, paneOffsets.get(pane) ?? 0);
}

function markCurrent(item) {
  currentItem()?.removeAttribute("aria-current");
  item.setAttribute("aria-current", "true");
}

// The address always leads to what the reader is looking at, ready to be shared.
function setAddress(element) {
  if (location.hash !== `#${element.id}`) history.replaceState(null, "", `#${element.id}`);
}

// Makes an element visible, with its card if it has one. Returns the folds and rows that it had to open.
async function expose(element) {
  closeMenu();
  const pane = element.closest("[data-pane]");
  if (pane) await showPane(pane);
  if (!turns.contains(element)) return uncover(element);
  if (isFilteredOut(element)) await setFilter("");
  markCurrent(element);
  if (element.matches(".tr-turn")) return [];
  // An item's own row is opened as well.
  const opened = uncover(element);
  if (detailsOf(element)?.open === false) opened.push(detailsOf(element));
  detailsOf(element)?.setAttribute("open", "");
  await fill(element);
  return opened;
}

// Turns get their true height only as they come into view, so a jump is repeated until it stays put.
// `spot` is an element or a range. A later jump, or the reader's own scrolling, ends this one.
async function jumpTo(spot, offset = headerHeight() + 28) {
  const jump = ++jumpCount;
  // WebKit cannot measure a range in a turn that is out of sight.
  (spot.startContainer?.parentElement ?? spot).scrollIntoView({ block: "nearest" });
  for (let frames = 0, still = 0; frames < JUMP_FRAMES && still < 3 && jump === jumpCount; frames++) {
    const before = scrollY;
    scrollBy(0, spot.getBoundingClientRect().top - offset);
    still = Math.abs(scrollY - before) < 1 ? still + 1 : 0;
    await nextFrame();
  }
}

function endJump() {
  jumpCount += 1;
}

function focusOn(element) {
  const target = element.matches(".tr-turn") ? element : (summaryOf(element) ?? element);
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

// Shows, focuses and scrolls to the element with this id, and names it in the address.
async function reveal(id) {
  const element = await findElement(id);
  if (!element) return;
  if (!element.closest("[data-pane]")) return focusOn(element);
  await expose(element);
  setAddress(element);
  focusOn(element);
  if (!element.matches("[data-pane]")) await jumpTo(element);
}

async function followAddress() {
  if (await viewerFollows(location.hash)) return;
  if (location.hash) await reveal(location.hash.slice(1));
  else await showPane($("#conversation"));
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (link && !event.defaultPrevented && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    // The browser's own jump would lose a pane's position, and does nothing if the address stays the same.
    event.preventDefault();
    if (link.hash !== location.hash) history.pushState({ followed: true }, "", link.hash);
    followAddress();
    return;
  }
  const row = event.target.closest("#turns .tr-row > details > summary")?.closest(".tr-row");
  if (row && !event.target.closest("[data-view]")) {
    markCurrent(row);
    if (!detailsOf(row).open) setAddress(row);
  }
});
addEventListener("hashchange", followAddress);
for (const kind of ["wheel", "touchmove"]) addEventListener(kind, endJump, { passive: true });
addEventListener("keydown", (event) => {
  if (SCROLLING_KEYS.includes(event.key) && !event.target.matches("input")) endJump();
});
