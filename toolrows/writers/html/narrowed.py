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
    cards: dict[str, str]  # by path. A diff that the whole session or a later stage has too uses that one's card

    @property
    def own_files(self) -> list[NetFile]:
        return [file for file in self.files if self.cards[file.path] == changes.anchor(file, self.id)]


def anchor(stage: Stage) -> str:
    return f"in-{stage.key}"


def view_of(key: str) -> str:
    """The id of the narrowed view that a card belongs to. It is empty for the whole session's."""
    found = re.match(r"in-[^-]+", key)
    return found[0] if found else ""


def views(session: Session, chosen: list[Stage]) -> Iterator[Narrowed]:
    """The last comes first."""
    stage_changes = session.reviewer.stage_changes
    if not chosen or not stage_changes:
        return
    drawn = {_content(file): changes.anchor(file) for file in session.changes}
    backwards = chosen[::-1]
    for stage, net in zip(backwards, stage_changes(session, backwards), strict=True):
        view = anchor(stage)
        cards = {file.path: drawn.setdefault(_content(file), changes.anchor(file, view)) for file in net}
        files = NetChange(map(_without_more_context, net), ran_commands=net.ran_commands)
        yield Narrowed(view, files, cards)


def _content(file: NetFile) -> tuple[object, ...]:
    return file.path, changes.version(file), file.patch, *(part.hunk for part in file.hunks)


def _without_more_context(file: NetFile) -> NetFile:
    """Or else a page would carry a file once for each turn that touched it."""
    return replace(file, hunks=tuple(replace(part, above=None, below=None) for part in file.hunks))
