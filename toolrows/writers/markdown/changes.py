"""The net change, one diff for each file."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from toolrows.files.net import captions
from toolrows.model.net import NetChange, NetFile, NetHunk
from toolrows.text import words
from toolrows.writers.markdown.text import code, counts, fence, inline


def every_file(changes: NetChange) -> Iterator[str]:
    yield _joined(f"**{captions.total(changes)}**", counts(changes.counts), inline(captions.total_mark(changes)))
    yield from files(changes)


def files(changes: Sequence[NetFile]) -> Iterator[str]:
    for change in changes:
        remark = captions.remark(change)
        mark = inline(captions.mark(change))
        yield _joined(code(change.path), remark and f"({inline(remark)})", counts(change.counts), mark)
        yield inline(captions.inexact(change))
        if change.hunks:
            yield diff(change)
    yield from map(inline, captions.footnotes(changes))


def diff(change: NetFile) -> str:
    return fence("\n@@\n".join("\n".join(_lines(part)) for part in change.hunks), "diff")


def _lines(part: NetHunk) -> Iterator[str]:
    """A code block has no margin for marks, so a remark in git's manner follows the lines that no call changed."""
    lines = zip(part.hunk.text.split("\n"), part.unattributed, strict=True)
    for is_unattributed, group in groupby(lines, key=lambda pair: pair[1]):
        run = [line for line, _ in group]
        yield from run
        if is_unattributed:
            yield f"\\ {captions.NO_CALL} changed the {words.count(len(run), 'line')} above"


def _joined(*pieces: str) -> str:
    return " ".join(filter(None, pieces))
