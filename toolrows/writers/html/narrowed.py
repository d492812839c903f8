"""The Changes view, narrowed to one stage of the work. Its lists travel as one card, and its diffs as others."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from toolrows.model.net import NetChange, NetFile, Stage
from toolrows.model.session import Session
from toolrows.writers.html import changes


class Narrowed(Struct, frozen=True):
    id: str  # the key of its card, and the start of every id in it
    files: NetChange
    as_in_whole: frozenset[str]  # the paths whose diffs are those of the whole session, and use its cards

    @property
    def own_files(self) -> list[NetFile]:
        return [file for file in self.files if file.path not in self.as_in_whole]


def anchor(stage: Stage) -> str:
    return f"in-{stage.key}"


def view_of(key: str) -> str:
    """The id of the narrowed view that a card belongs to. It is empty for the whole session's."""
    found = re.match(r"in-[^-]+", key)
    return found[0] if found else ""


def views(session: Session, chosen: list[Stage]) -> Iterator[Narrowed]:
    stage_changes = session.reviewer.stage_changes
    if not chosen or not stage_changes:
        return
    whole = {file.path: _content(file) for file in session.changes}
    for stage, net in zip(chosen, stage_changes(session, chosen), strict=True):
        same = frozenset(file.path for file in net if whole.get(file.path) == _content(file))
        files = NetChange(map(_without_more_context, net), ran_commands=net.ran_commands)
        yield Narrowed(anchor(stage), files, same)


def _content(file: NetFile) -> tuple[object, ...]:
    return changes.version(file), file.patch, [part.hunk for part in file.hunks]


def _without_more_context(file: NetFile) -> NetFile:
    """Or else a page would carry a file once for each turn that touched it."""
    return replace(file, hunks=tuple(replace(part, above=None, below=None) for part in file.hunks))
