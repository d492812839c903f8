// Fragments work without a script. This adds to those that are there, and watches for later ones.

function adopt(element) {
  separateSwitchesIn(element);
  localiseTimesIn(element);
  startClocksIn(element);
}

function watchForFragments() {
  followHostScheme();
  adopt(document);
  new MutationObserver((changes) => {
    const added = changes.flatMap((change) => [...change.addedNodes]);
    added.filter((node) => node.firstElementChild).forEach(adopt);
  }).observe(document.documentElement, { childList: true, subtree: true });
}

globalThis.toolrows = { put };
document.documentElement.setAttribute("data-toolrows-script", "");
if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", watchForFragments);
else watchForFragments();
