"""python docs/examples/nicegui_app.py"""

import os
from pathlib import Path

from nicegui import ui

import toolrows

session = toolrows.load(Path(__file__).parents[2] / "stories" / "demo.jsonl")


def page():
    ui.html(toolrows.to_html(session.rows, standalone=True)).classes("w-full")


ui.run(page, host="127.0.0.1", port=int(os.environ.get("PORT", 8080)), dark=None, show=False, reload=False)
