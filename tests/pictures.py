"""`make pictures`: the README's pictures, drawn from the demo session."""

import sys
import tempfile
from pathlib import Path

import chromium
from playwright.sync_api import sync_playwright
from support import DEMO

import toolrows
from toolrows.gallery.site import Screens
from toolrows.writers.terminal.cards import Painter
from toolrows.writers.terminal.conversation import Writer

SIZE = {"width": 1120, "height": 840}
OPEN = "document.querySelectorAll('#t1 .tr-fold, #t1 [data-failed] > *, #t1 [data-files=\"greet.py\"][data-kind=edit] > *').forEach(one => one.open = true)"


def terminal(session):
    closed, opened, screens, lines = Writer(Painter("truecolor")), Writer(Painter("truecolor"), "all"), Screens(), []
    lines += [*closed.header(session, 84), []]
    for item in session.turns[0].items:
        if isinstance(item, toolrows.Row):
            lines += (opened if item.failed or item.title == "Edit greet.py" else closed).row(item, 84)
        else:
            lines += [[]] * (item.kind == "reply") + [*closed.message(item, 84), []]
    drawn = screens.draw(lines, "dark")
    look = "body{margin:36px;background:#141518;color:#e8e8ec;--_muted:#9fa2ac}pre{font:20.5px/1.3 'JetBrains Mono',monospace;font-variant-ligatures:none}"
    return f"<style>{look}{screens.css}</style><div id=page><pre>{drawn}</pre></div>"


if __name__ == "__main__":
    demo, folder = toolrows.load(DEMO), Path(sys.argv[1])
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        page = chromium.launch(playwright).new_page(viewport=SIZE, device_scale_factor=1.5)
        (Path(scratch) / "page.html").write_text(toolrows.to_page(demo), encoding="utf-8")
        page.goto((Path(scratch) / "page.html").as_uri())
        page.evaluate(OPEN)
        page.locator(".tr-lines").wait_for()
        page.screenshot(path=folder / "page.png")
        page.goto("about:blank")
        page.set_content(terminal(demo))
        page.screenshot(path=folder / "terminal.png")
