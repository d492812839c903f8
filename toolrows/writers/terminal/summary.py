"""A session's summary as lines: whole, or in brief."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from rich.segment import Segment
from rich.style import Style

from toolrows.model.session import Row
from toolrows.rows import captions
from toolrows.text import escapes
from toolrows.verdict import wording
from toolrows.verdict.headline import headline
from toolrows.verdict.record import Summary
from toolrows.verdict.wording import Entry, Section, SectionName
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
    text_of,
    width_of,
    wrap,
)

LinkedLine = tuple[Line, Row | None]  # a line, and the call that it leads to
DrawnEntry = list[LinkedLine]

_ERROR_LINES = 3
_PROSE_LINES = 2
_PROSE_CELLS = 100
# Who gets the room in a brief summary. In turn, each section is filled up to so many entries, as far as they fit.
_DEALS: tuple[tuple[SectionName, int], ...] = (
    *(("problems", 4), ("checks", 4), ("files", 1), ("failures", 1), ("task", 3), ("effects", 3), ("files", 3)),
    *(("spending", 1), ("problems", 20), ("task", 6), ("effects", 8), ("files", 5), ("failures", 3), ("spending", 2)),
)
_ROOMY_HEIGHT = 30  # below this, blank lines would crowd out entries
_SHORTEST_TEXT = 28


def lines(summary: Summary, width: int, height: int | None = None, *, hint: str = "") -> Iterator[LinkedLine]:
    """With no `height`, nothing is left out or clipped. With one, it is brief, and `hint` says how to see the rest."""
    sections = wording.sections(summary)
    head = _head(summary, width, whole=height is None)
    yield from ((line, None) for line in head)
    if height is None:
        for section in sections:
            yield [], None
            yield from ((line, None) for line in wrap(_heading(section), width))
            yield from chain.from_iterable(_entries(summary, section.entries, width, whole=True))
        return
    gap: list[LinkedLine] = [([], None)] if height >= _ROOMY_HEIGHT else []
    room = height - len(head)
    if hint:
        room -= len(gap) + 1
    sections = sections[: max(room, 0)]  # on a tiny screen, not even every heading fits
    room -= len(sections) * (1 + len(gap))
    drawn = {section.name: _entries(summary, section.in_brief[:height], width) for section in sections}
    shares = _shares(drawn, room)
    for section in sections:
        share = shares[section.name]
        yield from gap
        heading = _heading(section)
        hidden = len(section.in_brief) - share
        if hidden and section.name != "spending":  # whose tally does not count its entries
            more = Segment(f" · {hidden:,} not shown", theme.DIM)
            if width_of([*heading, more]) <= width:
                heading.append(more)
        yield _start_of_heading(heading, width), None
        yield from chain.from_iterable(drawn[section.name][:share])
    if sections and hint:
        yield from gap
        yield clip([Segment(hint, theme.DIM)], width), None


def resuming(command: str, width: int) -> list[Line]:
    """The command is never clipped, since it is there to be copied."""
    if not command:
        return []
    return wrap([Segment("Resume: ", theme.DIM), piece(command)], width)


def _head(summary: Summary, width: int, *, whole: bool) -> list[Line]:
    session = summary.session
    verdict, tone = headline(summary)
    if tone == "plain":
        style = theme.BOLD
    else:
        style = theme.BOLD + theme.TONES[tone]
    head = [
        [piece(captions.title(session.title), theme.BOLD)],
        [piece(" · ".join(captions.facts(session, len(summary.rows))), theme.DIM)],
        [],
    ]
    head = [part for line in head for part in _within(line, width, whole=whole)]
    head += hang([icon(theme.MARKS[tone], style)], paragraph(verdict, width - 2, style))
    if summary.error:
        text = escapes.line_ends(escapes.strip(summary.error)).strip()
        error = _start_of(text, width - 2, most=None if whole else _ERROR_LINES, style=theme.BAD)
        head += hang([Segment("  ")], error)
    return head


def _within(line: Line, width: int, *, whole: bool) -> list[Line]:
    if whole:
        return wrap(line, width)
    return [clip(line, width)]


def _shares(drawn: dict[SectionName, list[DrawnEntry]], room: int) -> Counter[SectionName]:
    """How many entries of each section are shown."""
    shares: Counter[SectionName] = Counter()
    for name, most in _DEALS:
        for entry in drawn.get(name, [])[shares[name] : most]:
            if len(entry) > room:
                break
            shares[name] += 1
            room -= len(entry)
    return shares


def _heading(section: Section) -> Line:
    line = [Segment(section.heading, theme.BOLD)]
    if section.tally:
        line.append(Segment(f" · {section.tally}"))
    line += cards.counts(section.counts)
    if section.note:
        line.append(piece(f" · {section.note}", theme.DIM))
    return line


def _start_of_heading(heading: Line, width: int) -> Line:
    """A tally that is too long loses whole counts, as half of one could be misread."""
    kept = text_of(clip(heading, width))
    if width_of(heading) <= width or ", " not in kept:
        return clip(heading, width)
    end = max(kept.rfind(", "), kept.rfind(" · "))
    return clip(heading, min(cells(kept[:end]) + 1, width))


def _has_second_line(entry: Entry) -> bool:
    return bool(entry.detail) and entry.style != "path"


def _entries(summary: Summary, entries: list[Entry], width: int, *, whole: bool = False) -> list[DrawnEntry]:
    digits = len(str(summary.rows[-1].number)) + 1 if summary.rows else 0
    labels = max((len(entry.label) for entry in entries), default=0)
    return [_entry(entry, width, digits=digits, labels=labels, whole=whole) for entry in entries]


def _entry(entry: Entry, width: int, *, digits: int, labels: int, whole: bool) -> DrawnEntry:
    number = f"#{entry.row.number}" if entry.row else ""
    tone = None if entry.tone == "plain" else theme.TONES[entry.tone]
    lead = [Segment(f"  {number:>{digits}}  ", theme.DIM), Segment(entry.label.ljust(labels + 2), tone)]
    if width - width_of(lead) < _SHORTEST_TEXT:
        lead = [Segment(f"{number} " if number else "", theme.DIM), Segment(f"{entry.label} ", tone)]
    room = max(width - width_of(lead), 4)
    if entry.style == "prose":
        drawn = _start_of(entry.text, min(room, _PROSE_CELLS), most=None if whole else _PROSE_LINES)
    elif whole:
        drawn = wrap([_text(entry), *_aside(entry, _remarks(entry))], room)
    else:
        drawn = [_fitted(entry, room)]
    if _has_second_line(entry):
        drawn += _within([piece(entry.detail, theme.DIM)], room, whole=whole)
    return [(clip(line, width), entry.row) for line in hang(lead, drawn)]


def _start_of(text: str, width: int, *, most: int | None, style: Style | None = None) -> list[Line]:
    drawn = paragraph(text, width, style)
    if most and len(drawn) > most:
        drawn[most - 1 :] = [clip([*drawn[most - 1], Segment(" …")], width)]
    return drawn


def _text(entry: Entry) -> Segment:
    return piece(" ".join(entry.text.split("\n")), Style(underline=True) if entry.link else None)


def _remarks(entry: Entry) -> list[str]:
    """From the most to the least needed."""
    remarks = entry.remark.split(" · ")
    if entry.place:
        remarks.append(f"in {entry.place}")
    if not _has_second_line(entry):
        remarks.append(entry.detail)
    return [remark.replace("\n", " ") for remark in remarks if remark]


def _aside(entry: Entry, remarks: list[str]) -> Line:
    line = cards.counts(entry.counts)
    if remarks:
        line.append(piece("  " + " · ".join(remarks), theme.DIM))
    return line


def _fitted(entry: Entry, width: int) -> Line:
    """Remarks give way to the text, all but the first. Then a command loses its end, and a path its start."""
    text = _text(entry)
    said = _remarks(entry)
    while len(said) > 1 and cells(text.text) + width_of(_aside(entry, said)) > width:
        said.pop()
    remarks = _aside(entry, said)
    room = max(width - width_of(remarks), min(width // 2, cells(text.text)))
    if entry.style == "path":
        shown = [Segment(clip_start(text.text, room))]
    else:
        shown = clip([text], room)
    return clip([*shown, *remarks], width)
