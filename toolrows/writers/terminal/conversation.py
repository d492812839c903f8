"""A session as lines: the conversation, with one line per call."""

from collections.abc import Container, Iterable, Iterator
from typing import Literal
from urllib.parse import quote

from msgspec import Struct, field
from msgspec.structs import replace
from rich.segment import Segment
from rich.style import Style

from toolrows.model.blocks import Prose
from toolrows.model.calls import Message
from toolrows.model.net import Origin
from toolrows.model.session import Item, Row, Session, Turn
from toolrows.rows import captions, folding, previews, titles, views
from toolrows.text import paths, words
from toolrows.writers.terminal import cards, prose, theme
from toolrows.writers.terminal.segments import (
    Line,
    beside,
    cells,
    clip,
    clip_start,
    hang,
    icon,
    paragraph,
    piece,
    width_of,
)

_ASKED_CHARS = 400
ROW_CELLS = 140  # on a wider screen, a duration would be too far from its title
_ROLES = {"verb": theme.BOLD, "dim": theme.DIM}
_STATES = {"running": theme.ACCENT, "failed": theme.BAD}
_CARD = [Segment("  │ ", theme.DIM)]
_NEST = [Segment("  ")]
_PROMPT = [Segment("┃ ", theme.ACCENT)]
_PROSE_CELLS = 100
_NARROWEST = 24
_ASIDE_CELLS = 12


class Writer(Struct):
    painter: cards.Painter = field(default_factory=cards.Painter)
    opens: Literal["none", "failed", "all"] = "none"
    raw: bool = False
    folds: bool = False
    links: bool = False
    mark_failed: bool = False
    workspace: str | None = None
    coloured: Container[str] | None = None
    digits: int = 0  # the room for a call's number; with none, calls and turns go unnumbered

    def session(self, session: Session, width: int) -> Iterator[Line]:
        yield from self.header(session, width)
        for turn in session.turns:
            lines = self.turn(turn, width)
            if self.digits:
                yield from (next(lines, []), clip([Segment(captions.turn_facts(turn), theme.DIM)], width))
            yield from lines

    def header(self, session: Session, width: int) -> Iterator[Line]:
        yield clip([piece(captions.title(session.title), theme.BOLD)], width)
        yield from paragraph(" · ".join(captions.facts(session, len(session.rows))), width, theme.DIM)

    def turn(self, turn: Turn, width: int) -> Iterator[Line]:
        return self.nodes(self.top_nodes(turn), width)

    def top_nodes(self, turn: Turn) -> list[folding.Node]:
        """What a turn is drawn as, without the folds that these settings open."""
        if self.folds or any(item.rewound for item in turn.items):
            return list(self._unfolded(folding.layout(turn)))
        return list(self._unfolded(folding.unfolded(turn.items)))

    def inner_nodes(self, row: Row) -> list[Item]:
        """What is drawn under a sub-agent or a script."""
        return [item for item in row.items if self.opens == "all" or isinstance(item, Row)]

    def nodes(self, nodes: Iterable[folding.Node], width: int, spaced: bool = True) -> Iterator[Line]:
        """A blank line sets speech apart from the rows around it."""
        after_speech = True
        for node in self._unfolded(nodes):
            speech = is_speech(node)
            if spaced and (speech or after_speech):
                yield []
            after_speech = speech
            if isinstance(node, Row):
                yield from self.row(node, width)
            elif isinstance(node, Message):
                yield from self.message(node, width)
            else:
                yield from self._fold(node, width)

    def _unfolded(self, nodes: Iterable[folding.Node]) -> Iterator[folding.Node]:
        for node in nodes:
            if isinstance(node, folding.Fold) and self._opens_fold(node):
                yield from self._unfolded(node.nodes)
            elif not self.folds or isinstance(node, Row) or node.kind not in ("reasoning", "thoughts"):
                yield node

    def _opens_fold(self, fold: folding.Fold) -> bool:
        if fold.kind == "thoughts":
            return self.opens == "all"
        return fold.kind != "rewound" and not self.folds

    def _fold(self, fold: folding.Fold, width: int) -> Iterator[Line]:
        yield fold_line(fold, width, hinted=fold.kind == "rewound", marker="∴" if fold.kind == "thoughts" else "›")
        if fold.kind == "worked":
            yield from hang(_NEST, self.nodes(fold.nodes, width - 2, spaced=False))
        elif fold.kind == "rewound" and not self.folds:
            bar = [Segment("│ ", theme.DIM)]
            yield from hang(bar, self.nodes(fold.nodes, width - 2, spaced=False), bar)

    def row(self, row: Row, width: int, nested: bool = True) -> Iterator[Line]:
        yield self.line(row, min(width, ROW_CELLS))
        if self.opens == "all" or (self.opens == "failed" and row.failed) or row.action.starts_open:
            yield from self.card(row, width)
        if row.items and nested:
            yield from self._inner(row, width)

    def call(self, origin: Origin, width: int) -> Iterator[Line]:
        """One call: why it was made, all of its card, and the rows of the calls inside it."""
        row = origin.row
        names = words.one_line(f"{row.tool} · {row.id}", width)
        yield clip([*turn_line(row.turn), piece(f" · {names}", theme.DIM)], width)
        if origin.prompt:
            yield from _labelled("Asked", words.one_line(origin.prompt.text, _ASKED_CHARS), width)
        if origin.reason:
            yield from _labelled("Said", origin.reason, width)
        yield self.line(row, min(width, ROW_CELLS))
        yield from replace(self, painter=replace(self.painter, full=True)).card(row, width)
        yield from self._inner(row, width)

    def _inner(self, row: Row, width: int) -> Iterator[Line]:
        indent = _NEST if width > _NARROWEST + self.digits else []
        return hang(indent, self.nodes(self.inner_nodes(row), min(width, ROW_CELLS) - width_of(indent), spaced=False))

    def card(self, row: Row, width: int) -> Iterator[Line]:
        view = views.raw(row) if self.raw else views.card(row)[0]
        bar = [Segment(" " * max(self.digits + 1, 2) + "│ ", theme.DIM)]
        return hang(bar, self.painter.view(view, width - width_of(bar), self._colours(row)), bar)

    def line(self, row: Row, width: int, spinner: str = "", elapsed_ms: int | None = None) -> Line:
        """Only the title is clipped, and a path loses its start rather than its file's name."""
        name = titles.icon(row)
        duration = row.duration_ms if elapsed_ms is None else elapsed_ms
        after = cards.counts(row.counts)
        for tag in titles.tags(row):
            after += clip([piece(f" [{' '.join(tag.split())}]", theme.CODE)], width // 2)
        if self.mark_failed and row.failed:
            after.append(Segment(" failed", theme.BAD))
        if duration is None:
            time = []
        else:
            time = [Segment(words.duration(duration), theme.DIM)]
        if self.digits:
            number = [Segment(f"{row.number:>{self.digits}} ", theme.DIM)]
        else:
            number = []
        room = width - width_of(number) - 2 - width_of(after)
        if time:
            room -= width_of(time) + 2
        title = [piece(text, _ROLES.get(role)) for role, text in row.title_parts]
        if row.title_parts[-1][0] == "path":
            path = clip_start(title[-1].text, max(room - width_of(title[:-1]), 8))
            title[-1] = Segment(path, self._link(row.path))
        spare = room - width_of(title) - 2
        if spare >= _ASIDE_CELLS and (aside := titles.aside(row)):
            after += [Segment("  "), *clip([piece(aside, theme.DIM)], spare)]
        lead = icon(spinner or theme.ICONS[name], _STATES.get(name, theme.DIM))
        return beside([*number, lead, *clip(title, room), *after], time, width)

    def _link(self, path: str | None) -> Style | None:
        if not (path and self.links):
            return None
        absolute = paths.join(self.workspace, path).replace("\\", "/")
        if not paths.is_absolute(absolute):
            return None
        return Style(link="file:///" + quote(absolute.lstrip("/"), safe="/:"))

    def _colours(self, item: Item) -> bool:
        return self.painter.colours is not None and (self.coloured is None or item.key in self.coloured)

    def message(self, message: Message, width: int) -> Iterator[Line]:
        if message.withdrawn:
            return
        text = message.text
        room = min(width, _PROSE_CELLS)
        if message.kind == "prompt":
            if self.opens == "all":
                start = text
                rest = ""
            else:
                start, rest = previews.prompt_parts(text)
            lines = []
            if text:
                lines = prose.render(start, room - 2, coloured=False, style=theme.BOLD, typed=True)
            if rest:
                lines += self.painter.hidden(previews.more(rest), room - 2)
            lines += [line for picture in message.images for line in cards.image(picture, room - 2)]
            yield from hang(_PROMPT, lines, _PROMPT)
        elif message.kind == "reply":
            yield from prose.render(text, room, self._colours(message))
        elif message.kind == "error":
            yield from hang([icon("✗", theme.BAD)], paragraph(text, room - 2, theme.BAD))
        elif message.kind == "reasoning" and self.opens == "all":
            yield from hang([Segment("∴ ", theme.DIM)], prose.render(text, room - 2, coloured=False, style=theme.DIM))
        elif message.kind == "reasoning":
            yield clip([piece("∴ " + titles.gist(message), theme.DIM)], room)
        else:
            label = words.one_line(text, 400)
            rule = ""
            if message.kind == "compaction":
                rule = " " + "─" * (room - cells(label) - 3)
            yield clip([piece(f"─ {label}{rule}", theme.DIM)], room)
            if message.detail and self.opens == "all":
                yield from hang(_CARD, self.painter.block(Prose(message.detail), room - 4, coloured=False), _CARD)


def digits_for(rows: Iterable[Row]) -> int:
    return len(str(max((row.number for row in rows), default=0)))


def fold_line(fold: folding.Fold, width: int, *, hinted: bool, marker: str = "›") -> Line:
    hint = f": {fold.hint}" if hinted and fold.hint else ""
    tally = cards.counts(fold.counts)
    return [*clip([piece(f"{marker} {fold.label}{hint}", theme.DIM)], width - width_of(tally)), *tally]


def _labelled(label: str, text: str, width: int) -> Iterator[Line]:
    lead = [Segment(label.ljust(7), theme.DIM)]
    return hang(lead, paragraph(text, min(width, ROW_CELLS) - width_of(lead)))


def turn_line(number: int) -> Line:
    return [Segment(f"Turn {number}", theme.DIM)]


def is_speech(node: folding.Node) -> bool:
    return isinstance(node, Message) and node.kind in ("prompt", "reply", "error", "compaction")
