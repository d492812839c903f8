"""One self-contained document.

Only the first turns are plain markup. The other turns, and all cards, travel as packs of finished HTML.
"""

from base64 import b64encode
from collections.abc import Iterator
from functools import partial
from hashlib import sha256
from urllib.parse import quote

from markupsafe import Markup
from msgspec.structs import replace

from toolrows import resources
from toolrows.errors import UsageError
from toolrows.model.changes import Hunk
from toolrows.model.session import Session, items_in
from toolrows.redaction import sharing
from toolrows.rows import captions
from toolrows.text import paths
from toolrows.verdict import stages
from toolrows.verdict.record import Summary
from toolrows.verdict.summary import summarise
from toolrows.writers import syntax
from toolrows.writers.html import assets, batches, cards, changes, narrowed, prose
from toolrows.writers.html.engine import environment
from toolrows.writers.html.options import FileLink, Folder, Options, templates_folder
from toolrows.writers.parallel import Workers

EDITORS = {name: f"{name}://file{{path}}" for name in ("vscode", "cursor", "windsurf", "zed")}
EDITORS |= {"idea": "idea://open?file={path}", "sublime": "subl://open?url=file://{path}"}
_SLOT = "<!--rest-->"

_SMALL_PAGE_WEIGHT = 100_000


def to_page(
    session: Session,
    *,
    editor: str | None = None,
    file_link: FileLink | None = None,
    templates: Folder | None = None,
    mark_failed: bool = False,
) -> str:
    """A whole HTML document that works offline and makes no request.

    A path opens the built-in file viewer, unless `editor` (a name such as `vscode`, or a URL with `{path}` or
    `{relative}` in it) or a `file_link` function gives it an address. `templates` is as for `to_html`.
    `mark_failed` turns on the page's switch for marking failed calls.
    """
    session = sharing.shared(session)
    if file_link:
        file_link = partial(_with_real_path, file_link, session.home)
    link = editor_link(editor, session) if editor else file_link
    return b"".join(pieces(session, link, templates, mark_failed=mark_failed)).decode()


def editor_link(editor: str, session: Session) -> FileLink:
    template = EDITORS.get(editor, editor)
    if "{path}" not in template and "{relative}" not in template:
        raise UsageError(
            f"unknown editor {editor!r}; choose from {', '.join(EDITORS)}, or give a URL with {{path}} in it"
        )

    url = template if "://{path}" in template else template.replace("/{path}", "{path}")
    workspace = session.workspace and sharing.real_path(session.workspace, session.home)
    return partial(_with_real_path, partial(_editor_address, url, workspace), session.home)


def _with_real_path(link: FileLink, home: str | None, path: str) -> str | None:
    return link(sharing.real_path(path, home))


def _editor_address(url: str, workspace: str | None, path: str) -> str:
    absolute = "/" + paths.join(workspace, path).replace("\\", "/").lstrip("/")
    return url.replace("{path}", quote(absolute, safe="/:")).replace("{relative}", quote(path)).replace("{line}", "1")


def warm_up() -> None:
    """Loads the libraries and templates that nearly every page needs, for a worker that has no job yet."""
    environment(None).get_template("turn.html").make_module()
    prose.render("*emphasis*")
    syntax.diff([Hunk("-an old line\n+a new line")], "plain.txt")


def pieces(
    session: Session,
    link: FileLink | None = None,
    templates: Folder | None = None,
    *,
    home: str | None = None,
    summary: Summary | None = None,
    workers: Workers | None = None,
    mark_failed: bool = False,
) -> Iterator[bytes]:
    """`home` is the address of the list that this page belongs to. Without `workers`, one core does it all."""
    workers = workers or Workers()
    items = list(items_in(session.turns))
    options = Options(
        templates=templates_folder(templates),
        file_link=link,
        page=True,
        packs=sum(map(cards.weight, items)) > _SMALL_PAGE_WEIGHT,
        coloured=syntax.affordable(items),
        home=home,
        mark_failed=mark_failed,
    )
    # The workers get what they can at once, so that they are busy while the net change and the summary are worked out.
    item_cards = list(cards.of_turns(session.turns, options))
    early_cards = [card for card in item_cards if not _shares_colour_with_changes(card)]
    early = [workers.start(job) for job in batches.card_jobs(early_cards, options)]
    turns = [workers.start(job) for job in batches.turn_jobs(session.turns, options)]
    summary = summary or summarise(session)
    files = changes.without_unseen_lines(session.changes, session.rows)
    late_cards = [
        *filter(_shares_colour_with_changes, item_cards),
        *cards.of_files(files, replace(options, coloured=changes.affordable(files))),
        *cards.of_views(narrowed.views(session, stages.of(summary)), options),
    ]
    late = [workers.start(job) for job in batches.file_jobs(late_cards, options)]
    head, tail = frame(session, options, summary=summary)
    yield head.encode()
    yield from workers.results([*turns, *early, *late])
    yield tail.encode()


def _shares_colour_with_changes(card: cards.Card) -> bool:
    return card.is_coloured and bool(card.path)


def frame(
    session: Session, options: Options, live: dict[str, str] | None = None, summary: Summary | None = None
) -> list[str]:
    """The page before its turns, and after them. `live` has the attributes that a served page's script reads."""
    body = options.render("page.html", "body", session, summary or summarise(session), live)
    title = captions.title(session.title)
    if live is None:
        return document(title, body, options, "exported.js").split(_SLOT)
    return document(title, body, options, "served.js", assets.SERVED_STYLES, connects=True).split(_SLOT)


def surroundings(session: Session, options: Options) -> Markup:
    """The parts of the frame that change as a session goes on, each with its id."""
    return options.render("page.html", "surroundings", session, summarise(session))


def document(
    title: str,
    body: Markup,
    options: Options,
    entry: str = "document.js",
    styles: tuple[str, ...] = assets.PAGE_STYLES,
    connects: bool = False,
    more_style: str = "",
) -> str:
    """Only this style and this script may run, and nothing may be fetched but from a live page's own server."""
    style, script = resources.static(*styles) + more_style, assets.script(entry)
    digests = [f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'" for text in (style, script)]
    own = "'self'" if connects else "'none'"
    policy = (
        f"default-src 'none'; img-src data:; style-src {digests[0]}; script-src {digests[1]};"
        f" connect-src {own}; form-action {own}; base-uri 'none'"
    )
    return str(options.render("document.html", "document", title, body, Markup(style), Markup(script), policy))
