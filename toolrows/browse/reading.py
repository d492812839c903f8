"""Reads a session in a thread, a slice at a time, and then goes on following it."""

import time
from collections.abc import Callable, Iterator

from msgspec import Struct

from toolrows.browse.conversation import Outliner
from toolrows.browse.document import Outline
from toolrows.live.watch import POLL_SECONDS, Watch
from toolrows.model.session import Row, Session
from toolrows.readers.sources import Source
from toolrows.rows.folding import Node

Opener = Callable[[], Source]


class Snapshot(Struct, frozen=True):
    """A session as it stood at one moment, with all that is too slow to work out while a key waits."""

    session: Session
    outline: Outline[Node]
    calls: int
    failures: int
    loading: bool  # there is more in the source already


def snapshots(open_source: Opener, redact: bool) -> Iterator[Snapshot | None]:
    """One after each slice and each change. None means that nothing is new, and lets the caller stop."""
    watch, outliner, standing = Watch(open_source, redact), Outliner(), None
    while not watch.source.closed:
        changed = watch.poll()
        if changed or watch.standing != standing:
            standing, session = watch.standing, watch.session
            outline = outliner.outline(session.turns)
            rows = [entry.node for entry in outline.entries if isinstance(entry.node, Row)]
            yield Snapshot(session, outline, len(rows), sum(row.failed for row in rows), loading=False)
        else:
            yield None
        time.sleep(POLL_SECONDS)
