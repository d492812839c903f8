// For the type checker only.

declare var toolrows: { put: typeof import("./rows/put.js").put };

interface Element {
  // Like `$`, it finds an HTML element, of whichever kind the caller declares.
  closest<T extends Element = HTMLElement>(selector: string): T;
  closest(selector: "dialog"): HTMLDialogElement;
}
