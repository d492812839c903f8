"""Narrows a session to the calls that someone asked for."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from msgspec import Struct
from msgspec.structs import replace

from toolrows.harnesses import names
from toolrows.model.session import Item, Row, Session
from toolrows.text import paths


class Filter(Struct, frozen=True):
    """A call must pass every filter that is set, and any one value of each."""

    failed: bool = False
    tools: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    turns: tuple[range, ...] = ()

    @property
    def picks_calls(self) -> bool:
        return bool(self.failed or self.tools or self.files)

    def takes_turn(self, number: int) -> bool:
        return not self.turns or any(number in span for span in self.turns)

    def takes(self, row: Row, workspace: str | None) -> bool:
        return (
            (row.failed or not self.failed)
            and (not self.tools or self._names_tool(row))
            and (not self.files or self._names_file(row, workspace))
        )

    def _names_tool(self, row: Row) -> bool:
        known = [name.lower() for name in (row.tool, names.identify(row.call)[1], row.server) if name]
        return any(fnmatchcase(name, wanted.lower()) for wanted in self.tools for name in known)

    def _names_file(self, row: Row, workspace: str | None) -> bool:
        touched = [path for path in (row.path, *(p for f in row.files for p in (f.path, f.source))) if path]
        wanted = [paths.relative(pattern, workspace).rstrip("/") for pattern in self.files]
        return any(
            f"/{pattern}/" in f"/{path}/" or fnmatchcase(path, pattern) or fnmatchcase(path, f"*/{pattern}")
            for path in touched
            for pattern in wanted
        )

    def items(self, items: Iterable[Item], workspace: str | None) -> tuple[Item, ...]:
        """The chosen calls, inside the calls that enclose them."""
        if not self.picks_calls:
            return tuple(items)
        kept: list[Item] = []
        for row in items:
            if isinstance(row, Row) and ((inner := self.items(row.items, workspace)) or self.takes(row, workspace)):
                kept.append(replace(row, items=inner))
        return tuple(kept)

    def session(self, session: Session) -> Session:
        """Each turn that is left keeps its prompt, to say what the calls were for."""
        turns = [turn for turn in session.turns if self.takes_turn(turn.number)]
        if self.picks_calls:
            picked = ((turn, self.items(turn.items, session.workspace)) for turn in turns)
            turns = [replace(t, items=(t.prompt, *items) if t.prompt else items) for t, items in picked if items]
        return replace(session, turns=tuple(turns))
