"""A whole session at a totals: what changed, what failed, what was slow."""

from collections import Counter
from heapq import nlargest

from msgspec import Struct

from toolrows.harnesses import names
from toolrows.model.actions import Changes
from toolrows.model.changes import Change, Counts
from toolrows.model.session import Row, Session
from toolrows.text import words


class FileTotal(Struct):
    path: str
    first: Row
    change: Change
    added: int = 0
    removed: int = 0
    uncounted: int = 0


class Overview(Struct):
    rows: list[Row]
    files: list[FileTotal]
    counts: Counts
    uncounted: int  # edits that happened, but whose size the transcript does not give
    failures: list[Row]

    @property
    def caveat(self) -> str:
        return f"{words.count(self.uncounted, 'edit')} could not be counted" if self.uncounted else ""


def overview(session: Session) -> Overview:
    rows, files, uncounted = session.rows, dict[str, FileTotal](), 0
    for row in rows:
        if row.action.kind != "edit" or row.outcome != "ok":
            continue
        known = isinstance(row.action.content, Changes) and row.action.content.confirmed
        missing = not row.files and not known
        for file in row.files:
            total = files.get(file.path) or files.setdefault(file.path, FileTotal(file.path, row, file.change))
            total.change = (
                file.change if file.change in ("deleted", "renamed") or total.change == "deleted" else total.change
            )
            total.added += file.added or 0
            total.removed += file.removed or 0
            if file.added is None or file.removed is None:
                total.uncounted += 1
                missing = True
        uncounted += missing
    counts = Counts(sum(file.added for file in files.values()), sum(file.removed for file in files.values()))
    return Overview(rows, list(files.values()), counts, uncounted, [row for row in rows if row.failed])


def slowest(rows: list[Row], n: int) -> list[Row]:
    return nlargest(n, (row for row in rows if row.duration_ms), key=lambda row: row.duration_ms or 0)


def by_tool(rows: list[Row]) -> list[tuple[str, int]]:
    return Counter(names.identify(row.call)[1] for row in rows).most_common()


def by_server(rows: list[Row]) -> list[tuple[str, int]]:
    return Counter(row.server for row in rows if row.server).most_common()


def stopped(rows: list[Row]) -> list[tuple[str, int]]:
    return Counter[str](row.outcome for row in rows if row.outcome in ("declined", "cancelled")).most_common()
