// Some hosts turn dark without declaring a `color-scheme`, as Bulma does. Their light text gives them away.

/** @param {string} colour */
function isLight(colour) {
  const context = new OffscreenCanvas(1, 1).getContext("2d"); // which reads a colour in any notation
  context.fillStyle = colour;
  context.fillRect(0, 0, 1, 1);
  const [red, green, blue] = context.getImageData(0, 0, 1, 1).data;
  return red + green + blue > 3 * 150;
}

function noteHostScheme() {
  const { color, colorScheme } = getComputedStyle(document.body);
  document.documentElement.toggleAttribute("data-toolrows-dark", colorScheme === "normal" && isLight(color));
}

export function followHostScheme() {
  const observer = new MutationObserver(noteHostScheme);
  for (const element of [document.documentElement, document.body]) {
    observer.observe(element, { attributeFilter: ["class", "style", "data-theme"] });
  }
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", noteHostScheme);
  addEventListener("load", noteHostScheme);
  noteHostScheme();
}
