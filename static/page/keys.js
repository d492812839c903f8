// The keyboard: a table of keys, and the list of them that `?` shows.

const boundKeys = [];

// A key that names a `pane`, by its id, works only while that pane is shown.
function bindKey({ key, does, run, pane }) {
  boundKeys.push({ key, does, run, pane });
}

function activeKeys() {
  return boundKeys.filter(({ pane }) => !pane || pane === shownPane().id);
}

function listKeys() {
  const entries = activeKeys().map(({ key, does }) => {
    const entry = $("#keys template").content.cloneNode(true);
    $("kbd", entry).textContent = key;
    $("dd", entry).textContent = does;
    return entry;
  });
  $("#keys dl").replaceChildren(...entries);
  $("#keys").showModal();
}

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input[type=search], input[type=text], textarea");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || $("dialog[open]")) return;
  const binding = activeKeys().find(({ key, run }) => run && key === event.key);
  if (!binding) return;
  event.preventDefault();
  binding.run();
});

$("#help").addEventListener("click", listKeys);
document.addEventListener("click", ({ target }) => {
  // A click on the backdrop has the dialog itself as its target.
  if (target.matches("dialog, dialog .close")) target.closest("dialog").close();
});
