// The Copy buttons. Text is read from the markup, so the hidden part of a preview counts too.

import { $, $$, targetOf } from "./dom.js";

const COPIED_MS = 1500;
const WARNED_MS = 4000;
/** @type {Record<string, string>} */
const DIFF_SIGNS = { INS: "+", DEL: "-", DIV: " ", SMALL: "\\" };

/** @param {string} text */
const indented = (text) => text.replace(/^(?=.)/gm, "  ");

/** @param {Iterable<Element>} elements */
const textsOf = (elements) => [...elements].map((element) => element.textContent);

/** @param {Element} block */
const linesOf = (block) => (block.matches(".tr-code") ? textsOf($$("li", block)) : $("pre", block).textContent.split("\n"));

// What a view is about, if it has one subject: a command, a file, a patch, or the new text of an edit that makes no patch.
// Otherwise all of it.
/** @param {Element} view */
function clipping(view) {
  const command = $(".tr-command pre", view);
  if (command) return command.textContent;
  const diffs = $$(":scope > .tr-diff", view);
  if (diffs.length === 1 && diffs[0].dataset.change === "written") return writtenText(diffs[0]);
  const newTexts = diffs.map((diff) => diff.dataset.newText);
  if (diffs.length && !newTexts.includes(undefined)) return newTexts.join("\n\n");
  if (diffs.length) return diffs.map(patchOf).join("");
  const code = $(":scope > .tr-code", view);
  if (code) return endLines(linesOf(code));
  return blocksText(view);
}

/** @param {string[]} lines */
function endLines(lines) {
  return lines.map((line) => `${line}\n`).join("");
}

/** @param {HTMLElement} diff */
function writtenText(diff) {
  const text = endLines(textsOf($$(":not(small) > code", diff)));
  return "unended" in diff.dataset ? text.slice(0, -1) : text;
}

// As git writes a name in a patch.
/** @param {string} name */
const quoted = (name) => (/["\\]/.test(name) ? JSON.stringify(name) : name);

/** @param {string} sign @param {string} name */
const nameLine = (sign, name) => `${sign} ${quoted(name)}${name.includes(" ") ? "\t" : ""}`;

/** @param {HTMLElement} diff */
function patchOf(diff) {
  const { file, from = file, change, starts = "" } = diff.dataset;
  const [before, after] = [`a/${from.replace(/^\//, "")}`, `b/${file.replace(/^\//, "")}`];
  const isNew = change === "added" || change === "written";
  const lines = [`diff --git ${quoted(before)} ${quoted(after)}`];
  if (isNew) lines.push("new file mode 100644");
  if (change === "deleted") lines.push("deleted file mode 100644");
  if (from !== file) lines.push(`rename from ${quoted(before.slice(2))}`, `rename to ${quoted(after.slice(2))}`);
  const hunks = hunksOf(diff);
  if (hunks.length) {
    lines.push(nameLine("---", isNew ? "/dev/null" : before), nameLine("+++", change === "deleted" ? "/dev/null" : after));
    if ("unended" in diff.dataset) hunks.at(-1).push("\\ No newline at end of file");
  }
  const positions = starts.split(" ");
  return endLines([...lines, ...hunks.flatMap((hunk, index) => [hunkHeader(hunk, positions[index]), ...hunk])]);
}

/** @param {HTMLElement} diff */
function hunksOf(diff) {
  // A file that was written whole is shown without signs, since what it replaced is not known.
  const signs = diff.dataset.change === "written" ? { ...DIFF_SIGNS, DIV: "+" } : DIFF_SIGNS;
  /** @type {string[][]} */
  const hunks = [[]];
  for (const part of $$(".tr-lines :is(code, hr)", diff)) {
    if (part.matches("hr")) hunks.push([]);
    else hunks.at(-1).push(signs[part.parentElement.tagName] + part.textContent);
  }
  return hunks.filter((hunk) => hunk.length);
}

// A hunk whose place is not recorded is put at the top, from where `patch` searches for it.
/** @param {string[]} lines */
function hunkHeader(lines, position = "") {
  const [oldStart, newStart] = position.split(",");
  /** @type {(start: string, sign: string) => string} */
  const range = (start, sign) => {
    const size = lines.filter((line) => line[0] === " " || line[0] === sign).length;
    return `${sign}${start || Math.min(size, 1)},${size}`;
  };
  return `@@ ${range(oldStart, "-")} ${range(newStart, "+")} @@`;
}

/** @param {Element} parent @returns {string} */
function blocksText(parent) {
  const blocks = $$(":scope > :not(.tr-bar, .tr-image)", parent);
  const texts = blocks.map((block) => (block.matches(".tr-heading") ? "\n" : "") + blockText(block));
  return texts.join("\n").replace(/^\n/, "");
}

/** @param {Element} block @returns {string} */
function blockText(block) {
  if (block.matches(".tr-text, .tr-code")) return linesOf(block).join("\n");
  if (block.matches(".tr-fields")) return $$(":scope > dt", block).map(fieldText).join("\n");
  if (block.matches(".tr-records")) return [...block.children].map(recordText).join("\n");
  if (block.matches(".tr-checklist")) return [...block.children].map(stepText).join("\n");
  if (block.matches(".tr-terminal")) return textsOf($$("pre", block)).join("\n");
  // biome-ignore lint/performance/useDomNodeTextContent: only `innerText` has the breaks between paragraphs
  if (block.matches(".tr-prose")) return /** @type {HTMLElement} */ (block).innerText.trim();
  if (block.matches(".tr-others")) return blockText(block.lastElementChild);
  if (block.matches(".tr-extras")) return textsOf(block.children).join(", ");
  return block.textContent;
}

/** @param {Element} label @returns {string} */
function fieldText(label) {
  const value = label.nextElementSibling;
  const name = label.textContent && `${label.textContent}:`;
  if ($(":scope > :is(div, dl, ul)", value)) return name ? `${name}\n${indented(blocksText(value))}` : blocksText(value);
  const chips = textsOf($$(".tr-chip", value));
  return `${name} ${chips.length ? chips.join(", ") : value.textContent}`.trim();
}

/** @param {Element} record @returns {string} */
function recordText(record) {
  const [marker, body] = record.children;
  const badge = $(":scope > .tr-badge", body);
  const title = $(".tr-subject", body).textContent + (badge ? ` (${badge.textContent})` : "");
  const details = $$(":scope > :not(span)", body).map((part) => indented(blockText(part)));
  return [marker.textContent ? `${marker.textContent}. ${title}` : title, ...details].join("\n");
}

/** @param {Element} step */
function stepText(step) {
  const state = step.firstElementChild.getAttribute("aria-label");
  if (step.matches(".tr-step-good")) return `- [x] ${step.textContent}`;
  if (step.matches(".tr-step-plain")) return `- [ ] ${step.textContent}`;
  return `- [ ] ${step.textContent} (${state.toLowerCase()})`;
}

// A clipboard takes no picture but a PNG.
/** @param {HTMLImageElement} image */
async function asPng(image) {
  const bitmap = await createImageBitmap(image);
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  return canvas.convertToBlob();
}

/** @param {Element} part */
function toClipboard(part) {
  const text = part.matches(".tr-view") ? clipping(part) : blockText(part);
  /** @type {HTMLImageElement} */
  const image = $(".tr-image", part);
  if (!image || $(".tr-command", part)) return navigator.clipboard.writeText(text);
  /** @type {Record<string, Blob | Promise<Blob>>} */
  const forms = { "image/png": asPng(image) };
  if (text) forms["text/plain"] = new Blob([text], { type: "text/plain" });
  return navigator.clipboard.write([new ClipboardItem(forms)]);
}

/** @param {HTMLElement} button */
async function copy(button) {
  const shownView = () => $$(".tr-view", button.closest(".tr-card")).find((view) => view.offsetParent);
  const part = button.matches(".tr-copy-output") ? button.nextElementSibling : shownView();
  button.dataset.label ??= button.textContent;
  let isMasked = false;
  try {
    await toClipboard(part);
    isMasked = Boolean($(":scope > .tr-diff[data-masked]", part));
    button.textContent = isMasked ? "Copied, but masked: it will not apply" : "Copied";
  } catch {
    // There is no clipboard here, as on a page served over plain HTTP, so leave it ready for the keyboard.
    getSelection().selectAllChildren(part);
    button.textContent = "Selected";
  }
  setTimeout(() => { button.textContent = button.dataset.label; }, isMasked ? WARNED_MS : COPIED_MS);
}

document.addEventListener("click", (event) => {
  const button = targetOf(event).closest?.(".toolrows .tr-copy");
  if (button) copy(button);
});
