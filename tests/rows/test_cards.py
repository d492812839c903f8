import json
import time

import pytest
from support import call, card, jsonl, posix_only, printed, raw, run, words

import toolrows


def looked_up(result):
    return toolrows.row("lookup", {}, json.dumps(result))


@pytest.mark.parametrize(
    ("name", "output", "outcome"),
    [
        ("x", "  \x1b[31mERROR: no", "error"),
        ("x", "fatal: no", "error"),
        ("x", "MCP error -32000: no", "error"),
        ("x", "Error executing tool x", "error"),
        ("x", "Errors: 0", "ok"),
        ("x", "done\nError: late", "ok"),
        ("x", "[error] no", "ok"),
        ("x", '{"error": {"message": "no"}}', "error"),
        ("x", '{"error": true, "message": "no"}', "error"),
        ("x", '{"error": null}', "ok"),
        ("x", '{"error": ""}', "ok"),
        ("x", '{"error": false}', "ok"),
        ("x", '{"data": {"error": "no"}}', "ok"),
        ("x", '{"result": "{\\"error\\": \\"no\\"}"}', "error"),
        ("x", '[{"type": "text", "text": "Error: no"}]', "error"),
        ("shell", "boom\n[exit code: 2]\n\nSome advice.", "error"),
        ("shell", "[exit code: 2]\nand more output", "ok"),
        ("Bash", "Exit code 2", "ok"),
        ("bash", "boom\n[exit code: 2]", "ok"),
        ("sys_os_shell", '{"stdout": "Error: x", "exit_code": 0}', "ok"),
        ("sys_os_shell", '{"stdout": "", "exit_code": 3}', "error"),
        ("sys_os_read", '{"error": "no such file"}', "error"),
        (
            "exec_command",
            "Command: ls\nChunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code 2\nOutput:\n",
            "error",
        ),
    ],
)
def test_failure_without_a_flag(name, output, outcome):
    assert toolrows.row(name, {"command": "c", "path": "p"}, output).outcome == outcome


@pytest.mark.parametrize(
    ("name", "output", "outcome"),
    [
        ("x", "Error: no", "ok"),
        ("x", '{"error": "no"}', "error"),
        ("Bash", '{"error": "no"}', "ok"),
        ("read", '{"error": "no"}', "ok"),
    ],
)
def test_a_flag_of_success_leaves_only_error_records(name, output, outcome):
    assert toolrows.row(name, {"command": "c", "path": "p"}, output, is_error=False).outcome == outcome


def test_a_failure_is_invisible_until_the_row_opens():
    good, bad = (toolrows.row("Bash", {"command": "make"}, "out", is_error=flag, id="a") for flag in (False, True))
    assert toolrows.to_html(good).partition("</summary>")[0] == toolrows.to_html(bad).partition("</summary>")[0]
    assert printed(good, force_terminal=True) == printed(bad, force_terminal=True)


@pytest.mark.parametrize(
    ("result", "shown"),
    [
        ({"error": "no", "request_id": 7}, "no Request ID 7"),
        ({"a": None, "b": "", "c": [], "d": True, "e": False}, "A None B None C None D Yes E No"),
        ({"a": {"b": {"c": {"d": 1}}}}, 'A B C {"d":1}'),
        (
            [{"name": "x", "state": "in-progress", "reason": "why", "a": 1, "b": 2, "c": 3, "d": 4}],
            "1 x in progress why A 1 B 2 C 3 1 more field D 4",
        ),
        ([{"name": "x", "status": {"name": "Done"}, "log": "y" * 70}], f"1 x Done 1 more field Log {'y' * 70}"),
        ([{"name": "x", "state": {"type": "open", "id": 3}}], "1 x open 1 more field State Type open ID 3"),
        ([{"name": "x", "body": "a\n\nb"}], "1 x a b 1 more field Body a b"),
        ([{"id": 9, "title": "x"}, {"other": 1}], "9 x 2 Other 1"),
        ([{"type": "text", "text": '{"a": 1}'}], "A 1"),
        (
            {"body": "**a**\n\nb", "summary_json": "**a**\nb", "prompt": "**a**\nb"},
            "Body a b Summary JSON **a** b Prompt **a** b",
        ),
        ({"body": "<root>\n**a**</root>"}, "Body <root> **a**</root>"),
        ({"body": "**one line**"}, "Body **one line**"),
    ],
)
def test_fields(result, shown):
    assert card(looked_up(result)) == f"Result {shown}"


def test_long_objects_stop_at_fifty_entries():
    assert card(looked_up({f"k{n}": n for n in range(60)})).endswith("K49 49 and 10 more")


@pytest.mark.parametrize(
    ("status", "tone"), [("Merged", "good"), ("IN_PROGRESS", "busy"), ("canceled", "bad"), ("open", "plain")]
)
def test_badges(status, tone):
    assert f'class="tr-badge tr-{tone}"' in toolrows.to_html(looked_up([{"title": "x", "status": status}]))


@posix_only("`tzset`, to change the zone of a running process")
def test_times_are_local(monkeypatch):
    monkeypatch.setenv("TZ", "JST-9")
    time.tzset()
    assert card(looked_up({"at": "2026-12-12T20:30:00Z"})) == "Result At 13 Dec 2026, 05:30"


def test_raw_has_the_whole_payload():
    row = toolrows.row("Read", '{"file_path":"a"}', "1\tx\n<system-reminder>r</system-reminder>")
    assert card(row) == "a x"
    assert raw(row) == 'Input { "file_path": "a" } Result 1 x <system-reminder>r</system-reminder>'
    assert '{\n  "a": 1.10\n}' in toolrows.to_html(toolrows.row("x", {}, '{"a":1.10}'))


def test_previews():
    assert "Expand" not in card(toolrows.row("x", {}, "l\n" * 80))
    assert card(toolrows.row("x", {}, "l\n" * 81)).endswith("80 lines shown, 1 hidden")
    assert card(toolrows.row("x", {}, "y" * 12_500)).endswith("12,000 characters shown, 500 hidden")
    assert card(looked_up({"a": list(range(90))})).startswith('Result { "a": [ 0,')
    assert card(toolrows.row("x", {}, "")) == "Result No output"


def test_the_shell_panel():
    output = {"stdout": "\x1b[32mok\x1b[0m\x1b[2K\n", "stderr": "warned", "exit_code": 0, "cwd": "/home/dev/app"}
    row = toolrows.row("sys_os_shell", {"command": "make"}, json.dumps(output))
    assert card(row) == "~/app make ok warned exit 0"
    assert '<span class="tr-green">ok</span>' in toolrows.to_html(row)


@pytest.mark.parametrize(
    ("state", "text", "footer", "icon"),
    [
        ("running", "Waiting for output", "running", "running"),
        ("cancelled", "Cancelled before any output came.", "cancelled", "stopped"),
        ("turn_failed", "The response failed before any output came.", "failed", "failed"),
        (None, "No output was recorded.", "no output recorded", "stopped"),
    ],
)
def test_states(state, text, footer, icon):
    assert card(toolrows.row("x", state=state)) == f"Result {text}"
    assert card(toolrows.row("Bash", {"command": "c"}, state=state)) == f"c {footer}"
    assert f"tr-i-{icon}" in toolrows.to_html(toolrows.row("x", state=state))


def test_an_image_inside_json_text_is_an_image():
    data = "iVBORw0KGgo" + "A" * 61
    html = toolrows.to_html(looked_up([{"type": "image", "mimeType": "image/png", "data": data}]))
    assert f'src="data:image/png;base64,{data}"' in html
    assert data not in words(html)


def test_routing_without_recommendations():
    row = toolrows.row("sys_advise_models", {"tasks": [{"title": "a"}]}, "Routing is off")
    assert card(row) == "Smart routing · unavailable Routing is off"
    assert (
        card(toolrows.row("sys_advise_models", {"tasks": [{"title": "a"}]}, state="running")) == "Weighing 1 task… a —"
    )


def test_a_background_commands_output_loses_its_tags():
    output = "<status>failed</status>\n\n<exit_code>4</exit_code>\n\n<output>\nbuilding\n</output>"
    row = toolrows.row("TaskOutput", {"task_id": "b1"}, output)
    assert (row.outcome, card(row)) == ("ok", "building Status: failed, exit code 4")


@pytest.mark.parametrize("command", ["show --expand", "export -o - --format md"])
def test_what_a_record_row_has_no_room_for_is_still_shown(command):
    url = "https://example.com/" + "x" * 60
    issues = [{"title": "Crash", "status": {"name": "Done"}, "url": url, "owner": {"login": "ada"}}]
    transcript = jsonl(call("a", "lookup", {}, json.dumps(issues)))
    text = run(*command.split(), "-", stdin=transcript, env={"COLUMNS": "200"}).stdout
    assert [part for part in ("Done", url, "ada") if part not in text] == []
