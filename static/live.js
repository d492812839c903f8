// A served page's source of cards, and its updates. The server sends finished HTML for what changed, and a
// placeholder for each node that did not; this only puts them in place.

const { session: address, token, position } = $("#page").dataset;
const url = (path, more = {}) => `${address}/${path}?${new URLSearchParams({ token, ...more })}`;

async function ask(path, more) {
  const response = await fetch(url(path, more));
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response;
}

const source = {
  remote: true,
  card: async (key) => (await ask(`cards/${key}`)).text(),
  search(query) {
    let keys;
    const answer = ask("search", { q: query }).then(async (response) => { keys = new Set(await response.json()); });
    return (key) => (keys ? keys.has(key) : answer.then(() => keys.has(key)));
  },
};

function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return [...template.content.children];
}

async function refill(details) {
  const html = await source.card(keyOf(details.parentNode));
  const [old, [fresh]] = [cardOf(details), parse(html)];
  if (!old) return void fill(details);
  $$(".tr-more", old).forEach((more, index) => $$(".tr-more", fresh)[index]?.toggleAttribute("open", more.open));
  if (!$(".tr-tools", old)) return void old.replaceWith(fresh);
  // The switch stays where it is, and with it the chosen view and the focus.
  for (const view of $$(":scope > .tr-view", old)) view.remove();
  old.append(...$$(":scope > .tr-view", fresh));
}

// Makes `old` like `fresh`, keeping each element that has a counterpart.
function morph(old, fresh, known) {
  if (fresh.hasAttribute("data-keep")) return old;
  old.searchText = undefined;
  if (!fresh.matches(".tr-turn, .tr-fold, .tr-folded, .tr-nest, .tr-row, details, div:has(> [data-card])")) {
    old.replaceChildren(...fresh.childNodes);
    if (fresh.title) old.title = fresh.title;
    return old;
  }
  for (const name of ["data-kind", "data-failed", "data-server", "data-files"]) {
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  const wanted = [...fresh.children].map((child) => {
    const twin = child.id ? known.get(child.id) : [...old.children].find((one) => one.tagName === child.tagName && one.className === child.className);
    return morph(twin ?? child.cloneNode(false), child, known);
  });
  const card = old.matches("[data-card]") && cardOf(old);
  if (card) wanted.splice(1, 0, card);
  const staying = new Set(wanted);
  for (const child of [...old.children]) if (!staying.has(child)) child.remove();
  let next = old.firstElementChild;
  for (const child of wanted) {
    if (child === next) next = next.nextElementSibling;
    else old.insertBefore(child, next);
  }
  if (old.matches("[data-card][open]")) queueMicrotask(() => refill(old));
  else if (card) card.remove();
  return old;
}

function update(html) {
  const atEnd = innerHeight + scrollY >= document.documentElement.scrollHeight - 40 && scrollY > 0;
  const focused = document.activeElement;
  for (const fresh of parse(html)) {
    const old = document.getElementById(fresh.id) ?? turns.appendChild(fresh.cloneNode(false));
    const inUse = $$("[data-card][open], summary:focus", old).filter((one) => !one.parentNode.parentNode.closest("details:not([open])"));
    const anchor = inUse.find((one) => one.getBoundingClientRect().bottom > 0 && one.getBoundingClientRect().top < innerHeight);
    const top = anchor?.getBoundingClientRect().top;
    morph(old, fresh, new Map($$("[id]", old).map((one) => [one.id, one])));
    // What the reader has open stays in sight when the rows around it fold.
    for (const one of inUse) if (one.isConnected) uncover(one.matches("summary") ? one.parentNode : one);
    if (anchor?.isConnected) scrollBy(0, anchor.getBoundingClientRect().top - top);
    reading.observe(old);
  }
  if (focused.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
  if ($("#filter").value) setFilter($("#filter").value);
  if (atEnd && !$("[data-card][open]", turns.lastElementChild)) scrollTo(0, document.documentElement.scrollHeight);
}

function surround(html) {
  for (const fresh of parse(html)) {
    const old = document.getElementById(fresh.id);
    const offsets = $$("ul", old).map((list) => list.scrollTop);
    const link = old.contains(document.activeElement) && document.activeElement.hash;
    old.replaceWith(fresh);
    $$("ul", fresh).forEach((list, index) => { list.scrollTop = offsets[index] ?? 0; });
    if (link) $(`[href="${link}"]`, fresh)?.focus({ preventScroll: true });
  }
}

await start();
const say = (text) => { $("#connection").textContent = text; };
const events = new EventSource(url("events", { after: position }));
events.addEventListener("open", () => say("Live"));
events.addEventListener("turns", (event) => update(event.data));
events.addEventListener("overview", (event) => surround(event.data));
events.addEventListener("reload", () => location.reload());
events.addEventListener("error", (event) => {
  if (event.data) events.close();
  say(event.data ?? (events.readyState === EventSource.CLOSED ? "Disconnected" : "Reconnecting…"));
});
