"""Writes a recording again in time order, cut anywhere, and compares whoever watches it with a fresh reader.

The tests replay a sample. `python tests/replay.py FOLDER` replays every recording in a folder, pausing more often.
"""

import json
import random
import re
import shutil
import sqlite3
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from toolrows import Error, api
from toolrows.assembly.assembly import Assembly
from toolrows.live.watch import Watch
from toolrows.model.session import items_in
from toolrows.opening import open_source, open_store, reader_for
from toolrows.reading.sources import Source
from toolrows.rows.filters import Filter
from toolrows.writers.terminal.conversation import Writer
from toolrows.writers.terminal.following import Follower

TIME = re.compile(rb'"timestamp": ?"(\d{4}-[^"]+)"')
THREAD = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}")
WIDTH = 100
PATIENCE_SECONDS = 5


# Each kind of recording becomes a list of steps, and each step writes a little more of it.


def files_of(recording):
    """The recording, the files that reading it opens, and those in which its session goes on."""
    source = open_source(recording)
    api.read_all(source, redact=False)
    thread = THREAD.search(recording.name)
    later = recording.parent.glob(f"rollout-*{thread[0]}*.jsonl") if thread else ()
    inside = [path for path in recording.with_suffix("").rglob("*") if path.is_file() and ".truth." not in path.name]
    return sorted({*source.transcript.inputs, *later, *inside}, key=lambda path: (path != recording, path))


def append_bytes(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(data)


def file_steps(recording, folder, chance):
    timed = []
    for path in files_of(recording):
        copy, data = folder / path.relative_to(recording.parent), path.read_bytes()
        if path.suffix == ".zst" or (path != recording and path.suffix != ".jsonl"):
            append_bytes(copy, data)
            continue
        moment = first[1] if (first := TIME.search(data)) else b""
        for line in data.splitlines(keepends=True):
            moment = max(moment, *TIME.findall(line), b"")
            cut = chance.choice([0, len(line) - 1, chance.randrange(len(line))])
            timed += [(moment, partial(append_bytes, copy, piece)) for piece in (line[:cut], line[cut:]) if piece]
    append_bytes(folder / recording.name, b"")
    return [step for _, step in sorted(timed, key=lambda pair: pair[0])]


def unfinished(value):
    """A stored message or part as it was before its calls returned."""
    if isinstance(value, list):
        return [unfinished(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "status" in value and "input" in value:
        return {"status": "running", "input": value["input"]}
    return {key: unfinished(item) for key, item in value.items() if key not in ("completed", "finish", "error")}


def database_steps(recording, session, folder):
    family = open_store(recording).family(session)
    db = sqlite3.connect(shutil.copyfile(recording, folder / recording.name), isolation_level=None)
    db.executescript("pragma journal_mode = wal; pragma synchronous = off")
    db.row_factory = sqlite3.Row
    tables, timed = {name for (name,) in db.execute("select name from sqlite_master")}, []
    for table in tables & {"session", "session_v2"}:
        db.execute(f"delete from {table} where id not in ({','.join('?' * len(family))})", family)
    for table in sorted(tables & {"message", "part", "session_message"}):
        for row in [dict(row) for row in db.execute(f"select * from {table}") if row["session_id"] in family]:
            begun = row | {"time_updated": row["time_created"], "data": json.dumps(unfinished(json.loads(row["data"])))}
            write = partial(db.execute, f"insert or replace into {table} values ({','.join('?' * len(row))})")
            timed += [(state["time_updated"], partial(write, list(state.values()))) for state in (begun, row)]
        db.execute(f"delete from {table}")
    return [*(step for _, step in sorted(timed, key=lambda pair: pair[0])), db.close]


def storage_steps(recording, folder):
    shutil.copytree(recording / "session", folder / recording.name / "session")
    (folder / recording.name / "message").mkdir()
    paths = sorted([*recording.glob("message/*/*"), *recording.glob("part/*/*")], key=lambda path: path.name[4:])
    return [partial(append_bytes, folder / path.relative_to(recording.parent), path.read_bytes()) for path in paths]


def steps_of(recording, session, folder, chance):
    if session is None:
        return file_steps(recording, folder, chance)
    if recording.is_dir():
        return storage_steps(recording, folder)
    return database_steps(recording, session, folder)


def pauses(recording, session, folder, count):
    """Writes the recording into the folder, and yields about `count` times on the way and once at the end."""
    chance = random.Random(recording.name)
    steps = steps_of(recording, session, folder, chance)
    chosen = set(chance.sample(range(len(steps)), min(count, len(steps))))
    for number, step in enumerate(steps):
        step()
        if number in chosen:
            yield
    yield


# What is compared


def facts(session):
    """All that a page is drawn from."""
    return replace(session, history=None), [change.to_dict() for change in session.changes]


class Screen:
    """What `show --follow` has printed."""

    def __init__(self, redraws):
        self.follower, self.lines = Follower(Writer(), Filter(), redraws=redraws), []

    def show(self, update, is_last=False):
        if update:
            self.follower.take(update)
        lines = self.follower.finished(WIDTH, is_last=is_last)
        self.lines += ["".join(segment.text for segment in line) for line in lines]


def apply(comparison, items):
    """Keeps items by key, as a viewer that is told only of changes does."""
    assert comparison.new_keys == {item.key for item in comparison.changed if item.key not in items}
    for item in comparison.withdrawn:
        del items[item.key]
    items.update((item.key, item) for item in comparison.changed)


def without_time(line):
    return re.sub(r"  +[\d.hms ]+$", "", line)


def check(recording, session, folder, count):
    opener = partial(open_source, folder / recording.name, session)
    watch, screens = None, [Screen(redraws=False), Screen(redraws=True)]
    items = {}
    for pause, _ in enumerate(pauses(recording, session, folder, count)):
        fresh = Watch(opener, redact=True)
        fresh.poll()
        watch = watch or Watch(opener, redact=True)
        deadline = time.monotonic() + PATIENCE_SECONDS  # a watcher looks for new files only now and then
        while True:
            watch.poll()
            if update := watch.update():
                apply(update.items, items)
            for screen in screens:
                screen.show(update)
            if facts(watch.session) == facts(fresh.session) or time.monotonic() > deadline:
                break
            time.sleep(0.002)
        assert not watch.trouble
        assert facts(watch.session) == facts(fresh.session), f"at pause {pause}"
        assert items == {item.key: item for item in items_in(fresh.session.turns)}, f"items at pause {pause}"
    expected = Screen(redraws=False)
    expected.show(fresh.update(), is_last=True)
    for screen in screens:
        screen.show(None, is_last=True)
        assert set(map(without_time, expected.lines)) - set(map(without_time, screen.lines)) == set()
    return watch.session


def check_stream(recording):
    """`Stream` is told of changes entry by entry, and they must add up to the same items."""
    source, items = Source("the stream", reader_for), {}
    assembly = Assembly(source.transcript)
    for line in recording.read_bytes().splitlines(keepends=True):
        source.feed.framer.feed(line)
        source.pump()
        apply(assembly.refresh(), items)
    source.close()
    apply(assembly.refresh(), items)
    assert items.keys() == {item.key for item in items_in(assembly.session().turns)}


def recordings_in(folder):
    """Each path that toolrows reads, with each session if it is a store."""
    for path in sorted(folder.rglob("*")):
        if ".truth." in path.name or "storage" in path.parent.parts:
            continue
        try:
            if store := open_store(path):
                yield from ((path, one.id) for one in store.sessions() if one.is_listed and store.path == path)
            else:
                api.load(path)
                yield path, None
        except Error:
            continue


if __name__ == "__main__":
    failures = total = 0
    for path, session_id in recordings_in(Path(sys.argv[1])):
        total += 1
        with tempfile.TemporaryDirectory() as scratch:
            try:
                check(path, session_id, Path(scratch), int(sys.argv[2]) if sys.argv[2:] else 100)
                if path.suffix in (".jsonl", ".sse"):
                    check_stream(path)
            except (AssertionError, Error) as failure:
                failures += 1
                print(path, session_id or "", repr(failure), flush=True)
    print(f"{total - failures} of {total} hold")
    sys.exit(bool(failures))
