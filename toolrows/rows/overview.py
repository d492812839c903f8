"""A whole session at a glance: what changed, what failed, what was slow."""

from collections import Counter
from heapq import nlargest

from msgspec import Struct

from toolrows import harnesses
from toolrows.harnesses import names
from toolrows.model.actions import Changes
from toolrows.model.changes import Change, Counts
from toolrows.model.session import Row, Session, Turn, Usage
from toolrows.text import paths, words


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


def facts(session: Session, calls: int) -> list[str]:
    """The line under a session's title."""
    worked = sum(turn.duration_ms or 0 for turn in session.turns)
    parts = [
        harnesses.label(session.harness),
        project(session.workspace),
        words.count(len(session.turns), "turn"),
        words.count(calls, "call"),
        words.elapsed(worked) if worked else "",
    ]
    return list(filter(None, parts))


def harness_label(name: str) -> str:
    return harnesses.label(name)


def project(workspace: str | None) -> str:
    return paths.split(workspace or "")[1].rstrip("/\\")


def remarks(session: Session) -> list[str]:
    """What a reader should know about how the session was read."""
    masked = [f"{words.count(session.masked, 'secret')} masked"] if session.masked else []
    return [*session.warnings, *masked]


def heading(turn: Turn) -> str:
    text = turn.prompt.text if turn.prompt else ""
    return words.one_line(text[:1000].replace("`", ""), 120) or ("Image" if turn.prompt else "No prompt recorded")


def spending(turns: tuple[Turn, ...]) -> str:
    """The models and tokens of some turns."""
    parts = list(dict.fromkeys(turn.model for turn in turns if turn.model))
    if spent := [turn.usage for turn in turns if turn.usage]:
        usage = Usage(*map(sum, zip(*spent, strict=True)))
        tokens = f"{words.amount(usage.input)} tokens in, {words.amount(usage.output)} out"
        parts.append(tokens + (f", {words.amount(usage.cached)} cached" if usage.cached else ""))
    return " · ".join(parts)


def slowest(rows: list[Row], n: int) -> list[Row]:
    return nlargest(n, (row for row in rows if row.duration_ms), key=lambda row: row.duration_ms or 0)


def by_tool(rows: list[Row]) -> list[tuple[str, int]]:
    return Counter(names.identify(row.call)[1] for row in rows).most_common()


def by_server(rows: list[Row]) -> list[tuple[str, int]]:
    return Counter(row.server for row in rows if row.server).most_common()


def stopped(rows: list[Row]) -> list[tuple[str, int]]:
    return Counter[str](row.outcome for row in rows if row.outcome in ("declined", "cancelled")).most_common()
