"""One session in `toolrows browse`."""

import json
import os
import sys
from contextlib import nullcontext

import pytest
from piloting import browsing, piloted
from support import DEMO, append, call, jsonl, prompt, reply, result, use
from textual import events

from toolrows.browse.pane import Pane
from toolrows.writers.terminal.conversation import Writer

LONG = "\n".join(f"line {n}" for n in range(300))


def shell(n, output="ok", failed=False):
    return call(f"c{n}", "Bash", {"command": f"step {n}"}, output, failed)


def turn(n, *calls):
    return [prompt(f"ask {n}"), *(record for one in calls for record in one), reply(f"answer {n}")]


@pytest.fixture
def written(tmp_path):
    def write(*records):
        (tmp_path / "s.jsonl").write_text(jsonl(*records))
        return tmp_path / "s.jsonl"

    return write


@piloted
async def test_folds_and_rows_open_in_place():
    async with browsing(DEMO) as user:
        assert "pytest" not in user.screen
        await user.press("j")
        assert user.cursor.startswith("› Worked for 1m 6s: Ran 2 shell commands")
        await user.press("enter", "j", "j", "j", "j", "j")
        assert user.cursor == "4 $ pytest -q 1.4s"
        assert "exit 1" not in user.screen
        y = user.line_of("4 $ pytest")
        await user.press("enter")
        assert "exit 1" in user.screen
        assert user.line_of("4 $ pytest") == y
        assert "enter close" in user.lines[-1]
        await user.press("r")
        assert '"command": "pytest -q"' in user.screen
        await user.press("r", "h")
        assert "exit 1" not in user.screen
        await user.press("h", "h", "h", "h")
        assert user.cursor.startswith("› Worked")


@piloted
async def test_expanding_everything_and_going_by_turn_number_and_failure():
    async with browsing(DEMO) as user:
        await user.press("z")
        assert "5 ✎ Edit greet.py" in user.screen
        assert "│" not in user.screen
        await user.press("e")
        assert "│ Repo" in user.screen
        await user.press("e", "]")
        assert user.lines[2] == "Turn 2 · 28s · 4 calls · 77.5k tokens"
        await user.press("n")
        assert user.cursor == "4 $ pytest -q 1.4s"
        assert "IndexError" in user.screen
        await user.press(":", "1", "0", "enter")
        await user.until(lambda: user.cursor.startswith("10 ✎ Edit CHANGELOG.md"))
        await user.press(":", "9", "9", "enter")
        await user.sees("There is no call 99")


@piloted
async def test_a_long_card_has_a_preview_and_keeps_its_row_in_sight(written):
    async with browsing(written(turn(1, shell(1, LONG, True)))) as user:
        await user.press("n", "j")
        assert "280 hidden (m shows all)" in user.screen
        await user.press("m", "space", "space")
        assert "line 45" in user.screen
        assert user.lines[2] == "1 $ step 1"
        await user.press("J")
        assert user.cursor == "answer 1"
        assert "line 299" in user.screen


@piloted
async def test_search_reaches_closed_cards_and_closes_them_again(written):
    path = written(turn(1, shell(1, LONG.replace("line 250", "a Needle"))), turn(2, shell(2), shell(3, "needle too")))
    async with browsing(path) as user:
        start = user.lines[2:-1]
        await user.press("/", *"needle")
        await user.sees("match 1 of 2")
        assert "a Needle" in user.screen
        marked = [segment.text for strip in user.strips(Pane) for segment in strip if segment.style.reverse]
        assert "Needle" in marked
        await user.press("escape")
        assert user.lines[2:-1] == start
        await user.press("/", *"needle", "enter")
        await user.sees("match 1 of 2")
        await user.press("n")
        assert user.cursor == "3 $ step 3"
        assert "needle too" in user.screen
        await user.press("g")
        assert "step 1" not in user.screen
        await user.press("/", *"no such", "enter")
        await user.sees("no match")


@piloted
async def test_the_mouse_opens_scrolls_and_presses_keys(written):
    async with browsing(written(*(turn(n, shell(n)) for n in range(1, 9)))) as user:
        await user.click("Worked")
        await user.click("step 1")
        assert "│ ok" in user.screen
        user.app.screen.query_one(Pane).post_message(events.MouseScrollDown(None, 5, 5, 0, 0, 0, False, False, False))
        await user.until(lambda: "┃ ask 1" not in user.screen)
        await user.click("Changes")
        await user.sees("changed")
        await user.click("? keys")
        await user.sees("copy the command")


@piloted
async def test_copying_gives_the_text_unwrapped(written):
    command = "echo " + "word " * 40 + "\nls"
    async with browsing(written(turn(1, call("1", "Bash", {"command": command}, f"\x1b[201~{LONG}", True)))) as user:
        await user.press("y")
        assert user.app.clipboard == "ask 1"
        await user.press("n", "c")
        assert user.app.clipboard == command
        assert user.lines[-1] == "Copied the command (2 lines)."
        await user.press("y")
        assert user.app.clipboard == LONG
        await user.press("R")
        assert user.app.clipboard == "claude --resume s1"


@piloted
async def test_the_editor_gets_the_path_and_line_as_words(written, tmp_path, monkeypatch):
    name = "-a $(touch x); b.py"
    (tmp_path / name).write_text("")
    script = "import json, sys; json.dump(sys.argv[2:], open(sys.argv[1], 'w'))"
    monkeypatch.setenv("VISUAL", f'{sys.executable} -c "{script}" {tmp_path}/words')
    patch = {"structuredPatch": [{"oldStart": 7, "newStart": 7, "lines": [" a", " b", "-x", "+y"]}]}
    edit = call("1", "Edit", {"file_path": name, "old_string": "x", "new_string": "y"}, toolUseResult=patch)
    records = [{**record, "cwd": str(tmp_path)} for record in turn(1, edit, call("2", "Read", {"file_path": "gone"}))]
    async with browsing(written(records)) as user:
        monkeypatch.setattr(user.app, "suspend", nullcontext)  # there is no terminal to hand over
        await user.press("z")
        await user.click("Edit -a")
        await user.press("o")
        assert json.loads((tmp_path / "words").read_text()) == ["+9", str(tmp_path / name)]
        await user.press("j", "o")
        assert user.lines[-1].startswith("There is no file ")


@piloted
async def test_export_writes_a_new_file_and_never_over_one(written, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = written(turn(1, shell(1)))
    before = path.read_text()
    async with browsing(path) as user:
        await user.press("x", "enter")
        await user.sees("Wrote")
        assert "step 1" in (tmp_path / "session.html").read_text()
        await user.press("x", "ctrl+u", *"s.jsonl", "enter")
        await user.sees("There is a file s.jsonl already")
    assert path.read_text() == before


@piloted
async def test_the_summary_and_the_changes_lead_to_calls():
    async with browsing(DEMO) as user:
        await user.press("3")
        await user.sees("3 files changed")
        await user.press("/", *"words[0]", "enter")
        await user.sees("match 1 of 1")
        await user.press("enter")
        assert user.cursor.startswith("5 ✎ Edit greet.py")
        await user.press("tab")
        await user.sees("pytest -q")
        await user.press("/", *"pytest", "enter")
        await user.until(lambda: "pytest" in user.cursor)
        await user.press("enter")
        assert "$ pytest -q" in user.cursor
        assert "passed in" in user.screen


@piloted
async def test_a_growing_session_does_not_move_what_is_being_read(written):
    path = written(
        turn(1, shell(1)), prompt("ask 2"), shell(2), shell(3, "being read"), use("c4", "Bash", {"command": "step 4"})
    )
    async with browsing(path) as user:
        await user.press("G", "k", "enter")
        assert user.cursor == "3 $ step 3"
        y = user.line_of("being read")
        append(path, result("c4", "ok"), *map(shell, range(5, 9)), reply("answer 2"), turn(3, shell(9)))
        await user.sees("9 calls")
        assert user.cursor == "3 $ step 3"
        assert user.line_of("being read") == y
        await user.press("G")
        append(path, *(turn(n, shell(n + 10)) for n in range(4, 12)))
        await user.sees("answer 11")


@piloted
async def test_a_file_that_goes_says_so_and_its_replacement_is_shown(written):
    path = written(*(turn(n, shell(n)) for n in range(1, 9)))
    async with browsing(path) as user:
        await user.press("G", "k")
        path.unlink()
        await user.sees("s.jsonl has been deleted or moved")
        assert "answer 8" in user.screen
        written(prompt("another"), reply("session"))
        await user.sees("┃ another")
        assert "┃ ask" not in user.screen


@piloted
async def test_a_rewrite_that_loses_a_turn_is_said_until_the_next_key(written):
    path = written(turn(1, shell(1)))
    kept = path.read_bytes()
    append(path, turn(2, shell(2)))
    async with browsing(path, until="turn 1 of 2") as user:
        os.truncate(path, len(kept))
        await user.sees("No longer in the transcript: “ask 2” and all after it")
        append(path, turn(3, shell(3)))
        await user.sees("answer 3")
        assert "No longer" in user.screen
        await user.press("k")
        assert "No longer" not in user.screen


@piloted
async def test_resizing_keeps_the_cursor_and_fits_every_line():
    async with browsing(DEMO) as user:
        await user.press("e", "n")
        for size in ((160, 50), (40, 10), (12, 5), (80, 24)):
            await user.pilot.resize_terminal(*size)
            await user.pilot.pause()
            assert user.cursor.startswith("4 $")
            assert {strip.cell_length for strip in user.strips()} == {size[0]}


@piloted
async def test_without_colour_the_cursor_still_shows():
    async with browsing(DEMO, "--color=never") as user:
        await user.press("e", "n")
        styles = [(segment.text, segment.style) for strip in user.strips() for segment in strip]
        assert not any(style.color or style.bgcolor for _, style in styles)
        assert "pytest -q" in [text for text, style in styles if style.reverse]


@piloted
async def test_transcript_text_stays_text(written):
    hostile = "[bold]x[/] [@click=app.quit]y[/] [/tmp] \x1b]52;c;eA==\x07\x1b[2J\x9b\x07"
    records = [prompt(hostile), *call("1", hostile, {"a": hostile}, hostile, True), reply(hostile)]
    async with browsing(written(records), size=(120, 40)) as user:
        await user.press("e")
        for tab in "231":
            await user.press(tab)
            await user.until(lambda: "Reading" not in user.screen)
            assert all(line.isprintable() for line in user.lines)
        assert "┃ [bold]x[/] [@click=app.quit]y[/] [/tmp]" in user.screen


@piloted
async def test_only_what_is_on_screen_is_drawn(written, monkeypatch):
    drawn, line = [], Writer.line
    monkeypatch.setattr(Writer, "line", lambda self, row, *more: drawn.append(row.number) or line(self, row, *more))
    async with browsing(written(turn(1, *map(shell, range(1, 3001))))) as user:
        await user.press("e", "G", "b", "z", "g")
        assert "1 $ step 1" in user.screen
    assert 3000 in drawn
    assert len(drawn) < 150


@piloted
async def test_a_match_that_arrives_later_is_counted_and_moves_nothing(written):
    path = written(turn(1, shell(1)))
    async with browsing(path) as user:
        await user.press("/", *"needle", "enter")
        await user.sees("no match")
        append(path, turn(2, shell(2, "needle")))
        await user.sees("1 match")
        assert user.cursor == "┃ ask 1"
        await user.press("n")
        assert user.cursor == "2 $ step 2"
