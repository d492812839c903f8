import os

import pytest
from support import DEMO, ROOT, run

from toolrows.gallery.stories import stories

STORIES = pytest.mark.parametrize("story", stories(), ids=lambda story: story.name)


def line(row):
    counts = row.counts and " ".join(f"{sign}{n}" for sign, n in zip("+-", row.counts, strict=True) if n)
    parts = (row.title, counts, row.server, row.outcome != "ok" and row.outcome, row.rewound and "rewound")
    return " | ".join(filter(None, parts))


@STORIES
def test_rows(story):
    assert [line(row) for row in story.session().rows] == story.rows


def assert_snapshot(name, text):
    path = ROOT / "tests/gallery/snapshots" / f"{name}.txt"
    # A new story gets its snapshot on the first run, except in CI.
    if os.environ.get("WRITE_SNAPSHOTS") or not (path.exists() or os.environ.get("CI")):
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8")


@STORIES
def test_terminal_snapshot(story):
    from toolrows.gallery.site import terminal_lines

    assert_snapshot(
        story.name, "".join("".join(s.text for s in one).rstrip() + "\n" for one in terminal_lines(story, 72))
    )


@pytest.mark.parametrize("command", ["show", "show --fold", "summary", "export -o - --format md"])
def test_demo_snapshot(command):
    name = "demo-" + command.replace(" --", "-").replace(" -o -", "").replace(" ", "-")
    assert_snapshot(name, run(*command.split(), DEMO, env={"COLUMNS": "80"}).stdout)
