"""The net change as a document: files that open into hunks, each of which leads to the call that wrote it."""

from msgspec import Struct
from msgspec.structs import replace
from rich.segment import Segment

from toolrows import limits
from toolrows.browse.document import Document, Drawn, Entry, Outline, marker
from toolrows.model.net import NetChange, NetFile, NetHunk
from toolrows.model.session import Row, Session
from toolrows.rows import excerpts, previews
from toolrows.rows.excerpts import Place
from toolrows.text import matching
from toolrows.writers.terminal import changes, theme
from toolrows.writers.terminal.cards import Painter
from toolrows.writers.terminal.segments import Line, clip, clip_start, hang, width_of

_OPEN_FILES = 3  # with more, the list of files is the better start
_INDENT = [Segment("  ")]


class Part(Struct, frozen=True):
    """A file's heading, or one of its hunks."""

    file: NetFile
    hunk: NetHunk | None = None


Node = NetChange | Part


class Changes(Document[Node]):
    empty = "Reading…"

    def __init__(self, painter: Painter) -> None:
        super().__init__()
        self.painter = painter

    def outline_of(self, session: Session, width: int) -> Outline[Node]:
        entries: list[Entry[Node]] = [Entry("total", session.changes, spaced=True)]
        for number, file in enumerate(session.changes, 1):
            key = f"file {file.path}"
            size = 1 + len(file.hunks)
            entries.append(Entry(key, Part(file), size=size, spaced=number == 1, section=number, starts_section=True))
            for back, hunk in enumerate(file.hunks, 1):
                entries.append(Entry(f"{back} {key}", Part(file, hunk), back=back, section=number))
        return Outline(entries)

    def starts_open(self, entry: Entry[Node]) -> bool:
        return (self.outline[-1].section <= _OPEN_FILES) == (self.expanded is None)

    def call(self, entry: Entry[Node]) -> Row | None:
        """The last call that changed this file or hunk."""
        part = entry.node
        if not isinstance(part, Part) or self.opens(entry):
            return None
        origins = part.file.origins_of(part.hunk) if part.hunk else []
        if not origins:
            origins = list(part.file.origins.values())
        return origins[-1].row if origins else None

    def place(self, entry: Entry[Node]) -> Place | None:
        part = entry.node
        if not isinstance(part, Part) or part.file.change == "deleted":
            return None
        first = part.hunk or next(iter(part.file.hunks), None)
        return Place(part.file.row_path, excerpts.first_change(first.hunk) if first else 1)

    def holds(self, entry: Entry[Node], query: str) -> bool:
        part = entry.node
        if not isinstance(part, Part):
            return False
        return matching.holds(part.hunk.hunk.text if part.hunk else part.file.path, query)

    def draw(self, entry: Entry[Node], width: int) -> Drawn:
        part = entry.node
        if not isinstance(part, Part):
            return Drawn(list(changes.total(part, width)))
        opened = self.is_open(entry) or not self.opens(entry)
        heading = _heading(part.file, width, marker=marker(opened) if part.file.hunks else " ")
        if part.hunk is None:
            return Drawn([heading, *hang(_INDENT, changes.notes(part.file, width - 2) if opened else ())])
        lines = self._hunk(part.file, part.hunk, width - 2, whole=entry.key in self.whole)
        return Drawn(list(hang(_INDENT, lines)), pinned=heading)

    def _hunk(self, file: NetFile, part: NetHunk, width: int, *, whole: bool) -> list[Line]:
        text = part.hunk.text
        end = len(text) if whole else previews.cut(text, limits.PREVIEW_LINES)
        shown = replace(part, hunk=replace(part.hunk, text=text[:end]))
        if end < len(text):
            hidden = self.painter.hidden(previews.extent(text, end), width)
        else:
            hidden = []
        return [*changes.hunk(file, shown, self.painter, width), *hidden]


def _heading(file: NetFile, width: int, *, marker: str) -> Line:
    """On one line: a long path loses its start."""
    path, *after = changes.heading(file)
    name = clip_start(path.text, max(width - 2 - width_of(after), width // 2))
    return clip([Segment(f"{marker} ", theme.DIM), Segment(name, path.style), *after], width)
