"""The Markdown report for CI."""

import os
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from commands import bash, run_of, write
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import ROOT, WINDOWS, jsonl, prompt, reply, run

from toolrows import limits


def report_of(*records):
    return run("summary", "--format", "md", stdin=jsonl(*run_of(*records))).stdout


def table_of(transcripts):
    """The report on a folder, from each transcript's subfolder and text."""
    with TemporaryDirectory() as root:
        for name, transcript in transcripts.items():
            Path(root, name).mkdir(parents=True)
            Path(root, name, "log.jsonl").write_text(transcript)
        return run("summary", root, "--format", "md").stdout


class _Linkable(HTMLParser):
    """The text in which GitHub looks for names and numbers, and the tags that are used."""

    def __init__(self, markdown):
        super().__init__()
        self.text, self.tags, self.depth = "", set(), 0
        self.feed(MarkdownIt("commonmark").enable("table").render(markdown))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.depth += tag == "code"

    def handle_endtag(self, tag):
        self.depth -= tag == "code"

    def handle_data(self, data):
        self.text += "" if self.depth else data


PIECES = ["@ada", "#12", "GH-3", "https://example.com/a/b/issues/4", "`", "```", "\n", "\r", " ", "|", "</code>", "</details>", "<img src=x>", "[a](b)", "\\", "*"]  # fmt: skip


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join))
def test_transcript_text_mentions_nobody_and_links_nothing(text):
    records = (
        write(f"/repo/a{text}", text),
        bash(f"pytest '{text}'", text, 1),
        bash(f"./a {text}", f"{text}\n" * 5, 1),
    )
    transcript = jsonl(prompt(f"a {text}"), *records, bash(f"rm '{text}'"), reply("Done."))
    report = run("summary", "--format", "md", stdin=transcript).stdout
    folder = re.sub(r"[^\w@#&;\[\]()!`-]", "", text) if WINDOWS else text  # it refuses many signs in a name
    for markdown in (report, table_of({f"a{folder}": transcript})):
        seen = _Linkable(markdown)
        assert not re.search(r"@|#\d|GH-|http", seen.text)
        assert not seen.tags & {"a", "img"}


def test_a_small_report_has_the_failing_output_and_then_the_diff():
    text = report_of(write("/repo/a.py", "one\n"), bash("pytest", "E   assert 1 == 2\n1 failed in 0.1s", 1))
    assert text.startswith("## ❌ Finished · 1 check failing\n")
    assert 0 < text.index("```\nE   assert 1 == 2\n1 failed in 0.1s\n```") < text.index("```diff\n+one\n```")
    assert "Left out" not in text


def test_failing_output_gets_the_room_before_diffs():
    output = "first line\n" + "界\x07 noise\n" * 20_000 + "1 failed in 9s"
    text = report_of(write("/repo/big.py", "line\n" * 3000), bash("pytest", output, 1))
    assert limits.REPORT_BYTES * 0.85 < len(text.encode()) <= limits.REPORT_BYTES
    assert ("first line" in text, "1 failed in 9s\n```" in text, "```diff" in text) == (True, True, False)
    assert text.endswith("*Left out to fit: the middle of 1 output, 1 diff. `toolrows export` has everything.*\n")


@pytest.mark.parametrize("size", [10, 3000])
def test_it_fits_however_much_there_is(size):
    records = [
        record
        for n in range(400)
        for record in (write(f"/repo/{'d' * 80}{n}", "😀" * size), bash(f"pytest {'t' * size}{n}", "`" * size, 1), bash(f"rm {n}"))
    ]  # fmt: skip
    text = report_of(*records)
    assert len(text.encode()) <= limits.REPORT_BYTES
    assert "Left out to fit" in text


def test_a_table_fits_however_many_runs_there_are(monkeypatch):
    monkeypatch.setattr(limits, "REPORT_BYTES", 3000)
    text = table_of({f"run-{number}": jsonl(*run_of(bash("pytest"))) for number in range(60)})
    assert len(text.encode()) <= limits.REPORT_BYTES
    assert "Left out to fit" in text


@pytest.mark.parametrize(("code", "status"), [(0, 0), (1, 3)])
def test_the_workflow_step_in_the_manual(code, status, tmp_path):
    step = re.search(
        r"```yaml\n.*?name: Judge the run.*?run: \|\n(.*?)```", (ROOT / "docs" / "summary.md").read_text(), re.S
    )
    (tmp_path / "run.jsonl").write_text(jsonl(*run_of(write("/repo/a.py"), bash("pytest", code=code))))
    settings = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "step.md"),
        "GITHUB_WORKSPACE": "/repo",
        "GITHUB_WORKFLOW": "Nightly fix",
    }
    done = subprocess.run(
        ["bash", "-e", "-c", step[1]], cwd=tmp_path, env=os.environ | settings, stdin=subprocess.DEVNULL
    )
    written = (tmp_path / "step.md").read_text()
    assert (done.returncode, "`Nightly fix`" in written, "added `a.py` +1" in written) == (status, True, True)
