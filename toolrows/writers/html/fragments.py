"""HTML to put inside someone else's page."""

from collections.abc import Sequence

from markupsafe import Markup
from msgspec.structs import replace

from toolrows import resources
from toolrows.model.calls import Message
from toolrows.model.net import NetChange, NetFile
from toolrows.model.session import Item, Row, Session, Showable, Turn, items_in, walk
from toolrows.writers import syntax
from toolrows.writers.html import assets, changes
from toolrows.writers.html.options import FileLink, Folder, Options, templates_folder

# No element has this id, but naming one outranks any rule that a host builds from classes, such as `.content ol li`.
_STRONG_ROOT = ".toolrows:not(#_)"


class _Asset(str):
    """Template engines leave it unescaped, yet unlike Markup it does not escape text that is added to it."""

    def __html__(self) -> str:
        return self


def to_html(
    what: Showable | NetFile | NetChange,
    *,
    file_link: FileLink | None = None,
    templates: Folder | None = None,
    scope: str = "",
) -> Markup:
    """A fragment for a row, a message, a list of them, a turn, a session, or its changes or one of them.

    It needs `stylesheet()` on the page. `file_link` turns a path, as shown, into your own address for it, or None. A
    file in the `templates` folder replaces the built-in one of the same name. `scope` tells apart copies of one call
    on the same page.
    """
    options = Options(templates=templates_folder(templates), file_link=file_link)
    if isinstance(what, NetChange):
        return _changes(what, options, whole=what)
    if isinstance(what, NetFile):
        return _changes([what], options)
    options = replace(options, scope=scope)
    if isinstance(what, Session):
        return _conversation(options, turns=what.turns, session=what)
    if isinstance(what, Turn):
        return _conversation(options, turns=(what,))
    if isinstance(what, Row | Message):
        return _conversation(options, items=[what])
    return _conversation(options, items=_outermost(list(what)))


def _changes(files: list[NetFile], options: Options, whole: NetChange | None = None) -> Markup:
    options = replace(options, coloured=changes.affordable(files))
    return options.render("net.html", "fragment", files, whole)


def _conversation(
    options: Options, *, turns: Sequence[Turn] = (), items: Sequence[Item] = (), session: Session | None = None
) -> Markup:
    options = replace(options, coloured=syntax.affordable([*walk(items), *items_in(turns)]))
    return options.render("turn.html", "fragment", turns, items, session)


def _outermost(items: list[Item]) -> list[Item]:
    """A row draws what is nested in it, and lists such as `session.rows` hold those rows as well."""
    nested = {id(inner) for item in items if isinstance(item, Row) for inner in walk(item.items)}
    return [item for item in items if id(item) not in nested]


def stylesheet() -> str:
    """The CSS for fragments. Serve it as a file, or put it in a `<style>` element."""
    return _Asset(resources.static(*assets.FRAGMENT_STYLES).replace(".toolrows", _STRONG_ROOT))


def script() -> str:
    """Optional JavaScript for fragments, present and future: copy buttons, local times and `toolrows.put`."""
    scripts = assets.script("fragment.js")
    # A notebook includes it once for each cell.
    return _Asset(f'(() => {{\n"use strict";\nif (globalThis.toolrows?.put) return;\n\n{scripts}}})();\n')


def self_contained(what: Showable) -> str:
    return Markup("<style>{}</style>{}<script>{}</script>").format(stylesheet(), to_html(what), script())
