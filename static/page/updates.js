// For a served page: puts changed turns in place, and brings cards, the filter and the search up to date.

async function putTurns(html) {
  await unpackWithin(turns);
  const fresh = parse(html);
  const changedIds = $$("div[id^=e]", fresh).map((item) => item.id);
  put(turns, fresh);
  const changed = changedIds.map((id) => document.getElementById(id));
  changed.filter(hasCard).forEach(refill);
  watchTurns();
  applyFilter();
  recount(changed);
}
