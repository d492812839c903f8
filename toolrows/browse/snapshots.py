"""Reads a session in a thread, a slice at a time, and then goes on following it."""

import time
from collections.abc import Callable, Iterator
from functools import partial

from msgspec import Struct

from toolrows.browse.conversation import Outliner
from toolrows.browse.document import Outline
from toolrows.live.watch import POLL_SECONDS, Watch
from toolrows.model.session import Row, Session
from toolrows.reading.sources import Source
from toolrows.redaction import Redact
from toolrows.rows import captions, failed
from toolrows.rows.folding import Node

Opener = Callable[[], Source]

_READING_SHARE = 8  # while loading, this many times longer is spent on reading than on snapshots


class Snapshot(Struct, frozen=True, kw_only=True):
    """A session as it stood at one moment, with all that is too slow to work out while a key waits."""

    session: Session
    outline: Outline[Node]
    calls: int
    failures: frozenset[str]  # their keys
    loading: bool  # the first reading has not reached the end yet
    trouble: str  # why the source cannot be read for now
    loss: str  # what has gone from the transcript since the last snapshot


def snapshots(open_source: Opener, redact: Redact) -> Iterator[Snapshot | None]:
    """Yields a snapshot now and then while loading, and one for each later change.

    In between it yields None, which gives the caller a chance to stop.
    """
    watch = Watch(open_source, redact)
    outliner = Outliner()
    snapshot = partial(_snapshot, watch, outliner)
    due = 0.0
    watch.poll(in_slices=True)
    while watch.behind:
        began = time.monotonic()
        if began > due and not watch.source.transcript.is_empty:
            yield snapshot(loading=True)
            due = began + (time.monotonic() - began) * _READING_SHARE
        yield None
        watch.poll(in_slices=True)
    yield snapshot(loading=False)
    while not watch.is_finished:
        time.sleep(POLL_SECONDS)
        session = watch.session
        trouble = watch.trouble
        news = None
        watch.poll()
        if watch.session is not session or watch.trouble != trouble:
            news = snapshot(loading=False)
        yield news


def _snapshot(watch: Watch, outliner: Outliner, *, loading: bool) -> Snapshot:
    if update := watch.update():
        outliner.take(update)
    outline = outliner.outline()
    rows = [entry.node for entry in outline.entries if isinstance(entry.node, Row)]
    return Snapshot(
        session=watch.session,
        outline=outline,
        calls=len(rows),
        failures=frozenset(row.key for row in failed.among(rows)),
        loading=loading,
        trouble=watch.trouble,
        loss=captions.loss(update.lost) if update and update.lost else "",
    )
