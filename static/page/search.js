// Search counts and visits every match, in closed rows and packed turns too.
// A row's title and Raw mostly repeat its first view, so its matches are those of the first of the three that has any.

const TYPING_PAUSE_MS = 120;
const WORK_SLICE_MS = 40;
const HIGHLIGHTED_AROUND = 100;
const searchField = $("#search");
const lineWords = new WeakMap();
let search = newSearch("");
let openedBySearch = [];
let visitCount = 0;

// A hit is an item, the part of it that has the matches, and their number.
function newSearch(query) {
  return { query, hits: [], total: 0, position: -1, counting: Boolean(query) };
}

const lineOf = (item) => (hasCard(item) ? summaryOf(item) : item);

async function hitIn(item, query, cardWords) {
  if (!lineWords.has(item)) lineWords.set(item, wordsOfElement(lineOf(item)).words);
  const card = hasCard(item) ? await cardWords(keyOf(item)) : null;
  const parts = { first: card?.first, line: lineWords.get(item), raw: card?.raw };
  for (const [part, words] of Object.entries(parts)) {
    if (words?.includes(query)) return { item, part, count: offsetsOf(query, words).length };
  }
  return null;
}

function reportSearch() {
  const { query, total, position, counting } = search;
  let report = `${(Math.max(position, 0) + 1).toLocaleString()} of ${total.toLocaleString()}${counting ? "+" : ""}`;
  if (!total) report = counting ? "…" : "No matches";
  $("#found").textContent = query ? report : "";
}

// Gives up as soon as another search begins. `onFirst` is called at the first hit.
async function countMatches(mine, onFirst) {
  const [cardWords] = await Promise.all([source.searcher(mine.query), unpackWithin(turns)]);
  let sliceBegan = performance.now();
  for (const item of $$("div[id^=e]", turns)) {
    const hit = await hitIn(item, mine.query, cardWords);
    if (search !== mine) return;
    if (hit) {
      mine.total += hit.count;
      if (mine.hits.push(hit) === 1) onFirst();
    }
    if (performance.now() - sliceBegan > WORK_SLICE_MS) {
      reportSearch();
      await soon();
      sliceBegan = performance.now();
    }
  }
  mine.counting = false;
  reportSearch();
}

// Matches are counted at each keystroke, but the page moves only once the typing stops.
async function startSearch() {
  const mine = newSearch(searchField.value.trim().toLowerCase());
  const typingStopped = new Promise((resume) => setTimeout(resume, TYPING_PAUSE_MS));
  search = mine;
  visitCount += 1;
  highlight([], null);
  reportSearch();
  if (source.remote) await typingStopped;
  if (!mine.query || search !== mine) return;
  await countMatches(mine, async () => {
    await typingStopped;
    if (search === mine && mine.position < 0) visit(0);
  });
}

// After some items have changed, counts again without moving the reader.
function recount(changedItems) {
  for (const item of changedItems) lineWords.delete(item);
  if (!search.query) return;
  search = { ...newSearch(search.query), position: search.position };
  countMatches(search, () => {});
}

function highlight(ranges, current) {
  CSS.highlights?.set("found", new Highlight(...ranges));
  CSS.highlights?.set("current", current ? new Highlight(current) : new Highlight());
}

// The hit that holds the match with this position, and the match's number within it.
function matchAt(position) {
  let number = position;
  for (const hit of search.hits) {
    if (number < hit.count) return { ...hit, number };
    number -= hit.count;
  }
}

// Returns the element that holds a part of an item, having switched the card to it.
function showPart(item, part) {
  if (part === "line") return lineOf(item);
  const card = cardOf(item);
  const options = $$(".tr-switch input", card);
  for (const option of options) option.checked = (option.value === "raw") === (part === "raw");
  return $(part === "raw" ? ".tr-raw" : ".tr-view", card) ?? card;
}

// A match may be behind Expand, or off to the side in a wide table.
function bringOut(range) {
  const holder = range.endContainer.parentElement;
  const block = holder.closest(".tr-rest")?.closest(".tr-text, .tr-code, .tr-lines, .tr-prompt");
  if (block) $(":scope > .tr-more", block).open = true;
  uncover(holder);
  if (holder.closest(".tr-table")) holder.scrollIntoView({ block: "nearest", inline: "nearest" });
}

async function visit(position) {
  if (!search.total) return;
  const mine = ++visitCount;
  search.position = (position + search.total) % search.total;
  reportSearch();
  const { item, part, number } = matchAt(search.position);
  const stillNeeded = (details) => details.contains(item) || details === detailsOf(item);
  for (const details of openedBySearch) details.open &&= stillNeeded(details);
  openedBySearch = openedBySearch.filter(stillNeeded);
  if (turns.matches(".narrowed")) applyFilter();
  const opened = await expose(item);
  openedBySearch.push(...opened);
  if (mine !== visitCount) return;
  const first = Math.max(number - HIGHLIGHTED_AROUND, 0);
  const ranges = rangesIn(showPart(item, part), search.query, first, number + HIGHLIGHTED_AROUND);
  const range = ranges[number - first];
  if (range) bringOut(range);
  highlight(ranges, range);
  setAddress(item);
  await jumpTo(range ?? item, headerHeight() + (innerHeight - headerHeight()) / 3);
}

const nextMatch = () => visit(search.position + 1);
const previousMatch = () => visit(Math.max(search.position, 0) - 1);

$("#next").addEventListener("click", nextMatch);
$("#previous").addEventListener("click", previousMatch);
searchField.addEventListener("input", startSearch);
searchField.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.shiftKey) previousMatch();
  if (event.key === "Enter" && !event.shiftKey) nextMatch();
  if (event.key === "Escape") {
    // The matches stay, and the keys go on from the current one.
    event.preventDefault();
    searchField.blur();
    if (search.total && currentItem()) focusOn(currentItem());
  }
});

function focusSearch() {
  searchField.focus();
  searchField.select();
}

bindKey({ key: "/", does: "Search. Enter goes to the next match, and Shift+Enter back", run: focusSearch });
