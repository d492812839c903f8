"""A session as a document: the page's folds, messages and rows."""

import os
import re
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain

from msgspec.structs import replace
from rich.segment import Segment

from toolrows.browse.document import Document, Drawn, Entry, Outline, marker
from toolrows.model.calls import Message
from toolrows.model.session import Item, Row
from toolrows.rows import captions, excerpts, folding, previews, texts
from toolrows.rows.excerpts import Place
from toolrows.rows.folding import Fold, Node
from toolrows.updates import Update
from toolrows.writers.terminal import theme
from toolrows.writers.terminal.conversation import ROW_CELLS, Writer, fold_line, is_speech
from toolrows.writers.terminal.segments import Line, hang

_DEEPEST_INDENT = 6
_FENCED_LANGUAGE = re.compile(r"```(\w+)")


class Outliner:
    """Makes the outline of a growing session, laying out only the turns that have changed."""

    def __init__(self) -> None:
        self._turns: dict[int, list[Entry[Node]]] = {}

    def take(self, update: Update) -> None:
        for turn in update.turns:
            entries = self._turns[turn.number] = []
            _add(entries, folding.layout(turn), turn=turn.number, depth=0, holder=None)
            if entries:
                entries[0].heading = captions.turn_facts(turn)
        while len(self._turns) > len(update.session.turns):
            self._turns.popitem()

    def outline(self) -> Outline[Node]:
        return Outline(chain.from_iterable(self._turns.values()))


def outline_of(row: Row) -> Outline[Node]:
    """One row and what is nested in it, outside any turn."""
    entries: list[Entry[Node]] = []
    _add(entries, [row], turn=row.turn, depth=0, holder=None)
    entries[0].starts_section = False
    return Outline(entries)


def _add(entries: list[Entry[Node]], nodes: Iterable[Node], *, turn: int, depth: int, holder: int | None) -> None:
    after_speech = True
    for node in nodes:
        position = len(entries)
        speech = is_speech(node)
        entry = Entry(node.key, node, depth=depth, section=turn, starts_section=not entries)
        entry.back = 0 if holder is None else position - holder
        entry.spaced = holder is None and not depth and (speech or after_speech)
        entries.append(entry)
        after_speech = speech
        if isinstance(node, Row) and node.action.shows_inner_calls:
            _add(entries, node.items, turn=turn, depth=depth + 1, holder=holder)
        elif not isinstance(node, Message):
            inside = node.nodes if isinstance(node, Fold) else node.items
            is_run = isinstance(node, Fold) and node.kind == "run"  # its rows line up with it, as on the page
            _add(entries, inside, turn=turn, depth=depth + (not is_run), holder=position)
            entry.size = len(entries) - position


def _card_kind(item: Item) -> Hashable:
    if isinstance(item, Message):
        return frozenset(_FENCED_LANGUAGE.findall(item.text))
    path = item.files[0].path if item.files else item.path or ""
    return type(item.action.content).__name__, os.path.splitext(path)[1]


class Conversation(Document[Node]):
    empty = "Reading…"

    def __init__(self, writer: Writer) -> None:
        super().__init__()
        self.writer = writer
        self.raw: set[str] = set()

    def opens(self, entry: Entry[Node]) -> bool:
        return not isinstance(entry.node, Message) or previews.has_more(entry.node)

    def starts_open(self, entry: Entry[Node]) -> bool:
        if isinstance(entry.node, Fold):
            return self.expanded is not None
        return self.expanded == "all" or (isinstance(entry.node, Row) and entry.node.action.starts_open)

    def set_open(self, position: int, opened: bool) -> None:
        """One key gets from Worked to the rows: a summary line alone would only repeat its hint."""
        super().set_open(position, opened)
        entry = self.outline[position]
        if opened and isinstance(entry.node, Fold):
            inside = self.outline.entries[position + 1 : position + entry.size]
            runs = (one.key for one in inside if isinstance(one.node, Fold) and one.node.kind == "run")
            self.opened.update(dict.fromkeys(runs, True))

    def ever_more(self, entry: Entry[Node]) -> Iterator[None]:
        yield from super().ever_more(entry)
        self.raw.add(entry.key)
        yield
        self.raw.discard(entry.key)

    def forget(self, key: str) -> None:
        super().forget(key)
        self.raw.discard(key)

    def call(self, entry: Entry[Node]) -> Row | None:
        if not isinstance(entry.node, Row):
            return None
        return entry.node

    def place(self, entry: Entry[Node]) -> Place | None:
        if not isinstance(entry.node, Row):
            return None
        return excerpts.place(entry.node, self.writer.workspace)

    def holds(self, entry: Entry[Node], query: str) -> bool:
        return not isinstance(entry.node, Fold) and texts.find(entry.node, query) is not None

    def look(self, entry: Entry[Node]) -> Hashable:
        return super().look(entry), entry.key in self.raw, self.writer.digits, entry.heading

    def draw(self, entry: Entry[Node], width: int) -> Drawn:
        indent = min(entry.depth, _DEEPEST_INDENT, width // 12)
        lines = list(hang([Segment("  " * indent)], self._lines(entry, width - 2 * indent, ROW_CELLS - 2 * indent)))
        above = [[Segment(entry.heading, theme.DIM)]] if entry.heading else []
        return Drawn(above + lines, head=len(above), pinned=lines[0] if isinstance(entry.node, Row) else None)

    def warm_up(self, outline: Outline[Node]) -> Iterator[None]:
        """Draws one card of each kind, unseen. Loading a language's colours takes longer than a key may."""
        writer = replace(self.writer, opens="all")
        kinds = set()
        for entry in outline.entries:
            node = entry.node
            if not isinstance(node, Fold) and (kind := _card_kind(node)) not in kinds:
                kinds.add(kind)
                list(writer.card(node, ROW_CELLS) if isinstance(node, Row) else writer.message(node, ROW_CELLS))
                yield

    def _lines(self, entry: Entry[Node], width: int, row_cells: int) -> Iterable[Line]:
        node = entry.node
        opened = self.is_open(entry)
        if isinstance(node, Fold):
            hinted = not opened or node.kind == "rewound"
            return [fold_line(node, min(width, row_cells), hinted=hinted, marker=marker(opened))]
        writer = replace(
            self.writer,
            painter=replace(self.writer.painter, full=entry.key in self.whole),
            opens="all" if opened else "none",
            raw=entry.key in self.raw,
        )
        if isinstance(node, Message):
            return writer.message(node, width)
        return [writer.line(node, min(width, row_cells)), *(writer.card(node, width) if opened else ())]
