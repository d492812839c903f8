// Shows what the address asks for. The rest of the conversation is unpacked while the reader is reading.

bindKey({ key: "?", does: "This list", run: listKeys });

async function start() {
  if (!$(".tr-turn", turns)) await unpack(packsIn(turns).slice(0, 1));
  for (const details of $$("[data-card][open]", turns)) fill(details.parentNode);
  watchTurns();
  followAddress();
  await nextFrame();
  await idle();
  await unpackWhenIdle([...packsIn($("#outline")), ...packsIn(turns)]);
  await source.prepareSearch?.();
}

start();
