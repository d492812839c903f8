// For a served page: puts changes in place, and brings cards, the filter and the search up to date with them.

const RECOUNT_PAUSE_MS = 300;
const END_SLACK = 40;
const BEYOND_ANY_END = 1e8;
let jumpToEnd = null; // the number of that jump, while it is under way
let hasAllTurns = !$("#page").hasAttribute("data-partial");
let awaitedAddress = hasAllTurns ? "" : location.hash; // it may lead into a turn that is still to come
let linkedQuery = new URLSearchParams(location.search).get("q");
let uncounted = [];

function putTurns(html) {
  const fresh = parse(html);
  const changedIds = $$("div[id^=e]", fresh).map((item) => item.id);
  putFollowing(turns, fresh);
  const changed = changedIds.map((id) => document.getElementById(id));
  changed.filter(hasCard).forEach(refill);
  watchTurns();
  applyFilter();
  recountSoon(changed);
  if (document.getElementById(awaitedAddress.slice(1))) followAwaitedAddress();
}

// A reader who can see the end of the conversation goes on seeing it.
async function putFollowing(container, fresh) {
  const isAtEnd = innerHeight + scrollY >= document.documentElement.scrollHeight - END_SLACK;
  put(container, fresh);
  if (!(isAtEnd || jumpToEnd === jumpCount) || !hasAllTurns || !turns.offsetParent || isReadingACard()) return;
  const jump = jumpTo(turns, -BEYOND_ANY_END);
  const mine = (jumpToEnd = jumpCount);
  await jump;
  if (jumpToEnd === mine) jumpToEnd = null;
}

// A card that starts open, such as a plan's, does not count.
function isReadingACard() {
  const item = currentItem() ?? document.activeElement.closest("#turns div[id^=e]");
  return Boolean(item && detailsOf(item)?.open && isOnScreen(detailsOf(item)));
}

function putSurroundings(html) {
  putFollowing($("#page"), html);
  $("#page").removeAttribute("data-partial");
  document.title = $("#heading h1").textContent;
  document.dispatchEvent(new Event("surroundings"));
  if (document.getElementById(awaitedAddress.slice(1))) followAwaitedAddress();
}

// The page now has every turn, and there are this many.
function settleTurns(count) {
  const gone = $$(":scope > .tr-turn", turns).slice(count);
  for (const turn of gone) turn.remove();
  if (gone.length) recountSoon([]);
  hasAllTurns = true;
  if (awaitedAddress.startsWith(VIEWER_ADDRESS)) followAwaitedAddress();
  if (linkedQuery) showLinkedMatch(linkedQuery);
  linkedQuery = null;
}

function followAwaitedAddress() {
  if (awaitedAddress === location.hash) followAddress();
  awaitedAddress = "";
}

// A link from the search of all sessions has the query, and may name the item.
async function showLinkedMatch(query) {
  const item = document.getElementById(location.hash.slice(1));
  const mine = newSearch(query.trim().toLowerCase());
  searchField.value = query;
  search = mine;
  await countMatches(mine, () => {});
  if (search !== mine) return;
  const index = mine.hits.findIndex((hit) => hit.item === item);
  if (index < 0 && item) return;
  await visit(mine.hits.slice(0, Math.max(index, 0)).reduce((before, hit) => before + hit.count, 0));
}

// A count that began again at every update would never finish.
function recountSoon(changed) {
  for (const item of changed) searchedCards.delete(keyOf(item));
  uncounted.push(changed);
  if (uncounted.length === 1) setTimeout(recountWhenFree, RECOUNT_PAUSE_MS);
}

function recountWhenFree() {
  if (search.counting) return setTimeout(recountWhenFree, RECOUNT_PAUSE_MS);
  recount(uncounted.flat());
  uncounted = [];
}
