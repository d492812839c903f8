// Light or dark, as last chosen. This runs before the page is parsed, so that the other theme never flashes.

// A browser may refuse storage to a file, or to a page in a frame. The choice then lasts for this visit.
function recall(name) {
  try {
    return localStorage.getItem(`toolrows-${name}`);
  } catch {
    return null;
  }
}

function remember(name, value) {
  try {
    localStorage.setItem(`toolrows-${name}`, value);
  } catch {
    // see `recall`
  }
}

function currentTheme() {
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  return document.documentElement.dataset.theme ?? preferred;
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  remember("theme", theme);
}

if (recall("theme")) document.documentElement.dataset.theme = recall("theme");
document.addEventListener("click", (event) => {
  if (event.target.closest("#theme")) setTheme(currentTheme() === "dark" ? "light" : "dark");
});
