// What every document of ours has. It starts while the document is still being parsed.
// A module that looks for an element as it loads imports this one, which makes it wait for the whole document.

import "./fragment.js";
import "./page/preferences.js";

if (document.readyState === "loading") await new Promise((resume) => addEventListener("DOMContentLoaded", resume));
