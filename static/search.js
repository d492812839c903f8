// Search: over what the page shows, and, through `source`, over cards that have not been built.

const TYPING_PAUSE_MS = 120;
const finder = { input: $("#search"), hits: [], index: -1, run: 0, opened: [], timer: 0, busy: false };

function ownText(item) {
  return item.matches(".tr-row") || $(":scope > details", item) ? $("summary", item).textContent : item.textContent;
}

function report() {
  const { hits, index, busy, input } = finder;
  const position = hits.length ? `${index + 1} of ${hits.length}${busy ? "+" : ""}` : busy ? "…" : "No matches";
  $("#found").textContent = input.value.trim() ? position : "";
}

async function search() {
  const run = ++finder.run;
  const query = finder.input.value.trim().toLowerCase();
  Object.assign(finder, { hits: [], index: -1, busy: Boolean(query) });
  CSS.highlights?.delete("found");
  report();
  if (!query) return;
  await parsed;
  const inCards = source.search(query);
  let pause = performance.now();
  for (const item of $$("div[id^=e]", turns)) {
    const shown = (item.searchText ??= ownText(item).toLowerCase()).includes(query);
    let inCard = shown || inCards(keyOf(item));
    if (inCard instanceof Promise) inCard = await inCard;
    if (run !== finder.run) return;
    if (inCard && finder.hits.push(item) === 1) {
      // Matches are counted at each keystroke, but the page moves only once the typing stops.
      finder.index = 0;
      finder.timer = setTimeout(visit, TYPING_PAUSE_MS, 0);
    }
    if (performance.now() - pause > 40) {
      report();
      await soon();
      pause = performance.now();
    }
  }
  if (run !== finder.run) return;
  finder.busy = false;
  report();
}

// A match may run across the spans that colour a line.
function rangesIn(element, query) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  let text = "";
  while (walker.nextNode()) {
    nodes.push([text.length, walker.currentNode]);
    text += walker.currentNode.data.toLowerCase();
  }
  const place = (offset, end) => {
    const [start, node] = nodes.findLast(([first]) => first < offset + !end);
    return [node, Math.min(offset - start, node.length)];
  };
  const ranges = [];
  for (let at = text.indexOf(query); at >= 0 && ranges.length < 200; at = text.indexOf(query, at + query.length)) {
    const range = new Range();
    range.setStart(...place(at, false));
    range.setEnd(...place(at + query.length, true));
    ranges.push(range);
  }
  return ranges;
}

async function visit(index) {
  if (!finder.hits.length) return;
  clearTimeout(finder.timer);
  finder.index = (index + finder.hits.length) % finder.hits.length;
  const item = finder.hits[finder.index];
  for (const details of finder.opened) details.open = false;
  finder.opened = await reveal(item);
  const ranges = rangesIn(item, finder.input.value.trim().toLowerCase());
  const holder = ranges[0]?.startContainer.parentElement ?? item;
  const raw = holder.closest(".tr-raw") && $("[value=raw]", holder.closest(".tr-card"));
  if (raw) raw.checked = true;
  const more = holder.closest(".tr-rest") && $(".tr-more", holder.closest(".tr-text, .tr-code, .tr-lines"));
  if (more) more.open = true;
  CSS.highlights?.set("found", new Highlight(...ranges));
  scrollToTarget(item, innerHeight / 3, ranges[0] ?? item);
  report();
}

finder.input.addEventListener("input", () => {
  clearTimeout(finder.timer);
  finder.run++;
  finder.timer = setTimeout(search, source.remote ? TYPING_PAUSE_MS : 0);
});
finder.input.addEventListener("keydown", (event) => {
  if (event.key === "Enter") visit(finder.index + (event.shiftKey ? -1 : 1));
  if (event.key === "Escape") finder.input.blur();
});
