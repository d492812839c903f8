"""Each story's input, HTML and terminal rendering, side by side."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from markupsafe import Markup, escape
from rich.terminal_theme import TerminalTheme

from toolrows import api, resources
from toolrows.gallery.stories import Story, stories
from toolrows.writers.html import assets, page
from toolrows.writers.html.fragments import to_html
from toolrows.writers.html.options import Options
from toolrows.writers.terminal import changes
from toolrows.writers.terminal.cards import Painter
from toolrows.writers.terminal.conversation import Writer
from toolrows.writers.terminal.segments import Line

_WIDTHS = {"desktop": 64, "phone": 44}


def _palette(*colours: str) -> TerminalTheme:
    ground, text, *ansi = ((level[0], level[1], level[2]) for level in map(bytes.fromhex, colours))
    return TerminalTheme(ground, text, ansi)


_PALETTES = {
    "light": _palette(
        "f6f6f7", "1c1d21", "61646d", "bd222b", "14753a", "7d5700", "1d59c4", "9427a8", "086a77", "1c1d21"
    ),
    "dark": _palette(
        "1c1d21", "e8e8ec", "9fa2ac", "ff8a8a", "5fd08a", "e8c468", "8db4ff", "e6a1f2", "6fd6e3", "e8e8ec"
    ),
}


class Screens:
    """Terminal lines as HTML. Each style becomes a class, as the page allows no inline ones."""

    def __init__(self) -> None:
        self._classes: dict[str, str] = {}

    @property
    def css(self) -> str:
        return "".join(f"#page .{name}{{{rule}}}" for rule, name in self._classes.items())

    def draw(self, lines: Iterable[Line], theme: str) -> Markup:
        return Markup("\n").join(Markup("").join(self._spans(line, theme)) for line in lines)

    def _spans(self, line: Line, theme: str) -> Iterator[Markup]:
        for text, style, _ in line:
            if style:
                if style.dim:
                    rule = "color: var(--_muted)"
                else:
                    rule = style.get_html_style(_PALETTES[theme])
                name = self._classes.setdefault(rule, f"s{len(self._classes)}")
                yield Markup('<span class="{}">{}</span>').format(name, text)
            else:
                yield escape(text)

    def of(self, story: Story) -> list[tuple[str, str, Markup]]:
        return [
            (theme, size, self.draw(terminal_lines(story, width, theme), theme))
            for theme in _PALETTES
            for size, width in _WIDTHS.items()
        ]


def terminal_lines(story: Story, width: int, theme: str = "dark") -> list[Line]:
    writer = Writer(Painter("truecolor", theme), opens="all" if story.opened else "none")
    if story.net:
        return list(changes.diff(story.session().changes, writer.painter, width))
    writer.folds = bool(story.transcript) and not story.opened
    return [line for turn in story.session().turns for line in writer.turn(turn, width)][1:]


def _html(story: Story) -> Markup:
    if story.net:
        return to_html(story.session().changes, scope=story.name)
    return to_html(story.shown(), scope=story.name)


def pages() -> Iterator[tuple[str, str]]:
    screens = Screens()
    options = Options()
    groups = [
        (group, [(story, _html(story), screens.of(story)) for story in members])
        for group, members in groupby(stories(), key=lambda story: story.group)
    ]
    body = options.render("gallery.html", "gallery", groups)
    styles = (*assets.PAGE_STYLES, "gallery.css")
    yield (
        "index.html",
        page.document("toolrows gallery", body, options, entry="gallery.js", styles=styles, more_style=screens.css),
    )
    demo = api.load(resources.folder("stories") / "demo.jsonl")
    yield "page.html", b"".join(page.pieces(demo, home="index.html")).decode()
