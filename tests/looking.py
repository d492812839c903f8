"""A session with one of everything, and ways to look at a page."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from support import UPDATED, call, prompt, reply, result, use

WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}
EVERY_SCREEN = pytest.mark.parametrize(
    ("width", "scheme"), [(1280, "light"), (1280, "dark"), (390, "light"), (390, "dark")]
)
LONG = "packages/core/src/greeter/locales/formal/" * 3 + "plural.py"
SESSION = [
    prompt("Plan, read, look up, run, edit, write, rewrite and fail."),
    call(
        "plan",
        "TodoWrite",
        {"todos": [{"content": "Look", "status": "completed"}, {"content": "Fix", "status": "in_progress"}]},
    ),
    call("read", "Read", {"file_path": "/repo/a.py"}, "1\tdef greet():  # says 'hi'\n2\t    return 1"),
    call(
        "lookup",
        "mcp__github__get_issue",
        {"repo": "acme/greeter"},
        json.dumps({"state": "running", "body": "# Hi\n\n`x`", "at": "2026-12-12T09:41:00Z"}),
    ),
    call("shell", "Bash", {"command": "seq " + "9" * 300}, "\n".join(f"\x1b[3{n % 8}mline {n}" for n in range(200))),
    call(
        "edit",
        "Edit",
        {"file_path": "/repo/a.py", "old_string": "x = f(1, 'a')  # one", "new_string": "x = g(2, 'a')  # two"},
        UPDATED,
    ),
    call("new", "Write", {"file_path": f"/repo/{LONG}", "content": "a\nb\n"}, "File created successfully at: x"),
    call("rewrite", "Write", {"file_path": "/repo/a.py", "content": "rewritten\n"}, UPDATED),
    use("agent", "Task", {"description": "Look deeper"}),
    use("inner", "Grep", {"pattern": "x"}, parent_tool_use_id="agent"),
    result("inner", 'a "buried" <needle>'),
    result("agent", "Seen."),
    call("fail", "deploy", {"target": "staging"}, "Error: no such target", is_error=True),
    reply("All done."),
]


def row(page, call_id):
    return page.locator(f'[data-call-id="{call_id}"]')


def toggle(page, call_id):
    row(page, call_id).locator("summary .tr-icon").first.click()


def show_rows(page):
    page.get_by_text("Worked", exact=True).click()
    page.get_by_text("Ran 1 shell command").click()


def assert_sound(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    violations = Axe().run(page, options=WCAG).response["violations"]
    assert not violations, [
        (one["id"], one["nodes"][0]["html"], one["nodes"][0]["failureSummary"]) for one in violations
    ]


def long_session(turns=60):
    """Long enough that all but its first turns are packed. Each turn has five commands, and the last one fails."""
    records = []
    for turn in range(1, turns + 1):
        records.append(prompt(f"Question {turn}."))
        for n in range(5):
            failed = (turn, n) == (turns, 4)
            records.append(call(f"c{turn}-{n}", "Bash", {"command": f"step {turn}-{n}"}, f"output {turn}-{n}.", failed))
        records.append(reply(f"Answer {turn}.\n\n" + "A paragraph of the answer. " * 60))
    return records


def current_match(page):
    """Waits until the current match is on the screen with nothing over it, and gives the text of its line."""
    script = """() => {
      const [range] = CSS.highlights.get("current") ?? [];
      const box = range?.getBoundingClientRect();
      const top = box?.height && document.elementFromPoint(box.left + 1, box.top + box.height / 2);
      if (!top || !top.contains(range.startContainer)) return false;
      const text = range.startContainer.data;
      return text.slice(text.lastIndexOf("\\n", range.startOffset) + 1).split("\\n")[0];
    }"""
    return page.wait_for_function(script).json_value()
