"""A session's summary as lines: whole, or cut to one screen."""

from collections.abc import Iterator

from rich.segment import Segment
from rich.style import Style

from toolrows.model.blocks import Tone
from toolrows.model.session import Row
from toolrows.rows import captions
from toolrows.text import escapes
from toolrows.verdict import wording
from toolrows.verdict.record import Summary
from toolrows.verdict.wording import Entry, Section
from toolrows.writers.terminal import cards, theme
from toolrows.writers.terminal.segments import (
    Line,
    cells,
    clip,
    clip_start,
    hang,
    icon,
    paragraph,
    piece,
    width_of,
    wrap,
)

LinkedLine = tuple[Line, Row | None]  # a line, and the call that it leads to

_MARKS: dict[Tone, str] = {"good": "✓", "bad": "✗", "busy": "◌", "plain": "•"}
_ERROR_LINES = 3
_ROOMY_HEIGHT = 30  # below this, blank lines would crowd out entries
_SHORTEST_TEXT = 28


def lines(summary: Summary, width: int, height: int | None = None, *, hint: str = "") -> Iterator[LinkedLine]:
    """With no `height`, nothing is left out or clipped. With one, `hint` says how to see the rest."""
    sections = wording.sections(summary)
    head = _head(summary, width, whole=height is None)
    yield from ((line, None) for line in head)
    if height is None:
        for section in sections:
            yield [], None
            yield from ((line, None) for line in wrap(_heading(section, hidden=0), width))
            yield from _entries(summary, section.entries, width, whole=True)
        return
    gap: list[LinkedLine] = [([], None)] if height >= _ROOMY_HEIGHT else []
    room = height - len(head) - len(sections) * (1 + len(gap))
    if hint:  # it is the last line, and the shell's prompt after it needs one too
        room -= len(gap) + 2
    shares = _shares(sections, room)
    for section, share in zip(sections, shares, strict=True):
        yield from gap
        yield clip(_heading(section, hidden=len(section.entries) - share), width), None
        yield from _entries(summary, section.entries[:share], width, whole=False)
    if sections and hint:
        yield from gap
        yield clip([Segment(hint, theme.DIM)], width), None


def _head(summary: Summary, width: int, *, whole: bool) -> list[Line]:
    session = summary.session
    verdict, tone = wording.headline(summary)
    if tone == "plain":
        style = theme.BOLD
    else:
        style = theme.BOLD + theme.TONES[tone]
    head = [
        [piece(captions.title(session.title), theme.BOLD)],
        [piece(" · ".join(captions.facts(session, len(summary.rows))), theme.DIM)],
        [],
        [icon(_MARKS[tone], style), Segment(verdict, style)],
    ]
    head = [part for line in head for part in _within(line, width, whole=whole)]
    if summary.error:
        error = paragraph(escapes.line_ends(escapes.strip(summary.error)).strip(), width - 2, theme.BAD)
        if not whole and len(error) > _ERROR_LINES:
            error[_ERROR_LINES - 1 :] = [clip([*error[_ERROR_LINES - 1], Segment(" …")], width - 2)]
        head += hang([Segment("  ")], error)
    return head


def _within(line: Line, width: int, *, whole: bool) -> list[Line]:
    if whole:
        return wrap(line, width)
    return [clip(line, width)]


def _shares(sections: list[Section], room: int) -> list[int]:
    """Entries are dealt out in turn, so a short list is whole and long ones share the rest."""
    shares = [0] * len(sections)
    for depth in range(max(room, 0)):
        for position, section in enumerate(sections):
            if shares[position] == depth < len(section.entries):
                size = 2 if _has_second_line(section.entries[depth]) else 1
                # Of what was spent, the heading has the sum, so its entries come last.
                if size <= room and section.name != "spending":
                    shares[position] = depth + 1
                    room = room - size
    if sections and sections[-1].name == "spending":
        shares[-1] = min(len(sections[-1].entries), max(room, 0))
    return shares


def _heading(section: Section, *, hidden: int) -> Line:
    line = [Segment(section.heading, theme.BOLD)]
    if hidden:
        line.append(Segment(f" ({hidden:,} more)", theme.DIM))
    if section.tally:
        line.append(Segment(f" · {section.tally}"))
    line += cards.counts(section.counts)
    aside = section.note or (section.place and f"in {section.place}")
    if aside:
        return [*line, piece(f" · {aside}".replace("\n", " "), theme.DIM)]
    return line


def _has_second_line(entry: Entry) -> bool:
    return bool(entry.detail) and entry.tone == "bad"


def _entries(summary: Summary, entries: list[Entry], width: int, *, whole: bool) -> Iterator[LinkedLine]:
    digits = len(str(summary.rows[-1].number)) + 1 if summary.rows else 0
    labels = max((len(entry.label) for entry in entries), default=0)
    for entry in entries:
        number = f"#{entry.row.number}" if entry.row else ""
        tone = None if entry.tone == "plain" else theme.TONES[entry.tone]
        lead = [Segment(f"  {number:>{digits}}  ", theme.DIM), Segment(entry.label.ljust(labels + 2), tone)]
        if width - width_of(lead) < _SHORTEST_TEXT:
            lead = [Segment(f"{number} " if number else "", theme.DIM), Segment(f"{entry.label} ", tone)]
        room = max(width - width_of(lead), 4)
        if whole:
            drawn = wrap([_text(entry), *_remarks(entry)], room)
        else:
            drawn = [_fitted(entry, room)]
        if _has_second_line(entry):
            cause = [piece(entry.detail, theme.DIM)]
            drawn += _within(cause, room, whole=whole)
        yield from ((clip(line, width), entry.row) for line in hang(lead, drawn))


def _text(entry: Entry) -> Segment:
    return piece(" ".join(entry.text.split("\n")), Style(underline=True) if entry.link else None)


def _remarks(entry: Entry) -> Line:
    place = f"in {entry.place}" if entry.place else ""
    remark = entry.remark
    if entry.detail and not _has_second_line(entry):
        remark = f"{remark}: {entry.detail}"
    line = cards.counts(entry.counts)
    if text := " · ".join(filter(None, (remark, place))):
        line.append(piece("  " + text.replace("\n", " "), theme.DIM))
    return line


def _fitted(entry: Entry, width: int) -> Line:
    """A long command gives way to what is said about it, and a path loses its start."""
    text = _text(entry)
    remarks = _remarks(entry)
    room = max(width - width_of(remarks), min(width // 2, cells(text.text)))
    if entry.style == "path":
        shown = [Segment(clip_start(text.text, room))]
    else:
        shown = clip([text], room)
    return clip([*shown, *remarks], width)
