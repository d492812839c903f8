// Adds to fragments, which work without it: copy buttons, path links, local times and running clocks.
// Everything is delegated or observed, so fragments that arrive later need no set-up.
(() => {
  const root = document.documentElement;
  if (root.hasAttribute("data-toolrows-script")) return;
  root.setAttribute("data-toolrows-script", "");

  const SIGNS = { INS: "+", DEL: "-", DIV: " ", SMALL: "\\" };
  const PIECES = ".tr-text pre, .tr-code li, .tr-lines code, .tr-prose, .tr-records li, .tr-checklist li, dt, dd";

  // Hidden parts of a preview count too, so this reads the markup rather than the screen.
  function textOf(view) {
    const pieces = [...view.querySelectorAll(PIECES)].filter((piece) => !piece.parentNode.closest(PIECES));
    return pieces.map((piece) => {
      const sign = piece.matches(".tr-lines code") ? SIGNS[piece.parentNode.tagName] : "";
      return sign + piece.textContent + (piece.tagName === "DT" ? ": " : "\n");
    }).join("");
  }

  async function copy(button) {
    const view = [...button.closest(".tr-card").querySelectorAll(".tr-view")].find((one) => one.offsetParent);
    try {
      await navigator.clipboard.writeText(textOf(view));
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(view); // no clipboard here, so leave it ready for the keyboard
    }
    setTimeout(() => { button.textContent = "Copy"; }, 1500);
  }

  document.addEventListener("click", (event) => {
    const target = event.target.closest?.(".toolrows .tr-copy, .toolrows [data-href]");
    if (!target) return;
    if (!target.dataset.href) return void copy(target);
    event.preventDefault();
    // The card's own link, where it is there, so that a host's handlers see an ordinary click.
    const link = target.closest("details").querySelector(":scope > .tr-card a.tr-path");
    if (link) link.click();
    else location.assign(target.dataset.href);
  });

  let format;
  let clock;
  function tick() {
    const running = document.querySelectorAll(".toolrows [data-since]");
    for (const time of running) {
      const seconds = Math.max(0, Math.round((Date.now() - time.dataset.since) / 1000));
      const text = seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
      if (time.textContent !== text) time.textContent = text;
      time.closest("details").style.setProperty("--_waited", `" for ${text}"`);
    }
    clock = running.length ? setTimeout(tick, 1000) : 0;
  }

  function adopt(node) {
    for (const time of node.querySelectorAll(".toolrows time[datetime]")) {
      format ??= new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
      const moment = new Date(time.dateTime);
      if (!Number.isNaN(moment.getTime())) time.textContent = format.format(moment);
      time.title = time.dateTime;
    }
    if (!clock && node.querySelector("[data-since]")) tick();
  }

  function begin() {
    adopt(document);
    new MutationObserver((changes) => {
      for (const change of changes) for (const node of change.addedNodes) if (node.querySelector) adopt(node);
    }).observe(root, { childList: true, subtree: true });
  }
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", begin);
  else begin();
})();
