// Puts each card in its row when the row opens. `source`, from stored.js or live.js, supplies the finished HTML.
// An item is the element of a row or a message, and its id is "e" and its key.

const turns = $("#turns");
const keyOf = (item) => item.id.slice(1);
const detailsOf = (item) => $(":scope > details", item);
const summaryOf = (item) => $(":scope > details > summary", item);
const cardOf = (item) => $(":scope > details > :is(.tr-card, .tr-said)", item);
const hasCard = (item) => Boolean(detailsOf(item)?.hasAttribute("data-card"));

async function fetchCard(item) {
  const card = parse(await source.card(keyOf(item)).catch(source.standIn)).firstElementChild;
  for (const repeat of $$("[data-repeat]", card)) writeOut(repeat, $(".tr-view", card));
  return card;
}

// Where Raw repeats lines of the first view, it only points at them. See repeats.py.
function writeOut(repeat, firstView) {
  const original = $$(":scope > :is(.tr-code, .tr-text:not(.tr-failure)), .tr-terminal > .tr-text", firstView).at(-1);
  const [start, end] = repeat.dataset.repeat.split(" ").map(Number);
  const { number, width, mark } = repeat.dataset;
  const margin = (index) => (number ? String(Number(number) + start + index).padStart(width) + mark : "");
  repeat.replaceWith(linesOf(original).slice(start, end).map((line, index) => margin(index) + line).join("\n"));
}

async function fill(item) {
  if (!hasCard(item) || cardOf(item)) return;
  const card = await fetchCard(item);
  if (!cardOf(item)) summaryOf(item).after(card);
}

// For an item that has changed.
async function refill(item) {
  if (!detailsOf(item).open) return cardOf(item)?.remove();
  const card = await fetchCard(item);
  if (!cardOf(item)) return summaryOf(item).after(card);
  adopt(morph(cardOf(item), card, new Map()));
}

// When thousands are opened together, only those that come near the screen are built.
const FILLED_AT_ONCE = 300;
const waitingForScreen = new WeakSet();
const nearScreen = new IntersectionObserver((entries) => {
  for (const { isIntersecting, target } of entries) {
    if (!isIntersecting) continue;
    nearScreen.unobserve(target);
    waitingForScreen.delete(target);
    if (target.open) fill(target.parentNode);
  }
}, { rootMargin: "800px" });

function openAll(all) {
  for (const details of all) {
    if (all.length > FILLED_AT_ONCE && details.hasAttribute("data-card")) {
      waitingForScreen.add(details);
      nearScreen.observe(details);
    }
    details.open = true;
  }
}

turns.addEventListener("toggle", ({ target }) => {
  if (target.open && target.hasAttribute("data-card") && !waitingForScreen.has(target)) fill(target.parentNode);
}, true);
