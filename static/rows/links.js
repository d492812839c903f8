// A row's path is not a real link, since a link inside a summary confuses screen readers. This follows it.

import { $, targetOf } from "./dom.js";

document.addEventListener("click", (event) => {
  const path = targetOf(event).closest?.(".toolrows [data-href]");
  if (!path) return;
  event.preventDefault();
  // The card's own link, where it is there, so that a host's handlers see an ordinary click.
  const link = $(":scope > .tr-card a.tr-path", path.closest("details"));
  if (link) link.click();
  else location.assign(path.dataset.href);
});
