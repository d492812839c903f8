// The file viewer: copies of the rows that read or changed one file, in order, each opened on that file alone.

const viewer = $("#viewer");

async function view(path) {
  await parsed;
  const rows = $$("[data-files]", turns).filter((row) => row.dataset.files.split("\n").includes(path));
  const steps = $("#viewer-steps");
  $("#viewer-path").textContent = path;
  steps.replaceChildren();
  viewer.showModal();
  for (const row of rows) {
    const html = await source.card(keyOf(row));
    if (!viewer.open || $("#viewer-path").textContent !== path) return;
    const step = row.cloneNode(false);
    const details = step.appendChild(document.createElement("details"));
    for (const name of ["id", "data-call-id"]) step.removeAttribute(name);
    step.classList.remove("current", "filtered");
    details.append($("summary", row).cloneNode(true));
    details.insertAdjacentHTML("beforeend", html);
    details.open = true;
    for (const panel of $$(".tr-diff", step)) if (panel.dataset.file !== path) panel.remove();
    for (const option of $$("[name]", step)) option.name += "-viewer";
    for (const link of $$("[data-view]", step)) link.removeAttribute("data-view");
    steps.append(step);
  }
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-view]");
  if (link) {
    event.preventDefault();
    view(link.dataset.view || link.closest(".tr-row").dataset.files);
  } else if (event.target === viewer || event.target.id === "viewer-close") {
    viewer.close();
  }
});
