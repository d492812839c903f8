"""A session as it happens. What is finished goes to the scrollback, and what is not is redrawn below it.

The scrollback cannot be changed, so whatever has changed since it was printed is printed again.
"""

import time
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace
from rich.segment import Segment

from toolrows.model.session import Row, Session, Turn
from toolrows.rows import captions, titles
from toolrows.rows.filters import Filter
from toolrows.rows.folding import LIVE_ROWS, Fold, Node
from toolrows.updates import Update
from toolrows.writers.terminal import theme
from toolrows.writers.terminal.conversation import Writer, is_speech
from toolrows.writers.terminal.segments import Line, clip, hang, piece, width_of

_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_RUNNING = Segment(" (running)", theme.DIM)
_SLOW_SECONDS = 1.0
_GROWING_LINES = 6
_DEEPEST_INDENT = 4


class _Unprinted(Struct, frozen=True, kw_only=True):
    """Something that the scrollback lacks, or has in an earlier state."""

    node: Node
    above: tuple[Row, ...]  # the sub-agents and scripts that it is in
    is_held: bool  # its place or its form may still change


class Follower:
    def __init__(self, writer: Writer, wanted: Filter, *, redraws: bool) -> None:
        self._writer = writer
        self._wanted = wanted
        self._redraws = redraws
        self._losses: list[str] = []  # notices that are still to be printed
        self._news: dict[int, list[_Unprinted]] = {}
        self._printed: dict[int, dict[str, object]] = {}  # by turn, how each node looked when it was printed
        self._first_seen: dict[str, float] = {}
        self._last_path: list[str] = []  # the keys of the last thing printed, and of the rows above it
        self._after_speech = False

    def take(self, update: Update) -> None:
        self._writer.workspace = update.session.workspace
        if lost := update.lost:
            self._losses.append(captions.loss(lost))
            self._news = {number: news for number, news in self._news.items() if number < lost.number}
            self._printed = {number: looks for number, looks in self._printed.items() if number < lost.number}
        for turn in update.turns:
            self._news[turn.number] = self._news_in(self._chosen(turn, update.session))

    def finished(self, width: int, *, is_last: bool = False) -> Iterator[Line]:
        """The lines for the scrollback. The last time, that is all that is left."""
        while self._losses:
            yield []
            yield clip([piece(f"─ {self._losses.pop(0)}", theme.DIM)], width)
            self._after_speech = True
        for number in sorted(self._news):
            waiting = []
            for news in self._news.pop(number):
                if self._is_due(news, self._printed[number], is_last):
                    yield from self._print(news, self._printed[number], width)
                if news.is_held or not _is_settled(news.node):
                    waiting.append(news)
            if waiting and not is_last:
                self._news[number] = waiting

    def unfinished(self, width: int, height: int) -> list[Line]:
        waiting = [news for number in sorted(self._news) for news in self._news[number]]
        lines: list[Line] = []
        after_speech = self._after_speech
        for news in waiting[-height:]:
            speech = is_speech(news.node) and not news.above
            if speech or after_speech:
                lines.append([])
            after_speech = speech
            lines += self._moving(news, width)
        return lines[-height:]

    # What is new

    def _chosen(self, turn: Turn, session: Session) -> Turn:
        if self._printed.get(turn.number) or self._wanted.takes_turn(turn.number, last=len(session.turns)):
            for narrowed in replace(self._wanted, turns=()).session(replace(session, turns=(turn,))).turns:
                return narrowed
        return replace(turn, items=())

    def _news_in(self, turn: Turn) -> list[_Unprinted]:
        nodes = self._writer.top_nodes(turn)
        before = self._printed.get(turn.number, {})
        # What a fold has swallowed is forgotten, so that it is printed again if a rewind is taken back.
        printed = {node.key: before[node.key] for node in self._with_inner(nodes) if node.key in before}
        self._printed[turn.number] = printed
        if turn.state == "live":
            first_held = self._first_held(nodes, printed)
        else:
            first_held = len(nodes)
        news: list[_Unprinted] = []
        for position, node in enumerate(nodes):
            news += self._news_of(_Unprinted(node=node, above=(), is_held=position >= first_held), printed)
        return news

    def _with_inner(self, nodes: Iterable[Node]) -> Iterator[Node]:
        for node in nodes:
            yield node
            if isinstance(node, Row) and node.items:
                yield from self._with_inner(self._writer.inner_nodes(node))

    def _news_of(self, news: _Unprinted, printed: dict[str, object]) -> list[_Unprinted]:
        node = news.node
        inside = []
        if isinstance(node, Row) and node.items:
            for inner in self._writer.inner_nodes(node):
                inside += self._news_of(replace(news, node=inner, above=(*news.above, node)), printed)
        if not _is_settled(node):
            self._first_seen.setdefault(node.key, time.time())
        elif printed.get(node.key) == _look(node):
            return inside
        elif node.key in printed:
            return [*inside, news]  # as its closing line
        return [news, *inside]

    def _first_held(self, nodes: Sequence[Node], printed: dict[str, object]) -> int:
        """The position, in a live turn, from which nodes are kept out of the scrollback for now.

        A screen holds back all that follows a running call, to keep the transcript's order. A log does not.
        """
        if self._writer.folds:
            return 1 if nodes and is_speech(nodes[0]) else 0
        first = len(nodes)
        if nodes and _is_thought(nodes[-1]):  # more reasoning would join it
            first -= 1
        if not self._redraws:
            return first
        while first > max(len(nodes) - LIVE_ROWS, 0) and isinstance(nodes[first - 1], Row):
            first -= 1
        for position, node in enumerate(nodes[:first]):
            if node.key not in printed and not all(map(_is_settled, self._with_inner([node]))):
                return position
        return first

    def _is_due(self, news: _Unprinted, printed: dict[str, object], is_last: bool) -> bool:
        node = news.node
        if news.is_held and not is_last:
            return False
        if _is_settled(node):
            return printed.get(node.key) != _look(node)
        if is_last:
            return node.key not in printed
        # A log says that a call has begun only if it is not over at once.
        is_slow = isinstance(node, Row) and time.time() - self._first_seen[node.key] > _SLOW_SECONDS
        return is_slow and not self._redraws and node.key not in printed

    # Drawing

    def _print(self, news: _Unprinted, printed: dict[str, object], width: int) -> Iterator[Line]:
        path = [*news.above, news.node]
        speech = is_speech(path[0])
        if self._last_path and (speech or self._after_speech):
            yield []
        self._after_speech = speech
        for depth, node in enumerate(path):
            # A call is put under its own sub-agent, even if other lines have come in between.
            if node is news.node or node.key not in self._last_path:
                printed[node.key] = _look(node)
                yield from self._still(node, depth, width)
        self._last_path = [node.key for node in path]

    def _still(self, node: Node, depth: int, width: int) -> Iterator[Line]:
        indent = _indent(depth)
        width -= width_of(indent)
        if not isinstance(node, Row):
            yield from hang(indent, self._writer.nodes([node], width, spaced=False), indent)
        elif node.outcome == "running":
            yield [*indent, *self._writer.line(node, width - len(_RUNNING.text)), _RUNNING]
        else:
            yield from hang(indent, self._writer.row(node, width, nested=False), indent)

    def _moving(self, news: _Unprinted, width: int) -> list[Line]:
        node = news.node
        depth = len(news.above)
        if isinstance(node, Row) and node.outcome == "running":
            now = time.time()
            indent = _indent(depth)
            began = min((node.call.at or now * 1000) / 1000, self._first_seen[node.key])
            spinner = _SPINNER[int(now * 10) % len(_SPINNER)]
            return [[*indent, *self._writer.line(node, width - width_of(indent), spinner, int((now - began) * 1000))]]
        lines = list(self._still(node, depth, width))
        if _is_settled(node):
            return lines
        return lines[-_GROWING_LINES:]


def _indent(depth: int) -> Line:
    return [Segment("  " * min(depth, _DEEPEST_INDENT))]


def _is_settled(node: Node) -> bool:
    if isinstance(node, Row):
        return node.outcome != "running"
    return isinstance(node, Fold) or not node.growing


def _is_thought(node: Node) -> bool:
    return not isinstance(node, Row) and node.kind in ("reasoning", "thoughts")


def _look(node: Node) -> object:
    """What is worth printing a node again for. A corrected duration is not."""
    if isinstance(node, Row):
        return node.title, node.outcome, node.counts, titles.tags(node)
    if isinstance(node, Fold):
        return node.label, node.hint, node.counts, len(node.nodes)
    return node.text
