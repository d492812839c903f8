"""Copy gives what a person would paste."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

import toolrows

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
LONG = "\n".join(f"line {n}" for n in range(200))


@pytest.fixture
def shown(host):
    def show(*rows):
        page = host(toolrows.to_html(rows), permissions=["clipboard-read", "clipboard-write"])
        page.locator(".tr-row > details").evaluate_all("all => all.forEach(one => { one.open = true })")
        return page

    return show


def copied(page, button):
    button.click()
    expect(button).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def test_commands_files_and_fields(shown):
    issues = [{"id": 4, "title": "Crash", "state": "open", "votes": 2, "labels": ["a", "b"]}]
    found = {"user": {"login": "ada", "id": 7}, "log": LONG, "issues": issues}
    cases = [
        (toolrows.row("Bash", {"command": "make\nmake test"}, LONG), "make\nmake test"),
        (toolrows.row("Read", {"file_path": "a.py"}, "1\tdef f():\n2\t\n3\t    pass"), "def f():\n\n    pass\n"),
        (toolrows.row("Write", {"file_path": "a.py", "content": "a\n\nb\n"}, "Wrote it"), "a\n\nb\n"),
        (
            toolrows.row("TodoWrite", {"todos": [{"content": "A", "status": "completed"}, {"content": "B"}]}, "ok"),
            "- [x] A\n- [ ] B",
        ),
        (
            toolrows.row("lookup", {"q": "x"}, json.dumps(found)),
            "Input\nQ: x\n\nResult\nUser:\n  Login: ada\n  ID: 7\nLog:\n  "
            + LONG.replace("\n", "\n  ")
            + "\nIssues:\n  4. Crash (open)\n    Votes 2\n    Labels: a, b",
        ),
    ]
    page = shown(*(row for row, _ in cases))
    for button, (_, text) in zip(page.locator(".tr-tools .tr-copy").all(), cases, strict=True):
        assert copied(page, button) == text
    assert copied(page, page.get_by_label("Copy output")) == LONG


def test_a_patch_applies(shown, tmp_path):
    numbers = "".join(f"{n}\n" for n in range(1, 21))
    changes = [
        {
            "path": "a.txt",
            "kind": {"type": "update"},
            "diff": "@@ -2,3 +2,4 @@\n 2\n-3\n+three\n+\n 4\n@@ -19,2 +20,2 @@\n 19\n-20\n+end\n\\ No newline at end of file\n",
        },
        {"path": "new file.txt", "kind": {"type": "add"}, "diff": "hello\n"},
        {"path": "gone.txt", "kind": {"type": "delete"}, "diff": "bye\n"},
        {"path": "old.txt", "kind": {"type": "update", "move_path": "moved.txt"}, "diff": "@@ -1 +1 @@\n-x\n+y\n"},
    ]
    page = shown(toolrows.row("apply_patch", {"changes": changes}, "File change applied."))
    folder = tmp_path / "repo"
    folder.mkdir()
    for name, text in {"a.txt": numbers, "gone.txt": "bye\n", "old.txt": "x\n"}.items():
        (folder / name).write_text(text)
    subprocess.run(["git", "apply"], input=copied(page, page.locator(".tr-copy")), text=True, cwd=folder, check=True)
    assert {path.name: path.read_text() for path in folder.iterdir()} == {
        "a.txt": numbers.replace("\n3\n", "\nthree\n\n").replace("20\n", "end"),
        "new file.txt": "hello\n",
        "moved.txt": "y\n",
    }


def test_an_image_is_copied_as_a_picture(shown):
    page = shown(
        toolrows.row("Read", {"file_path": "a.png"}, [{"type": "image", "mimeType": "image/png", "data": PIXEL}])
    )
    copied(page, page.locator(".tr-copy"))
    assert page.evaluate("async () => (await navigator.clipboard.read())[0].types") == ["image/png"]


def test_a_masked_patch_says_that_it_will_not_apply(shown):
    edit = {"file_path": "a.env", "old_string": "A=1", "new_string": "DB_PASSWORD=hunter22"}
    button = shown(toolrows.row("Edit", edit, "Updated")).locator(".tr-copy")
    button.click()
    expect(button).to_have_text("Copied, but masked: it will not apply")


def test_an_edit_that_may_be_of_part_of_a_line_gives_its_new_text(shown):
    new = LONG + '\n"quoted" & <b>'
    page = shown(toolrows.row("Edit", {"file_path": "a.py", "old_string": LONG, "new_string": new}, "Done"))
    assert copied(page, page.locator(".tr-copy")) == new


@pytest.mark.parametrize("program", [["git", "apply"], ["patch", "-p1"]], ids=lambda program: program[0])
def test_a_patch_keeps_odd_names_and_a_missing_final_newline(shown, tmp_path, program):
    changes = [
        {"path": "my notes.txt", "kind": {"type": "update"}, "diff": "@@ -1 +1 @@\n-x\n+y\n"},
        {"path": 'say "hi".txt', "kind": {"type": "add"}, "diff": "hello"},
        {"path": "gone.txt", "kind": {"type": "delete"}, "diff": "bye"},
    ]
    page = shown(toolrows.row("apply_patch", {"changes": changes}, "File change applied."))
    folder = tmp_path / "repo"
    folder.mkdir()
    for name, text in {"my notes.txt": "x\n", "gone.txt": "bye"}.items():
        (folder / name).write_text(text)
    subprocess.run(program, input=copied(page, page.locator(".tr-copy")), text=True, cwd=folder, check=True)
    assert {path.name: path.read_text() for path in folder.iterdir()} == {
        "my notes.txt": "y\n",
        'say "hi".txt': "hello",
    }
