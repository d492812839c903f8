"""`RowWidget` in an app of someone else's."""

import runpy

from piloting import browsing, piloted
from support import DEMO, ROOT, jsonl, prompt, result, use
from textual.app import App

import toolrows
from toolrows.widgets import RowWidget


class Host(App):
    def __init__(self, widget):
        super().__init__()
        self.widget = widget

    def compose(self):
        yield self.widget


def lines(widget):
    return [" ".join(widget.render_line(y).text.split()) for y in range(widget.size.height)]


@piloted
async def test_a_row_opens_switches_and_stays_open_when_its_result_comes():
    stream = toolrows.Stream()
    (row,) = stream.call("a", "lookup", {"query": "[bold]x"})
    widget = RowWidget(row, mark_failed=True)
    async with Host(widget).run_test() as pilot:
        assert lines(widget) == ["◌ Lookup [bold]x"]
        await pilot.click(widget, offset=(4, 0))
        (widget.row,) = stream.result("a", "no such thing", is_error=True)
        await pilot.pause()
        assert lines(widget)[:2] == ["• Lookup [bold]x failed", "─ Fields ─ Raw"]
        assert "no such thing" in " ".join(lines(widget))
        await pilot.click(widget, offset=(14, 1))
        await pilot.pause()
        assert '│ "query": "[bold]x"' in lines(widget)
        await pilot.press("r")
        assert '│ "query": "[bold]x"' not in lines(widget)
        await pilot.press("enter")
        await pilot.pause()
        assert len(lines(widget)) == 1


@piloted
async def test_the_calls_of_a_sub_agent_open_one_by_one():
    stream = toolrows.Stream()
    inner = use("inner", "Grep", {"pattern": "x"}, parent_tool_use_id="agent")
    stream.feed(jsonl(prompt("Go"), use("agent", "Task", {"description": "Look"}), inner, result("inner", "a needle")))
    widget = RowWidget(stream.session.rows[0])
    async with Host(widget).run_test() as pilot:
        await pilot.press("enter", "down", "down")
        assert "needle" not in " ".join(lines(widget))
        await pilot.press("enter")
        await pilot.pause()
        assert "needle" in " ".join(lines(widget))


@piloted
async def test_the_example_follows_the_apps_theme():
    app = runpy.run_path(ROOT / "docs/examples/textual_app.py")["Rows"]()
    async with app.run_test() as pilot:
        edit = app.query(RowWidget)[4]
        await pilot.click(edit, offset=(4, 0))
        for theme, tint in (("textual-dark", "#15301f"), ("textual-light", "#e4f5e9")):
            app.theme = theme
            await pilot.pause()
            assert tint in app.export_screenshot()


@piloted
async def test_browse_takes_the_failure_mark():
    async with browsing(DEMO, "--mark-failed") as user:
        await user.press("z")
        await user.sees("pytest -q failed")
