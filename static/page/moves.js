// Moving through the conversation by keyboard.

// Where the reader is: the focus or the current item, unless they have scrolled away from it.
function readersPlace() {
  const candidates = [document.activeElement.closest("#turns *"), currentItem()];
  return candidates.find((element) => element && !covers(element).length && isOnScreen(element));
}

// Of some elements in document order, the next in a direction: from the reader's place, or else from the screen's edge.
function nextFrom(elements, direction) {
  const place = readersPlace();
  const side = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const ordered = direction > 0 ? elements : elements.toReversed();
  if (place) return ordered.find((element) => place.compareDocumentPosition(element) & side);
  const isPastEdge = (element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return direction > 0 ? bottom > headerHeight() : top < innerHeight;
  };
  // Measuring a row lays out its turn, so each turn is asked first.
  return ordered.find((element) => isPastEdge(element.closest(".tr-turn")) && isPastEdge(covers(element).at(-1) ?? element));
}

async function step(direction) {
  await unpackWithin(turns);
  const lines = $$("summary", turns).filter((summary) => !covers(summary).length && !isFilteredOut(summary));
  const line = nextFrom(lines, direction);
  if (!line) return;
  endJump();
  line.focus({ preventScroll: true });
  line.scrollIntoView({ block: "nearest" });
}

async function nextFailure() {
  await unpackWithin(turns);
  const failures = $$("[data-failed]", turns);
  const failure = nextFrom(failures, 1) ?? failures[0];
  if (failure) await reveal(failure.id);
}

const readersRow = () => readersPlace()?.closest(".tr-row");

async function switchView() {
  const row = readersRow();
  if (!row) return;
  await expose(row);
  const options = $$(".tr-switch input", cardOf(row));
  // The focus would be lost with the view that holds it.
  if (!row.contains(document.activeElement) || document.activeElement.closest(".tr-view")) focusOn(row);
  const option = options.find((one) => !one.checked) ?? options[0];
  if (option) option.checked = !option.checked;
}

bindKey({ key: "j", does: "Next row", run: () => step(1), pane: "conversation" });
bindKey({ key: "k", does: "Previous row", run: () => step(-1), pane: "conversation" });
bindKey({ key: "Enter", does: "Open or close it", pane: "conversation" });
bindKey({ key: "r", does: "Switch to Raw, and back", run: switchView, pane: "conversation" });
bindKey({ key: "n", does: "Next failure", run: nextFailure, pane: "conversation" });
