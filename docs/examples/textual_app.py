"""python docs/examples/textual_app.py

Tab moves between rows, Enter opens one, and r switches it to Raw. Needs `pip install 'toolrows[browse]'`.
"""

from pathlib import Path

from textual.app import App
from textual.widgets import Footer

import toolrows
from toolrows.widgets import RowWidget

session = toolrows.load(Path(__file__).parents[2] / "stories" / "demo.jsonl")


class Rows(App):
    def compose(self):
        for row in session.rows:
            yield RowWidget(row)
        yield Footer()


if __name__ == "__main__":
    Rows().run()
