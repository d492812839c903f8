"""The net change, one diff for each file."""

from collections.abc import Iterator

from toolrows.files.net import captions
from toolrows.model.net import NetChange, NetFile
from toolrows.writers.markdown.text import code, counts, fence, inline


def every_file(changes: NetChange) -> Iterator[str]:
    yield f"**{captions.total(changes)}** {counts(changes.counts)}".rstrip()
    for change in changes:
        yield from file(change)
    yield captions.other_files(changes)


def file(change: NetFile) -> Iterator[str]:
    remark = captions.remark(change)
    yield " ".join(filter(None, (code(change.path), remark and f"({inline(remark)})", counts(change.counts))))
    yield inline(captions.inexact(change))
    if change.hunks:
        yield diff(change)


def diff(change: NetFile) -> str:
    return fence("\n@@\n".join(part.hunk.text for part in change.hunks), "diff")
