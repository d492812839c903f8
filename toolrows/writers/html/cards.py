"""What a page draws only when it is opened: a call's card, a file's diff and patch, and a narrowed view's lists."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from toolrows import limits
from toolrows.model.actions import Action
from toolrows.model.calls import Call
from toolrows.model.net import NetFile, Origin
from toolrows.model.session import Item, Row, Turn, walk
from toolrows.rows import polls
from toolrows.writers.html import changes
from toolrows.writers.html.narrowed import Narrowed
from toolrows.writers.html.options import Options

_FRAME_WEIGHT = 1_000
_NO_ACTION = Action()


class Card(Struct, frozen=True, kw_only=True):
    key: str
    macro: tuple[str, str]  # its template, and its name there
    subject: Any
    weight: int  # roughly the characters of HTML that it makes
    path: str = ""  # the file whose lines it shows
    is_coloured: bool = False
    is_prose: bool = False

    def drawn(self, options: Options) -> Markup:
        return options.render(*self.macro, self.subject)


def has_card(item: Item) -> bool:
    return isinstance(item, Row) or item.kind == "reasoning" or bool(item.detail)


def of_turns(turns: Iterable[Turn], options: Options) -> Iterator[Card]:
    """As they are drawn: a command then has the output that its polls brought."""
    for turn in turns:
        for item in filter(has_card, walk(polls.gathered(turn.items))):
            yield of_item(item, options)


def of_item(item: Item, options: Options) -> Card:
    path = None
    if isinstance(item, Row):
        path = item.files[0].path if item.files else item.path
    return Card(
        key=item.key,
        macro=("card.html", "inside"),
        subject=item,
        weight=weight(item),
        path=path or "",
        is_coloured=bool(options.colours(item.key)),
        is_prose=not isinstance(item, Row),
    )


def weight(item: Item) -> int:
    if not isinstance(item, Row):
        return _FRAME_WEIGHT + len(item.text) + len(item.detail)
    diffs = sum(len(hunk.text) for file in item.files for hunk in file.hunks)
    return _FRAME_WEIGHT + len(item.output or "") + 4 * diffs + sum(len(image.data) for image in item.call.images)


def of_files(files: Iterable[NetFile], options: Options) -> Iterator[Card]:
    return _diffs_and_patches(_lightened(files, options), options)


def _diffs_and_patches(files: Iterable[NetFile], options: Options, view: str = "") -> Iterator[Card]:
    """`view` is the id of the narrowed view that the files are in."""
    for file in files:
        key = changes.anchor(file, view)
        yield Card(
            key=key,
            macro=("net.html", "diff"),
            subject=file,
            weight=_FRAME_WEIGHT + 3 * changes.weight(file),
            path=file.row_path,
            is_coloured=bool(options.colours(changes.anchor(file))),
        )
        if file.patch:
            macro = ("changes.html", "patch")
            yield Card(key=f"{key}-patch", macro=macro, subject=file, weight=len(file.patch), path=file.row_path)


def of_view(view: Narrowed, options: Options) -> Iterator[Card]:
    view = replace(view, files=view.files.only(_lightened(view.files, options)))
    yield Card(key=view.id, macro=("changes.html", "narrowed"), subject=view, weight=_FRAME_WEIGHT * len(view.files))
    yield from _diffs_and_patches(view.own_files, options, view.id)


def of_views(views: Iterable[Narrowed], options: Options) -> Iterator[Card]:
    """Together they have one more budget for colour, which is spent in their order."""
    budget = limits.HIGHLIGHT_CHANGES_CHARS
    for view in views:
        cost = sum(map(changes.weight, view.own_files))
        is_affordable = cost <= budget
        if is_affordable:
            budget -= cost
        yield from of_view(view, replace(options, coloured=None if is_affordable else ()))


def _lightened(files: Iterable[NetFile], options: Options) -> Sequence[NetFile]:
    """A diff only names the calls that wrote it, so a worker is not sent their arguments and results."""
    if options.templates:  # a host's own may show more
        return list(files)
    return [replace(file, origins={key: _named(origin) for key, origin in file.origins.items()}) for file in files]


def _named(origin: Origin) -> Origin:
    row = origin.row
    call = Call(row.id, row.tool, None, key=row.key, turn=row.turn)
    return replace(origin, row=replace(row, call=call, action=_NO_ACTION, items=()))
