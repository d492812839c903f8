"""Meaning to style. Text uses the terminal's own colours, and only a diff's tinted lines depend on light or dark."""

import os
from functools import cache

from rich.color import Color
from rich.style import Style

from toolrows.model.blocks import Tone
from toolrows.text.escapes import Colour, Look

BOLD = Style(bold=True)
DIM = Style(dim=True)
ITALIC = Style(italic=True)
GOOD = Style(color="green")
BAD = Style(color="red")
ACCENT = Style(color="blue")
CODE = Style(color="cyan")
CAUTION = Style(color="yellow")
LINK = Style(underline=True)
MATCH = Style(bold=True, color="yellow")
MARKS: dict[Tone, str] = {"good": "✓", "bad": "✗", "busy": "◌", "plain": "•"}
TONES: dict[Tone, Style] = {"good": GOOD, "busy": ACCENT, "bad": BAD, "plain": DIM}

ICONS = {
    "terminal": "$", "file": "≡", "edit": "✎", "folder": "▸", "search": "⌕", "globe": "◎", "checklist": "✓",
    "robot": "◆", "send": "→", "inbox": "↓", "timer": "◷", "ban": "⊘", "code": "λ", "book": "§", "question": "?",
    "image": "▣", "route": "⇄", "plug": "⌁", "wrench": "•", "running": "◌", "stopped": "⊘", "failed": "✗",
}  # fmt: skip
STEPS: dict[Tone, str] = {"good": "✓", "busy": "▸", "bad": "⊘", "plain": "○"}
# For a console that is not UTF-8. A transcript's own ✓ must not become an x, so only our icons have stand-ins.
PLAIN_ICONS = str.maketrans("≡✎▸⌕◎✓◆→↓◷⊘λ§▣⇄⌁•◌✗○", "=*>/@x&>v~-{#%=+*.Xo")
PLAIN_PUNCTUATION = dict(zip("…·│─┃›∴⋮•→", "~-|-|>::*>", strict=True))

_SYNTAX = {"keyword": "magenta", "string": "green", "number": "yellow", "name": "blue", "comment": "dim"}
TINTING_SYSTEMS = ("truecolor", "256")  # with fewer colours, a background would be too strong
# Foregrounds and tints, as (true colour, the nearest that a 256-colour terminal shows well).
_TINTED = {
    "dark": {
        "": ("#e4e4e8", 254), "keyword": ("#d4adff", 183), "string": ("#a0d0ff", 153), "number": ("#ffc085", 216),
        "name": ("#84dcd8", 116), "comment": ("#aab0bb", 249),
        "+": ("#15301f", 22), "-": ("#3a1b1f", 52), "+mark": ("#1f5a35", 28), "-mark": ("#722a31", 88),
        "cursor": ("#2c313c", 237),
    },
    "light": {
        "": ("#1c1d21", 234), "keyword": ("#6e26b3", 55), "string": ("#0b4e8f", 24), "number": ("#853f00", 94),
        "name": ("#09565f", 23), "comment": ("#52565f", 240),
        "+": ("#e4f5e9", 194), "-": ("#fde9e9", 224), "+mark": ("#b3e3c2", 157), "-mark": ("#f8c2c2", 217),
        "cursor": ("#e1e6f0", 254),
    },
}  # fmt: skip


def background() -> str:
    """`light` or `dark` as the environment says, or nothing."""
    if (chosen := os.environ.get("TOOLROWS_THEME", "")) in _TINTED:
        return chosen
    known = os.environ.get("COLORFGBG", "").rpartition(";")[2]
    if not known.isdigit():
        return ""
    return "light" if known in ("7", "15") else "dark"


@cache
def code(classes: str) -> Style | None:
    if not classes:
        return None
    return Style.parse(_SYNTAX[classes])


@cache
def diff(classes: str, sign: str, theme: str, colours: str | None) -> Style | None:
    """A tinted line sets its own foreground too, so it is legible even if the theme was guessed wrong."""
    name = classes.removesuffix("mark").strip()
    marked = classes.endswith("mark")
    if colours not in TINTING_SYSTEMS:
        if sign not in "+-":
            return code(name)
        return {"+": GOOD, "-": BAD}[sign] + Style(reverse=marked or None)
    if sign not in "+-":
        if not name:
            return None
        return Style(color=_tint(name, theme, colours))
    ground = f"{sign}mark" if marked else sign
    return Style(color=_tint(name, theme, colours), bgcolor=_tint(ground, theme, colours))


@cache
def cursor(theme: str, colours: str | None) -> Style:
    """The line that keys act on."""
    if colours not in TINTING_SYSTEMS:
        return Style(reverse=True)
    return Style(color=_tint("", theme, colours), bgcolor=_tint("cursor", theme, colours))


def _tint(name: str, theme: str, colours: str | None) -> str:
    exact, near = _TINTED[theme][name]
    if colours == "truecolor":
        return exact
    return f"color({near})"


def _colour(colour: Colour) -> Color | None:
    if colour is None:
        return None
    if isinstance(colour, int):
        return Color.from_ansi(colour)
    return Color.from_rgb(*colour)


@cache
def recorded(look: Look) -> Style:
    return Style(
        color=_colour(look.foreground),
        bgcolor=_colour(look.background),
        bold=look.bold or None,
        dim=look.dim or None,
        italic=look.italic or None,
        underline=look.underline or None,
    )
