"""Exports that 0.2.0 wrote open whole.

Each folder holds an export, and what 0.2.0 printed when it opened that export. Later releases must never rewrite them.
"""

import json
import re

import pytest
from support import ROOT, records, run

FOLDERS = sorted((ROOT / "tests/saved/exports/version2").iterdir())
pytestmark = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


def printed_by_the_release(path):
    return path.read_bytes().decode()


def cut_to(old, new):
    """`new` without the keys that `old` lacks, since a later release may add keys to a record."""
    if isinstance(old, dict) and isinstance(new, dict) and old:
        return {key: cut_to(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [cut_to(was, now) for was, now in zip(old, new, strict=True)]
    return new


def without_estimates(record):
    """A later release may count more of the lines of a file that is not exact, and so of a total that holds one."""
    files = record.get("files", [])
    if any(one.get("exact") is False for one in (record, *files)):
        return {**record, "added": None, "removed": None, "files": list(map(without_estimates, files))}
    return record


@pytest.mark.parametrize(("command", "name"), [("calls", "calls"), ("diff", "net"), ("summary", "summary")])
def test_the_records_are_the_same(folder, command, name):
    old = [json.loads(line) for line in printed_by_the_release(folder / f"{name}.jsonl").split("\n") if line]
    new = cut_to(old, records(command, "export.json", cwd=folder))
    assert list(map(without_estimates, new)) == list(map(without_estimates, old))


def test_the_patch_is_the_same(folder):
    status = 1 if folder.name in ("masked-secret", "pi-edits") else 0  # to leave out a file is an error
    assert run("diff", "--patch", folder / "export.json", status=status).stdout == printed_by_the_release(
        folder / "net.patch"
    )


def test_the_cards_are_the_same(folder):
    """The summary above the turns is free to be worded anew. Its record is compared instead."""
    old = printed_by_the_release(folder / "cards.txt")
    new = run("export", folder / "export.json", "--format", "md", "-o", "-", "--no-redact").stdout
    new = re.sub(r"<sub>.*</sub>\n\n", "", new)  # what each turn took
    assert new[new.index("\n## Turn") :] == old[old.index("\n## Turn") :]
