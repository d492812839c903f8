"""One self-contained document.

Rows are in the markup. Cards travel as packs of finished HTML, which the browser unpacks only when one is opened.
"""

import os
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from hashlib import sha256
from typing import TypeVar
from urllib.parse import quote

import msgspec
from isal import isal_zlib
from markupsafe import Markup

from toolrows import resources
from toolrows.errors import UsageError
from toolrows.model.session import Item, Row, Session, Turn, items_in
from toolrows.review import overview
from toolrows.text import paths
from toolrows.writers import parallel, syntax
from toolrows.writers.html.fragments import STYLES
from toolrows.writers.html.options import FileLink, Folder, Options

T = TypeVar("T")
EDITORS = {name: f"{name}://file{{path}}" for name in ("vscode", "cursor", "windsurf", "zed")}
EDITORS |= {"idea": "idea://open?file={path}", "sublime": "subl://open?url=file://{path}"}
PAGE_STYLES = (*STYLES, "page.css")
PAGE_SCRIPTS = ("rows.js", "page.js", "search.js", "viewer.js")
_SLOT = "<!--rest-->"

_PACK_WEIGHT = 200_000
_TURNS_WEIGHT = 100_000
_ITEM_WEIGHT = 1_000
_EARLY_BATCHES = 4
_SMALL_PAGE_WEIGHT = 100_000
_PARALLEL_WEIGHT = 500_000


def to_page(
    session: Session, *, editor: str | None = None, file_link: FileLink | None = None, templates: Folder | None = None
) -> str:
    """A whole HTML document that works offline and makes no request.

    A path opens the built-in file viewer, unless `editor` (a name such as `vscode`, or a URL with `{path}` or
    `{relative}` in it) or a `file_link` function gives it an address. `templates` is as for `to_html`.
    """
    return b"".join(pieces(session, editor_link(editor, session) if editor else file_link, templates)).decode()


def editor_link(editor: str, session: Session) -> FileLink:
    template = EDITORS.get(editor, editor)
    if "{path}" not in template and "{relative}" not in template:
        raise UsageError(
            f"unknown editor {editor!r}; choose from {', '.join(EDITORS)}, or give a URL with {{path}} in it"
        )

    url = template if "://{path}" in template else template.replace("/{path}", "{path}")

    def link(path: str) -> str:
        absolute = "/" + paths.join(session.workspace, path).replace("\\", "/").lstrip("/")
        return (
            url.replace("{path}", quote(absolute, safe="/:")).replace("{relative}", quote(path)).replace("{line}", "1")
        )

    return link


def pieces(
    session: Session, link: FileLink | None = None, templates: Folder | None = None, workers: int = 1
) -> Iterator[bytes]:
    items = list(items_in(session.turns))
    options = Options(os.fspath(templates) if templates else None, link, page=True, coloured=syntax.affordable(items))
    weight = sum(_weight(item) for item in items if has_card(item))
    compress = weight > _SMALL_PAGE_WEIGHT
    batches = list(_batches(session.turns, _turn_weight, _TURNS_WEIGHT))
    jobs: list[Callable[[], bytes]] = []
    # The first turns' cards follow them directly, so that the top of a long page works before the rest is parsed.
    for part in (batches[:_EARLY_BATCHES], batches[_EARLY_BATCHES:]):
        carded = filter(has_card, items_in(turn for turns in part for turn in turns))
        jobs += [partial(_turns, turns, options) for turns in part]
        jobs += [partial(_pack, pack, options, compress) for pack in _batches(carded, _weight, _PACK_WEIGHT)]
    head, tail = frame(session, options, "packs.js")
    yield head.encode()
    yield from parallel.results(jobs, workers if weight > _PARALLEL_WEIGHT else 1)
    yield tail.encode()


def frame(session: Session, options: Options, card_source: str, live: dict[str, str] | None = None) -> list[str]:
    """The page before its turns, and after them."""
    body = options.render("page.html", "body", session, overview.overview(session), live)
    return document(
        session.title or "Session", body, options, (*PAGE_SCRIPTS, card_source), connects=live is not None
    ).split(_SLOT)


def document(
    title: str,
    body: Markup,
    options: Options,
    scripts: tuple[str, ...] = (),
    styles: tuple[str, ...] = PAGE_STYLES,
    connects: bool = False,
    more_style: str = "",
) -> str:
    """Only this style and this script may run, and nothing may be fetched but from a live page's own server."""
    style, script = resources.static(*styles) + more_style, resources.static(*scripts)
    digests = [f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'" for text in (style, script)]
    own = "'self'" if connects else "'none'"
    policy = (
        f"default-src 'none'; img-src data:; style-src {digests[0]}; script-src {digests[1]};"
        f" connect-src {own}; form-action {own}; base-uri 'none'"
    )
    return str(options.render("document.html", "document", title, body, Markup(style), Markup(script), policy))


def has_card(item: Item) -> bool:
    return isinstance(item, Row) or item.kind == "reasoning" or bool(item.detail)


def card(item: Item, options: Options) -> Markup:
    return options.render("card.html", "inside", item)


def _turns(turns: list[Turn], options: Options) -> bytes:
    return "".join([options.render("turn.html", "turn", turn) for turn in turns]).encode()


def _pack(items: list[Item], options: Options, compress: bool) -> bytes:
    data = msgspec.json.encode([str(card(item, options)) for item in items])
    if compress:
        kind, data = b"application/zlib", b64encode(isal_zlib.compress(data, 2))
    else:  # a small page stays readable to grep, and to a scanner that looks for secrets
        kind, data = b"application/json", data.replace(b"</", b"<\\/").replace(b"<!", b"\\u003c!")
    keys = " ".join([item.key for item in items]).encode()
    return b'<script type="%b" data-cards="%b">%b</script>\n' % (kind, keys, data)


def _weight(item: Item) -> int:
    """Roughly the characters that an item's card has to show."""
    if not isinstance(item, Row):
        return _ITEM_WEIGHT + len(item.text) + len(item.detail)
    diffs = sum(len(hunk.text) for file in item.files for hunk in file.hunks)
    return _ITEM_WEIGHT + len(item.output or "") + 4 * diffs + sum(len(image.data) for image in item.call.images)


def _turn_weight(turn: Turn) -> int:
    return sum(_ITEM_WEIGHT // 4 if isinstance(item, Row) else 4 * len(item.text) for item in turn.items)


def _batches(things: Iterable[T], weigh: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    batch, total = [], 0
    for thing in things:
        batch.append(thing)
        total += weigh(thing)
        if total >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
