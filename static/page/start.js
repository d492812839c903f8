// Shows what the address asks for. The rest of the conversation is unpacked while the reader is reading.

bindKey({ key: "?", does: "This list", run: listKeys });

function fillOpenCards() {
  for (const details of $$("[data-card][open]", turns)) fill(details.parentNode);
}

async function start() {
  turns.addEventListener("unpacked", fillOpenCards);
  if (!$(".tr-turn", turns)) await unpack(packsIn(turns).slice(0, 1));
  fillOpenCards();
  watchTurns();
  followAddress();
  await nextFrame();
  await idle();
  await unpackWhenIdle([...packsIn($("#outline")), ...packsIn(turns)]);
  await source.prepareSearch?.();
}

start();
