// The gallery's switches.

if (document.readyState === "loading") await new Promise((resume) => addEventListener("DOMContentLoaded", resume));
const page = document.querySelector("#page");
const switches = {
  story(name) { if (name) location.hash = name; },
  scheme(value) { document.documentElement.dataset.theme = value; },
  width(value) { page.dataset.width = value; },
  size(scale) {
    const { style } = document.querySelector("main");
    style.setProperty("--tr-font-size", `${14 * scale}px`);
    style.setProperty("--tr-card-font-size", `${12.5 * scale}px`);
  },
};

if (matchMedia("(prefers-color-scheme: dark)").matches) document.querySelector("#scheme").value = "dark";
for (const [id, apply] of Object.entries(switches)) {
  const select = document.getElementById(id);
  select.addEventListener("change", () => apply(select.value));
  apply(select.value);
}
for (const details of document.querySelectorAll("[data-opened] details:not(.tr-more)")) details.open = true;
