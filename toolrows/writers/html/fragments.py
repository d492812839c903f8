"""HTML to put inside someone else's page."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from markupsafe import Markup
from msgspec.structs import replace

from toolrows.model.calls import Message
from toolrows.model.net import NetChange, NetFile
from toolrows.model.session import Item, Row, Session, Showable, Turn, items_in, walk
from toolrows.text import escapes
from toolrows.writers import syntax
from toolrows.writers.html import assets, changes, prose, styles
from toolrows.writers.html.options import FileLink, Folder, Options, templates_folder

if TYPE_CHECKING:
    from toolrows.verdict.record import Summary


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
    standalone: bool = False,
    mark_failed: bool = False,
) -> Markup:
    """A fragment for a row, a message, a list of them, a turn, a session, or its changes or one of them.

    It needs `stylesheet()` on the page, unless it is `standalone` and so brings the styles that it uses. `file_link`
    turns a path, as shown, into your own address for it, or None. A file in the `templates` folder replaces the
    built-in one of the same name. `scope` tells apart copies of one call or conversation on the same page.
    `mark_failed` adds a word to the rows of failed calls.
    """
    options = Options(templates=templates_folder(templates), file_link=file_link, scope=scope, mark_failed=mark_failed)
    fragment = _fragment(what, options)
    return styles.standalone(fragment) if standalone else fragment


def _fragment(what: Showable | NetFile | NetChange, options: Options) -> Markup:
    if isinstance(what, NetChange):
        return _changes(what, options, whole=what)
    if isinstance(what, NetFile):
        return _changes([what], options)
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
    everything = [*walk(items), *items_in(turns)]
    names = dict.fromkeys(" ".join(options.names(item)) for item in everything)
    options = replace(options, coloured=syntax.affordable(everything), conversations=",".join(filter(None, names)))
    return options.render("turn.html", "fragment", turns, items, session)


def _outermost(items: list[Item]) -> list[Item]:
    """A row draws what is nested in it, and lists such as `session.rows` hold those rows as well."""
    nested = {id(inner) for item in items if isinstance(item, Row) for inner in walk(item.items)}
    return [item for item in items if id(item) not in nested]


def stylesheet() -> str:
    """The CSS for fragments. Serve it as a file, or put it in a `<style>` element."""
    return _Asset(styles.whole())


def script() -> str:
    """Optional JavaScript for fragments, present and future: copy buttons, local times and `toolrows.put`."""
    scripts = assets.script("fragment.js")
    # A notebook includes it once for each cell.
    return _Asset(f'(() => {{\n"use strict";\nif (globalThis.toolrows?.put) return;\n\n{scripts}}})();\n')


def self_contained(what: Showable) -> str:
    """What a notebook shows. The script is larger than a row, so only a whole session brings it."""
    html = to_html(what, standalone=True)
    if isinstance(what, Session):
        return html + Markup("<script>{}</script>").format(script())
    return html


def summary_html(summary: "Summary") -> str:
    from toolrows.writers.markdown.summary import whole

    text = prose.render(escapes.visible("\n\n".join(whole(summary))))
    return styles.standalone(Markup('<div class="toolrows">{}</div>').format(text))
