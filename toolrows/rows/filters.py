"""Narrows a session to the calls that someone asked for.

Most commands have no filter, so what only one filter needs is imported where it is used.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from toolrows.model.deferred import Deferred
from toolrows.model.findings import Findings
from toolrows.model.history import History
from toolrows.model.session import Item, Row, Session, Turn
from toolrows.rows import titles
from toolrows.text import paths
from toolrows.tools import listings

LAST_TURN = range(-1, 0)
_CALL_SPAN = re.compile(r"#?(\d{1,9})-#?(\d{1,9})?")


class Filter(Struct, frozen=True, kw_only=True):
    """A call must pass every filter that is set, and any one value of each."""

    failed: bool = False
    tools: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    turns: tuple[range, ...] = ()
    calls: range | None = None  # by their numbers
    changers: frozenset[str | None] = frozenset()  # the keys of more calls that pass `files`
    keeps_title: bool = False  # the user gave it, so it gives nothing away
    keeps_lines: bool = False  # the net change may have lines that only the calls left out have shown

    @property
    def narrows(self) -> bool:
        return bool(self.turns) or self.picks_calls

    @property
    def picks_calls(self) -> bool:
        return self.calls is not None or self._picks_by_content

    @property
    def _picks_by_content(self) -> bool:
        return bool(self.failed or self.tools or self.kinds or self.files or self.texts)

    def takes_turn(self, number: int, *, last: int) -> bool:
        if number == last and LAST_TURN in self.turns:
            return True
        return not self.turns or any(number in span for span in self.turns)

    def takes(self, row: Row, workspace: str | None) -> bool:
        return (
            (row.failed or not self.failed)
            and (self.calls is None or row.number in self.calls)
            and (not self.kinds or row.kind in self.kinds)
            and (not self.tools or self._names_tool(row))
            and (not self.texts or self._has_text(row))
            and (not self.files or row.key in self.changers or self.takes_any(_touched(row, workspace), workspace))
        )

    def _has_text(self, row: Row) -> bool:
        from toolrows.rows import texts

        return any(texts.find(row, text) for text in self.texts)

    def _names_tool(self, row: Row) -> bool:
        known = [name.lower() for name in (row.tool, row.name, row.server) if name]
        return any(fnmatchcase(name, wanted.lower()) for wanted in self.tools for name in known)

    def takes_any(self, files: Iterable[str], workspace: str | None) -> bool:
        """Whether one of some paths is a file that was asked for, is in such a folder, or fits such a pattern."""
        wanted = [paths.comparable(pattern, workspace).rstrip("/") for pattern in self.files]
        files = (paths.comparable(path, workspace) for path in files)
        return any(
            f"/{pattern}/" in f"/{path}/" or fnmatchcase(path, pattern) or fnmatchcase(path, f"*/{pattern}")
            for path in files
            for pattern in wanted
        )

    def items(self, items: Iterable[Item], workspace: str | None) -> tuple[Item, ...]:
        """The chosen calls, inside the calls that enclose them. A span also keeps what was said before each call."""
        if not self.picks_calls:
            return tuple(items)
        kept: list[Item] = []
        said: list[Item] = []
        for item in items:
            if isinstance(item, Row):
                if (inner := self.items(item.items, workspace)) or self.takes(item, workspace):
                    kept += [*said, replace(item, items=inner)]
                said = []
            elif not self._picks_by_content and item.kind != "prompt":
                said.append(item)
        return tuple(kept)

    def session(self, session: Session) -> Session:
        """Each turn that is left keeps its prompt, to say what the calls were for."""
        if not self.narrows:
            return session
        turns = [turn for turn in session.turns if self.takes_turn(turn.number, last=session.turns[-1].number)]
        if self.calls is not None:
            turns = [turn for turn in turns if any(row.number in self.calls for row in turn.rows)]
        numbers = {turn.number for turn in turns}
        left_out = session.left_out
        if self.picks_calls:
            turns = list(self._with_chosen_calls(turns, session.workspace))
            left_out = "calls"
        elif left_out is None and len(turns) < len(session.turns):
            left_out = "turns"
        title = session.title if self.keeps_title else _title(session, turns)
        narrowed = replace(session, turns=tuple(turns), title=title, left_out=left_out)
        history = Deferred(partial(self._history, narrowed, numbers))
        return replace(narrowed, history=history, findings=Deferred(partial(_findings, narrowed)))

    def exported(self, session: Session) -> Session:
        """As `session`, but a file comes with the commands that changed it, as its net change needs them."""
        if not self.files:
            return self.session(session)
        history = self._of_files(session.history.get(), session.workspace)
        changers = frozenset(step.key for file in history.files for step in file.steps)
        return replace(self, changers=changers).session(session)

    def _of_files(self, history: History, workspace: str | None) -> History:
        from toolrows.files import narrowing

        return narrowing.of_files(history, partial(self.takes_any, workspace=workspace))

    def _with_chosen_calls(self, turns: list[Turn], workspace: str | None) -> Iterator[Turn]:
        for turn in turns:
            items = self.items(turn.items, workspace)
            if items and turn.prompt:
                yield replace(turn, items=(turn.prompt, *items))
            elif items:
                yield replace(turn, items=items)

    def _history(self, session: Session, turn_numbers: set[int]) -> History:
        from toolrows.files import narrowing

        history = narrowing.over_turns(session.history.get(), turn_numbers)
        keys = {row.key for row in session.rows}
        if self.calls is not None:
            history = narrowing.over_calls(history, keys)
        if self.files:
            history = self._of_files(history, session.workspace)
        if self._picks_by_content:
            history = narrowing.of_calls(history, keys)
        if self.keeps_lines or not session.filtered:
            return history
        return narrowing.to_lines(history, (line for row in session.rows for line in file_lines(row)))


def _findings(session: Session) -> tuple[Findings, ...]:
    kept = {row.key for row in session.rows}
    return tuple(found for found in session.findings.get() if found.key in kept)


def _title(whole: Session, kept: list[Turn]) -> str:
    """A title quotes or sums up the prompts, or else a reply, so it would give away those that are left out."""
    prompts = [turn.prompt.text for turn in kept if turn.prompt]
    if prompts and len(prompts) == sum(turn.prompt is not None for turn in whole.turns):
        return whole.title
    first_with_words = next((text for text in prompts if text), "")
    return titles.of_session(first_with_words)


def file_lines(row: Row) -> Iterator[str]:
    """The lines of files that a row shows, without their signs and numbers."""
    for file in row.files:
        for hunk in file.hunks:
            yield from (line[1:] for line in hunk.text.split("\n"))
    if row.kind == "edit" and isinstance(row.arguments, dict):
        for value in row.arguments.values():
            yield from value.split("\n") if isinstance(value, str) else ()
    elif row.kind in ("read", "shell"):
        output = row.result_text
        numbered = listings.numbered_lines(output)
        yield from (numbered[0] if numbered else output).split("\n")


def _touched(row: Row, workspace: str | None) -> list[str]:
    from toolrows.rows import excerpts

    named = (row.path, *(path for file in row.files for path in (file.path, file.source)))
    return [*filter(None, named), *excerpts.printed_files(row, workspace)]


def call_span(text: str) -> range | None:
    """The numbers that `12-40` or `12-` stand for. None for anything else."""
    found = _CALL_SPAN.fullmatch(text)
    if not found:
        return None
    return range(int(found[1]), int(found[2]) + 1 if found[2] else sys.maxsize)


def named_call(rows: Iterable[Row], name: str) -> Row | None:
    """The call of that number, or else of that id."""
    digits = name.removeprefix("#")
    with_id = None
    for row in rows:
        if str(row.number) == digits:
            return row
        if row.id == name and with_id is None:
            with_id = row
    return with_id
