// The page: filling cards as they open, links, filters and keys. The scripts of a page are joined into one module.
// `source`, from packs.js or live.js, supplies each card's finished HTML.

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const soon = () => new Promise((resume) => setTimeout(resume));

// This runs while a long page is still being parsed, so that its first rows open at once.
const parsed = new Promise((resume) => (document.readyState === "loading" ? addEventListener("DOMContentLoaded", resume) : resume()));
while (!$("#turns")) await soon();
const turns = $("#turns");
const keyOf = (element) => element.id.slice(1);
const cardOf = (details) => $(":scope > :is(.tr-card, .tr-said)", details);
const FILLED_AT_ONCE = 300;

async function fill(details) {
  if (!details?.hasAttribute("data-card") || cardOf(details)) return;
  const html = await source.card(keyOf(details.parentNode));
  if (!cardOf(details)) details.firstElementChild.insertAdjacentHTML("afterend", html);
}

// When thousands are opened together, only those that come near the screen are built.
let openedInBulk = false;
const nearScreen = new IntersectionObserver((entries) => {
  for (const { isIntersecting, target } of entries) {
    if (isIntersecting && target.open) fill(target).then(() => nearScreen.unobserve(target));
  }
}, { rootMargin: "800px" });

turns.addEventListener("toggle", ({ target }) => {
  if (!target.open || !target.hasAttribute("data-card")) return;
  if (openedInBulk) nearScreen.observe(target);
  else fill(target);
}, true);

// Returns the folds that it had to open.
function uncover(element) {
  const opened = [];
  for (let above = element.parentNode.closest("details"); above; above = above.parentNode.closest("details")) {
    if (!above.open) opened.push(above);
    above.open = true;
  }
  return opened;
}

async function reveal(element) {
  if (element.closest(".filtered") || (turns.matches(".narrowed") && !element.matches(".tr-row"))) setFilter("");
  const opened = uncover(element);
  const details = element.matches(".tr-turn") ? null : $(":scope > details", element);
  if (details && !details.open) opened.push(details);
  if (details) details.open = true;
  await fill(details);
  mark(element);
  return opened;
}

function mark(element) {
  $(".current", turns)?.classList.remove("current");
  element.classList.add("current");
}

// Turns that come into view get their true height only then, so a jump is repeated until it stays put.
async function scrollToTarget(element, offset, spot = element) {
  element.scrollIntoView({ block: "nearest" });
  for (let frames = 0, still = 0; frames < 20 && still < 3; frames++) {
    const before = scrollY;
    scrollBy(0, spot.getBoundingClientRect().top - offset);
    still = Math.abs(scrollY - before) < 1 ? still + 1 : 0;
    await new Promise(requestAnimationFrame);
  }
}

async function follow(hash) {
  await parsed;
  const target = document.getElementById(hash.slice(1));
  if (!target || !turns.contains(target)) return;
  $("#menu").ariaExpanded = false;
  await reveal(target);
  $(":scope > details > summary", target)?.focus({ preventScroll: true });
  scrollToTarget(target, $("header").offsetHeight + 28);
}

function setFilter(selector) {
  $("#filter").value = selector;
  for (const hidden of $$(".filtered", turns)) hidden.classList.remove("filtered");
  turns.classList.toggle("narrowed", Boolean(selector));
  const wanted = new Set();
  for (const row of selector ? $$(selector, turns) : []) {
    if (selector !== ".tr-row" || !row.parentNode.matches(".tr-nest")) uncover(row);
    for (let node = row; node !== turns && !wanted.has(node); node = node.parentNode) wanted.add(node);
  }
  for (const node of selector ? $$(".tr-turn, .tr-fold, .tr-row", turns) : []) node.classList.toggle("filtered", !wanted.has(node));
  $("#nothing").hidden = !selector || wanted.size > 0;
}

async function expandAll() {
  await parsed;
  const button = $("#expand");
  const opening = button.toggleAttribute("data-expanded");
  [button.textContent, button.dataset.other] = [button.dataset.other, button.textContent];
  const all = $$("details:not(.tr-more)", turns);
  openedInBulk = opening && all.length > FILLED_AT_ONCE;
  const pinned = turns.matches(".narrowed") ? ".tr-fold" : ":not(*)";
  for (const details of all) details.open = opening || details.matches(pinned);
}

function move(step, selector = "summary") {
  const wanted = selector === "summary" ? (one) => !one.parentNode.parentNode.closest("details:not([open]), .filtered") && one.offsetParent : () => true;
  const all = $$(selector, turns);
  const here = document.activeElement.closest("#turns *") ?? $(".current", turns);
  const side = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const beyond = (one) => (here ? here.compareDocumentPosition(one) & side : one.getBoundingClientRect().top > 0 || step < 0);
  return (step > 0 ? all : all.reverse()).find((one) => beyond(one) && wanted(one));
}

const focusedRow = () => document.activeElement.closest(".tr-row");
const KEYS = {
  j: () => move(1)?.focus(),
  k: () => move(-1)?.focus(),
  e: expandAll,
  "/": () => $("#search").focus(),
  n: () => {
    const failure = move(1, "[data-failed]") ?? $("[data-failed]", turns);
    if (failure) follow(`#${failure.id}`);
  },
  r: () => {
    const options = focusedRow() ? $$(":scope > details > .tr-card .tr-switch input", focusedRow()) : [];
    (options.find((option) => !option.checked) ?? options[0])?.click();
  },
  f: () => focusedRow() && $(":scope > details > summary .tr-path", focusedRow())?.click(),
};

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input[type=search], select");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || $("#viewer").open || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("#outline a");
  if (link?.hash === location.hash) follow(link.hash);
  // The address always leads to the row that was opened last, ready to be shared.
  const row = event.target.closest("#turns .tr-row > details:not([open]) > summary")?.closest(".tr-row");
  if (row) history.replaceState(null, "", `#${row.id}`);
});
addEventListener("hashchange", () => follow(location.hash));
$("#filter").addEventListener("change", ({ target }) => parsed.then(() => setFilter(target.value)));
$("#expand").addEventListener("click", expandAll);
$("#menu").addEventListener("click", ({ currentTarget: menu }) => { menu.ariaExpanded = menu.ariaExpanded !== "true"; });
$("#theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
});

// Paper cannot be clicked, so it gets every row.
let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = $$(".tr-fold:not([open])", turns);
  for (const fold of openedForPrint) fold.open = true;
});
addEventListener("afterprint", () => { for (const fold of openedForPrint) fold.open = false; });

const reading = new IntersectionObserver((entries) => {
  const turn = entries.findLast((entry) => entry.isIntersecting)?.target;
  if (!turn) return;
  $("#contents [aria-current]")?.removeAttribute("aria-current");
  $(`#contents [href="#${turn.id}"]`)?.setAttribute("aria-current", "true");
}, { rootMargin: "-15% 0px -84%" });

async function start() {
  await parsed;
  for (const turn of $$(":scope > .tr-turn", turns)) reading.observe(turn);
  for (const details of $$("[data-card][open]", turns)) fill(details);
  follow(location.hash);
}
