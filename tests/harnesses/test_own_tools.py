"""What an application hands over itself: its calls, its lists, its objects and its registered tools."""

import dataclasses
import json
import pickle

import pytest
from support import DEMO, card, streamed

import toolrows
from toolrows.harnesses import custom

EDIT = {"file_path": "a.py", "old_string": "one\n", "new_string": "two\nthree\n"}
SWAP = {"where": "a.py", "was": "one\n", "now": "two\nthree\n"}
KEYS = {"file_path": "where", "old_string": "was", "new_string": "now"}


@pytest.fixture(autouse=True)
def nothing_registered(monkeypatch):
    monkeypatch.setattr(custom, "TOOLS", {})


def test_a_call_runs_until_its_result():
    stream = toolrows.Stream()
    (waiting,) = stream.call(5, "Bash", '{"command": "ma"}')
    (corrected,) = stream.call(5, "Bash", {"command": "make"})
    (done,) = stream.result(5, "Built.", duration_ms=20)
    assert [(row.id, row.title, row.outcome) for row in (waiting, corrected, done)] == [
        ("5", "ma", "running"),
        ("5", "make", "running"),
        ("5", "make", "ok"),
    ]
    assert waiting.key == done.key
    stream.call(5, "Bash", {"command": "make test"})
    assert [row.outcome for row in stream.close()] == ["no_output"]
    with pytest.raises(toolrows.Error, match="closed"):
        stream.call(6, "Bash")


@pytest.mark.parametrize("number", [0, 5])
def test_an_id_may_be_a_number(number):
    assert f'data-call-id="{number}"' in toolrows.to_html(toolrows.row("Bash", id=number))


def test_a_list_of_records_reads_as_its_file():
    records = [json.loads(line) for line in DEMO.read_bytes().splitlines()]
    expected = [row.to_dict() for row in toolrows.load(DEMO).rows]
    for given in (records, tuple(records), iter(records), [{"note": "a header"}, *records]):
        assert [row.to_dict() for row in toolrows.load(given).rows] == expected


@pytest.mark.parametrize(
    ("given", "message"),
    [([], "the list is empty"), ([{"a": 1}], "not a transcript"), ([object()], "type object"), (5, "not a transcript")],
)
def test_a_list_that_cannot_be_read(given, message):
    with pytest.raises(toolrows.Error, match=message):
        toolrows.load(given)


@dataclasses.dataclass
class Tick:
    count: int = 1


class Dumps:
    def __init__(self, **record):
        self.record = record

    def model_dump(self, **options):
        return self.record


@pytest.mark.parametrize(
    "value", [Tick(), Dumps(count=1), [Tick()], Tick, ValueError("x")], ids=lambda value: type(value).__name__
)
def test_an_unknown_object_is_refused_at_once_and_the_stream_goes_on(value):
    stream = toolrows.Stream()
    with pytest.raises(
        toolrows.Error, match=r"object of type (tests\.harnesses\.test_own_tools\.(Tick|Dumps)|type|ValueError),"
    ):
        stream.feed(value)
    assert stream.feed(Dumps(role="user", content="Hello"))[0].text == "Hello"


def test_a_dataclass_result_shows_as_data_even_if_it_holds_itself():
    loop = Tick()
    loop.count = [loop, loop]
    assert [toolrows.row("t", {}, value).output for value in (Tick(), loop)] == ['{"count":1}', '{"count":["…","…"]}']


def test_a_tool_like_edit_has_its_card_counts_and_net_change():
    toolrows.register("swap", like="Edit", keys=KEYS)
    toolrows.register("save", like="Write", keys={"file_path": "where", "content": "text"})
    own, built_in = toolrows.row("swap", SWAP, "Done."), toolrows.row("Edit", EDIT, "Done.", is_error=False)
    assert (own.title, own.kind, own.counts, card(own)) == ("Edit a.py", "edit", (2, 1), card(built_in))
    assert (own.tool, own.arguments) == ("swap", SWAP)
    stream = toolrows.Stream()
    for number, (name, arguments) in enumerate([("save", {"where": "a.py", "text": "one\n"}), ("swap", SWAP)]):
        stream.call(number, name, arguments)
        stream.result(number, "Done.")
    (change,) = stream.session.changes
    assert (change.path, change.calls) == ("a.py", ["0", "1"])
    assert stream.session.rows[1].counts == (2, 1)


@pytest.mark.parametrize(
    ("output", "is_error"), [("Done.", True), ("Error: no", None), ("Text not found", None), (None, None)]
)
def test_an_edit_that_is_in_doubt_has_no_counts(output, is_error):
    toolrows.register("swap", like="Edit", keys=KEYS)
    assert toolrows.row("swap", SWAP, output, is_error=is_error).counts is None


def test_tools_like_bash_and_read():
    toolrows.register("sh", like="Bash", keys={"command": "line"})
    toolrows.register("cat", like="Read", keys={"file_path": "name"}, server="files", title="Open {name}")
    stream = toolrows.Stream()
    stream.call("1", "sh", {"line": "pytest -q"})
    (row,) = stream.result("1", "1 failed", is_error=True)
    assert (row.title, row.kind, card(row)) == (
        "pytest -q",
        "shell",
        card(toolrows.row("Bash", {"command": "pytest -q"}, "1 failed", is_error=True)),
    )
    read = toolrows.row("mcp__files__cat", {"name": "log.txt"}, "Error: none", is_error=False)
    assert (read.title, read.server, read.outcome, read.path) == ("Open log.txt", "files", "ok", "log.txt")
    assert toolrows.row("sh", {"other": "x"}).title == "Sh x"


@pytest.mark.parametrize(
    ("options", "message"),
    [({"like": "Edti"}, "no built-in tool is called 'Edti'"), ({"keys": KEYS}, "keys needs like")],
)
def test_a_registration_that_cannot_work(options, message):
    with pytest.raises(toolrows.Error, match=message):
        toolrows.register("swap", **options)


@pytest.mark.parametrize(
    "options", [{"icon": "send"}, {"view": lambda arguments, output: None}, {"title": "Fix {absent}"}]
)
def test_what_is_not_registered_stays_as_it_was(options):
    before = toolrows.row("Edit", EDIT, "Done.", is_error=False)
    toolrows.register("Edit", **options)
    after = toolrows.row("Edit", EDIT, "Done.", is_error=False)
    assert (after.title, after.counts, card(after)) == (before.title, before.counts, card(before))
    assert ("tr-i-send" in toolrows.to_html(after)) == ("icon" in options)


def test_a_view_that_raises_keeps_the_title_and_both_errors():
    toolrows.register("deploy", title="Deploy {service}", view=lambda arguments, output: json.loads(output))
    row = toolrows.row("deploy", {"service": "api"}, "Quota exceeded", is_error=True)
    assert (row.title, row.outcome) == ("Deploy api", "error")
    assert "Quota exceeded The view registered for this tool raised JSONDecodeError" in card(row)


def test_a_title_that_raises_keeps_the_view():
    toolrows.register("deploy", title=lambda arguments: arguments["absent"], view=lambda arguments, output: "Shipped")
    row = toolrows.row("deploy", {"service": "api"}, "ok")
    assert (row.title, card(row)) == (
        "Deploy api",
        "Shipped The title registered for this tool raised KeyError: 'absent'",
    )


def test_lists_of_rows_display_in_jupyter():
    session = toolrows.load(DEMO)
    for rows in (session.rows, session.rows[1:3], session.turns[0].rows, pickle.loads(pickle.dumps(session.rows))):
        assert rows._repr_html_().count(' data-call-id="') == len(rows) > 1
    assert "make" in toolrows.Stream().call("1", "Bash", {"command": "make"})._repr_html_()
    assert streamed().rows == []


def test_what_a_second_register_leaves_out_stays():
    toolrows.register("swap", like="Edit", title="Swap in {where}")
    toolrows.register("swap", keys=KEYS)
    toolrows.register("swap", icon="send")
    row = toolrows.row("swap", SWAP, "Done.")
    assert (row.title, row.counts, "tr-i-send" in toolrows.to_html(row)) == ("Swap in a.py", (2, 1), True)


def test_a_title_takes_format_specifications():
    toolrows.register("refund", title="Refund {amount:.2f} of {total:,}")
    assert toolrows.row("refund", {"amount": 3.5, "total": 1200}).title == "Refund 3.50 of 1,200"
    assert toolrows.row("refund", {"amount": "all", "total": 1}).title.startswith("Refund all")


def test_a_name_matches_an_mcp_tool_whole_or_with_its_server():
    toolrows.register("ship", title="Bare")
    toolrows.register("ship", server="Post", title="By server")
    toolrows.register("mcp__air__ship", title="Whole")
    names = ("ship", "mcp__post__ship", "mcp__air__ship", "mcp__sea__ship")
    assert [toolrows.row(name).title for name in names] == ["Bare", "By server", "Whole", "Ship"]
