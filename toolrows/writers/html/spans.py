"""Coloured runs of text, which are too many and too small to go through a template."""

from collections.abc import Iterable
from functools import cache

from markupsafe import Markup

from toolrows import limits
from toolrows.diffs.drawn_lines import Line, StyledText
from toolrows.model.blocks import Code, Diff
from toolrows.rows import previews
from toolrows.text import escapes
from toolrows.writers import syntax

_DIFF_TAGS = {"+": "ins", "-": "del", " ": "div", "\\": "small"}
_COLOURS = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_NOTHING = Markup()


def escape(text: str) -> str:
    """For text between tags, where quotes need no escaping."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


@cache
def _opening(classes: str) -> str:
    return f'<span class="{" ".join("tr-" + name for name in classes.split())}">'


def painted(spans: list[StyledText]) -> str:
    if len(spans) == 1 and not spans[0][0]:
        return escape(spans[0][1])
    return "".join([f"{_opening(name)}{escape(text)}</span>" if name else escape(text) for name, text in spans])


def text(value: str, exact: bool = False) -> tuple[Markup, Markup, str]:
    """The preview, the rest, and their sizes in words."""
    if exact or "\x1b" not in value:
        if not exact:
            value = escapes.line_ends(value).rstrip("\n")
        end = previews.cut(value)
        if end == len(value):
            return Markup(escape(value)), _NOTHING, ""
        return Markup(escape(value[:end])), Markup(escape(value[end:])), previews.extent(value, end)
    runs = [(_look(look), run) for run, look in escapes.coloured(escapes.line_ends(value))]
    bare = "".join([run for _, run in runs]).rstrip("\n")
    end = previews.cut(bare)
    head = []
    rest = []
    position = 0
    for name, run in runs:
        run = run[: max(len(bare) - position, 0)]
        cut = max(end - position, 0)
        if run[:cut]:
            head.append((name, run[:cut]))
        if run[cut:]:
            rest.append((name, run[cut:]))
        position += len(run)
    return Markup(painted(head)), Markup(painted(rest)), previews.extent(bare, end)


@cache
def _look(look: escapes.Look) -> str:
    switches = {"bold": look.bold, "dim": look.dim, "italic": look.italic, "underline": look.underline}
    names = [name for name, is_on in switches.items() if is_on]
    if look.foreground is not None:
        names.append(_nearest(look.foreground))
    if look.background is not None:
        names.append(f"on-{_nearest(look.background)}")
    return " ".join(names)


def _nearest(colour: int | tuple[int, int, int]) -> str:
    """Any colour as one of eight, since a strict content security policy allows classes but no inline styles."""
    if isinstance(colour, int):
        if colour < 16:
            return _COLOURS[colour % 8]
        if colour > 231:  # the greys
            return _COLOURS[0]
        colour = (colour - 16) // 36, (colour - 16) // 6 % 6, (colour - 16) % 6
    middle = (max(colour) + min(colour)) / 2
    return _COLOURS[sum(1 << bit for bit, level in enumerate(colour) if level > middle)]


def code(block: Code, colour: syntax.Colour | None) -> tuple[Markup, Markup, str, int]:
    """List items for the preview and for the rest, their sizes in words, and the number of preview lines."""
    source = block.text.replace("\r\n", "\n")
    shown = source.count("\n", 0, previews.cut(source)) + 1
    if colour:
        lines = list(map(painted, colour(source.split("\n"), block.language)))
    else:
        lines = escape(source).split("\n")
    return _list_items(lines[:shown]), _list_items(lines[shown:]), previews.in_lines(shown, len(lines)), shown


def _list_items(lines: list[str]) -> Markup:
    if lines:
        return Markup("<li>" + "<li>".join(lines))
    return _NOTHING


def diff_lines(lines: Iterable[Line | None], *, attributes: str = "", after: str = "") -> list[str]:
    """Each line gets these `attributes`, and `after` follows its code."""
    html = []
    for line in lines:
        if line is None:
            html.append("<hr>")
            continue
        tag = _DIFF_TAGS[line.sign]
        old = f' data-o="{line.old}"' if line.old else ""
        new = f' data-n="{line.new}"' if line.new else ""
        code = painted(line.spans) if line.spans else escape(line.text)
        html.append(f"<{tag}{old}{new}{attributes}><code>{code}</code>{after}</{tag}>")
    return html


def diff(block: Diff, colour: syntax.Colour | None) -> tuple[Markup, Markup, str]:
    lines = diff_lines(syntax.diff(block.hunks, block.path, colour=colour))
    shown = limits.PREVIEW_DIFF_LINES
    return Markup("".join(lines[:shown])), Markup("".join(lines[shown:])), previews.in_lines(shown, len(lines))
