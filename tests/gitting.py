"""git as the judge of a net change."""

import subprocess
from types import SimpleNamespace


def put(folder, files):
    folder.mkdir()
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode())
    return folder


def applied(patch, files, folder):
    put(folder, files)
    if patch:
        done = subprocess.run(["git", "apply"], input=patch.encode(), cwd=folder, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr.decode() + patch
    return files_in(folder)


def files_in(folder):
    found = [path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts]
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in found}


def counts(pairs, folder):
    """Lines added and removed between each old and new text."""
    folder.mkdir()
    for side, name in enumerate("ab"):
        put(folder / name, {str(index): pair[side] for index, pair in enumerate(pairs)})
    command = "git diff --no-index --no-renames --minimal --numstat a b".split()
    lines = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False).stdout.splitlines()
    found = {int(line.rpartition("/")[2]): tuple(map(int, line.split()[:2])) for line in lines}
    return [found.get(index, (0, 0)) for index in range(len(pairs))]


def as_change(record):
    """A record of `diff --json`, with the names that the library gives its parts."""
    counts = (record["added"], record["removed"])
    return SimpleNamespace(**record, source=record["from"], counts=counts, hunks=any(counts))


def assert_agrees(changes, before, after, folder):
    """The exact files' patches give those files, with git's counts, and the other files that differ are listed."""
    exact = [change for change in changes if change.exact]
    result = applied("".join(change.patch for change in exact), before, folder / "applied")
    inexact = {path for change in changes if not change.exact for path in (change.path, change.source)}
    for path in {*before, *after, *result} - inexact:
        assert result.get(path) == after.get(path), path
    pairs = [(before.get(change.source or change.path, ""), after.get(change.path, "")) for change in exact]
    for change, by_git in zip(exact, counts(pairs, folder / "counted"), strict=True):
        # git's --minimal can miss a match among much repeated lines. A patch that applies is never too short.
        assert change.counts <= by_git
        assert change.counts == (change.patch.count("\n+") - bool(change.hunks), change.removed)
        assert change.added - change.removed == by_git[0] - by_git[1]
    assert all(old != new or change.change != "modified" for change, (old, new) in zip(exact, pairs, strict=True))
