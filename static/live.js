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

  // The server says which cards hold the query, and the page counts the matches in those.
  async searcher(query) {
    const keys = new Set(await (await ask("search", { q: query })).json());
    return async (key) => (keys.has(key) ? wordsOfCard(await source.card(key)) : null);
  },
};

async function update(html) {
  const atEnd = innerHeight + scrollY >= document.documentElement.scrollHeight - 40 && scrollY > 0;
  await putTurns(html);
  if (atEnd && !$("[data-card][open]", turns.lastElementChild)) scrollTo(0, document.documentElement.scrollHeight);
}

const say = (text) => { $("#connection").textContent = text; };
const events = new EventSource(url("events", { after: position }));
events.addEventListener("open", () => say("Live"));
events.addEventListener("turns", (event) => update(event.data));
events.addEventListener("overview", (event) => put($("#page"), event.data));
events.addEventListener("reload", () => location.reload());
events.addEventListener("error", (event) => {
  if (event.data) events.close();
  say(event.data ?? (events.readyState === EventSource.CLOSED ? "Disconnected" : "Reconnecting…"));
});
