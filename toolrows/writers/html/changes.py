"""The net change: what its templates need. On a page a file's diff is a card, and travels as cards do."""

from collections.abc import Iterable
from hashlib import blake2s
from itertools import groupby, takewhile

from markupsafe import Markup
from msgspec.structs import replace

from toolrows import limits
from toolrows.files.net import captions
from toolrows.model.changes import Hunk
from toolrows.model.net import NetFile, NetHunk, Origin
from toolrows.model.session import Row
from toolrows.rows import filters
from toolrows.writers import syntax
from toolrows.writers.html import spans

_NOBODY = f'<span class="tr-by tr-nobody" title="{captions.NO_CALL}"></span>'


def _digest(texts: Iterable[str]) -> str:
    return blake2s("\0".join(texts).encode(errors="replace"), digest_size=5).hexdigest()


def anchor(change: NetFile, view: str = "") -> str:
    """The id of a file on a page, and the key of its card. `view` is the id of the narrowed view that it is in."""
    own = "f" + _digest([change.path])
    return f"{view}-{own}" if view else own


def version(change: NetFile) -> str:
    """It changes when the diff does, which takes away the mark that it was viewed."""
    return _digest([change.change, change.why or "", *change.origins, *(part.hunk.text for part in change.hunks)])


def line_count(hunk: Hunk) -> int:
    return hunk.text.count("\n") + 1


def height(change: NetFile) -> int:
    """Roughly, in lines."""
    return sum(line_count(part.hunk) + 2 for part in change.hunks)


def weight(change: NetFile) -> int:
    """Its characters, with those of the context that can be opened."""
    return sum(len(hunk.text) for part in change.hunks for hunk in (part.above, part.hunk, part.below) if hunk)


def without_unseen_lines(changes: Iterable[NetFile], rows: Iterable[Row]) -> list[NetFile]:
    """For an export. Whoever shares one reads its rows, so the context that can be opened stops where theirs does."""
    files = list(changes)
    reserves = (hunk for file in files for part in file.hunks for hunk in (part.above, part.below) if hunk)
    unseen = {line.strip() for hunk in reserves for line in hunk.text.split("\n")} - {""}
    for row in rows:
        if unseen:
            unseen.difference_update(map(str.strip, filters.file_lines(row)))
    return [replace(file, hunks=tuple(_with_seen_context(part, unseen) for part in file.hunks)) for file in files]


def _with_seen_context(part: NetHunk, unseen: set[str]) -> NetHunk:
    def seen(lines: Iterable[str]) -> list[str]:
        return list(takewhile(lambda line: line.strip() not in unseen, lines))

    above = below = None
    if part.above and (kept := seen(reversed(part.above.text.split("\n")))):
        cut = line_count(part.above) - len(kept)
        old_start, new_start = (start and start + cut for start in (part.above.old_start, part.above.new_start))
        above = replace(part.above, text="\n".join(reversed(kept)), old_start=old_start, new_start=new_start)
    if part.below and (kept := seen(part.below.text.split("\n"))):
        below = replace(part.below, text="\n".join(kept))
    return replace(part, above=above, below=below)


def affordable(changes: Iterable[NetFile]) -> set[str]:
    """The anchors of the files that one document's budget can colour, smallest first."""
    budget = limits.HIGHLIGHT_CHANGES_CHARS
    anchors = set()
    for change in sorted(changes, key=weight):
        budget -= weight(change)
        if budget < 0:
            break
        anchors.add(anchor(change))
    return anchors


def context(hunk: Hunk, change: NetFile, colour: syntax.Colour | None) -> Markup:
    return lines(NetHunk(hunk), change, colour, linked=False)


def lines(part: NetHunk, change: NetFile, colour: syntax.Colour | None, linked: bool) -> Markup:
    """Runs of changed and of unchanged lines are apart, so that a stylesheet can lay them side by side."""
    drawn = list(filter(None, syntax.diff([part.hunk], change.row_path, colour=colour)))
    authors = part.authors or (None,) * len(drawn)
    has_several = len(set(authors) - {None}) > 1 or any(part.unattributed)
    html: list[str] = []
    section = ""
    end = 0
    for (sign, key), alike in groupby(zip([line.sign for line in drawn], authors, strict=True)):
        start, end = end, end + len(list(alike))
        run = drawn[start:end]
        kind = {" ": "tr-same", "\\": section or "tr-same"}.get(sign, "tr-pair")
        if kind != section:
            if section:
                html.append("</section>")
            html.append(f'<section class="{kind}">')
            section = kind
        if part.unattributed[start]:
            html += spans.diff_lines(run, after=_NOBODY)
        elif origin := change.origins.get(key or ""):
            by = f' data-by="{origin.row.number}"'
            label = _label(origin, linked) if has_several else ""
            html += spans.diff_lines(run[:1], attributes=by, after=label)
            html += spans.diff_lines(run[1:], attributes=by)
        else:
            html += spans.diff_lines(run)
    return Markup("".join(html) + "</section>")


def _label(origin: Origin, linked: bool) -> str:
    """The number is drawn by the stylesheet, so that it is not copied with the code."""
    row = origin.row
    if not linked:
        return f'<span class="tr-by" data-number="{row.number}"></span>'
    return f'<a class="tr-by" href="#e{row.key}" data-number="{row.number}" tabindex="-1" aria-hidden="true"></a>'
