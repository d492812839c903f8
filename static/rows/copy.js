// The Copy buttons.

const COPIED_MS = 1500;

// A clipboard takes no picture but a PNG.
async function asPng(image) {
  const bitmap = await createImageBitmap(image);
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  return canvas.convertToBlob();
}

function toClipboard(part) {
  const text = part.matches(".tr-view") ? clipping(part) : blockText(part);
  const image = $(".tr-image", part);
  if (!image || $(".tr-command", part)) return navigator.clipboard.writeText(text);
  const forms = { "image/png": asPng(image) };
  if (text) forms["text/plain"] = new Blob([text], { type: "text/plain" });
  return navigator.clipboard.write([new ClipboardItem(forms)]);
}

async function copy(button) {
  const shownView = () => $$(".tr-view", button.closest(".tr-card")).find((view) => view.offsetParent);
  const part = button.matches(".tr-copy-output") ? button.nextElementSibling : shownView();
  button.dataset.label ??= button.textContent;
  try {
    await toClipboard(part);
    button.textContent = "Copied";
  } catch {
    // There is no clipboard here, as on a page served over plain HTTP, so leave it ready for the keyboard.
    getSelection().selectAllChildren(part);
    button.textContent = "Selected";
  }
  setTimeout(() => { button.textContent = button.dataset.label; }, COPIED_MS);
}

document.addEventListener("click", (event) => {
  const button = event.target.closest?.(".toolrows .tr-copy");
  if (button) copy(button);
});
