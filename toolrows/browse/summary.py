"""The summary as a document, whose entries lead to calls."""

from collections.abc import Iterable
from itertools import groupby

from msgspec import Struct

from toolrows.browse.document import Document, Drawn, Entry, Outline
from toolrows.finding.resuming import resume_command
from toolrows.model.session import Row, Session
from toolrows.rows import captions, excerpts
from toolrows.rows.excerpts import Place
from toolrows.text import matching, words
from toolrows.verdict import record
from toolrows.writers.terminal import summary, theme
from toolrows.writers.terminal.segments import Line, paragraph, text_of


class Passage(Struct, frozen=True):
    lines: list[Line]
    row: Row | None


class Summary(Document[Passage]):
    empty = "Reading…"

    def __init__(self) -> None:
        super().__init__()
        self._summary: record.Summary | None = None  # kept, as a new width needs only new lines

    def outline_of(self, session: Session, width: int, height: int | None = None) -> Outline[Passage]:
        """With a `height`, it is cut to fit."""
        from toolrows.verdict.summary import summarise  # its tables would slow the first screen

        if self._summary is None or self._summary.session is not session:
            self._summary = summarise(session)
        led = list(summary.lines(self._summary, width, height))
        if height is None and (remarks := captions.remarks(session)):
            led.append(([], None))
            led += [(line, None) for text in remarks for line in paragraph(words.capitalised(text), width, theme.DIM)]
        if height is None and (last := summary.resuming(resume_command(session), width)):
            led += [(line, None) for line in ([], *last)]
        # The whole summary is under the session's own heading, and need not repeat it.
        return Outline(_entries(led)[1:] if height is None else _entries(led))

    def draw(self, entry: Entry[Passage], width: int) -> Drawn:
        return Drawn(entry.node.lines)

    def call(self, entry: Entry[Passage]) -> Row | None:
        return entry.node.row

    def place(self, entry: Entry[Passage]) -> Place | None:
        row = entry.node.row
        if row and self._summary:
            return excerpts.place(row, self._summary.session.workspace)
        return None

    def holds(self, entry: Entry[Passage], query: str) -> bool:
        return any(matching.holds(text_of(line), query) for line in entry.node.lines)


def _entries(led: Iterable[summary.LinkedLine]) -> list[Entry[Passage]]:
    """Adjacent lines that lead to the same call are one entry, and a blank line starts a section."""
    entries: list[Entry[Passage]] = []
    after_blank = False
    for (is_blank, _), group in groupby(led, key=lambda pair: (not pair[0], id(pair[1]))):
        if not is_blank:
            pairs = list(group)
            passage = Passage([line for line, _ in pairs], pairs[0][1])
            entries.append(Entry(str(len(entries)), passage, spaced=after_blank, starts_section=after_blank))
        after_blank = is_blank
    return entries
