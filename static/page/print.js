// Paper cannot be clicked, so it gets every row.

let openedForPrint = [];

addEventListener("beforeprint", () => {
  unpackThoseRead($("#page"));
  openedForPrint = $$(".tr-fold:not([open])", turns);
  for (const fold of openedForPrint) fold.open = true;
});

addEventListener("afterprint", () => {
  for (const fold of openedForPrint) fold.open = false;
});
