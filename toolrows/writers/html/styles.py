"""The rows' CSS as a host's page needs it. Our own pages use the files as they are."""

import re
from collections.abc import Set
from functools import cache, lru_cache
from urllib.parse import quote
from zlib import crc32

from markupsafe import Markup

from toolrows import resources
from toolrows.writers.html import assets

# No element has this id, but naming one outranks any rule that a host builds from classes, such as `.content ol li`.
_STRONG = ":not(#_)"

_LIGHT_DARK = re.compile(r"light-dark\(#(\w+), #(\w+)\)")
_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_NEEDLESS_SPACE = re.compile(r"(?<=[{};:,]) | (?=[{}])")
_RULE = re.compile(r"([^{}]+)\{((?:[^{}]|\{[^{}]*\})*)\}")
_INNERMOST_GROUP = re.compile(r"(:[\w-]+)\(([^()]*)\)")
_CLASS_SELECTOR = re.compile(r"\.(tr-[\w-]+)")
_CLASS_ATTRIBUTE = re.compile(r'class="([^"<>]*)"')
_ICON = re.compile(r'<svg class="tr-icon (tr-i-\w+)"[^>]*><path d="([^"]*)"/></svg>')


@cache
def whole() -> str:
    return _for_hosts().replace(".toolrows", ".toolrows" + _STRONG)


def standalone(fragment: Markup) -> Markup:
    """The fragment with the rules that it uses, in a form that passes the sanitisers of Streamlit and NiceGUI."""
    # They remove SVG, so each icon becomes a mask. They also remove a `style` that comes first.
    icons = dict(_ICON.findall(fragment))
    html = _ICON.sub(r'<i class="tr-icon \1"></i>', str(fragment))
    classes = {name for names in _CLASS_ATTRIBUTE.findall(html) for name in names.split()}
    css = _rules_for(frozenset(classes)) + "".join(_mask(name, path) for name, path in icons.items())
    # Each sheet has its own root, or its general rules would override the special ones of a sheet before it.
    root = f"tr-s{crc32(css.encode()):x}"
    html = html.replace('class="toolrows', f'class="toolrows {root}', 1)
    return Markup(f"{html}<style>{css.replace('.toolrows', f'.{root}{_STRONG}')}</style>")


@cache
def _for_hosts() -> str:
    return _LIGHT_DARK.sub(_by_text_colour, resources.static(*assets.FRAGMENT_STYLES))


def _by_text_colour(pair: re.Match[str]) -> str:
    """`light-dark()` follows `color-scheme`, which few hosts keep true. This follows `--_dark`, from rows.css."""
    (*light, alpha), (*dark, _) = _channels(pair[1]), _channels(pair[2])
    channels = [f"calc({low} + {high - low}*var(--_dark))" for low, high in zip(light, dark, strict=True)]
    return f"rgb(from currentColor {' '.join(channels)} / {alpha / 255:.2g})"


def _channels(digits: str) -> bytes:
    if len(digits) == 3:
        digits = "".join(digit * 2 for digit in digits)
    return bytes.fromhex(digits.ljust(8, "f"))


@lru_cache(maxsize=256)
def _rules_for(classes: frozenset[str]) -> str:
    compact = _NEEDLESS_SPACE.sub("", " ".join(_COMMENT.sub("", _for_hosts()).split()))
    return _used(compact, classes)


def _used(css: str, classes: Set[str]) -> str:
    kept = []
    for selectors, body in _RULE.findall(css):
        if selectors.startswith(("@media", "@container")):
            body = _used(body, classes)
        if body and _may_match(selectors, classes):
            kept.append(f"{selectors}{{{body}}}")
    return "".join(kept)


def _may_match(selectors: str, classes: Set[str]) -> bool:
    """Whether one of the selectors asks for none of our classes but these."""

    def settle(group: re.Match[str]) -> str:
        if group[1] == ":not" or _may_match(group[2], classes):
            return ""
        return ".tr-absent"

    while _INNERMOST_GROUP.search(selectors):
        selectors = _INNERMOST_GROUP.sub(settle, selectors)
    return any(set(_CLASS_SELECTOR.findall(selector)) <= classes for selector in selectors.split(","))


def _mask(name: str, path: str) -> str:
    drawing = (
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16' fill='none' stroke='black' stroke-width='1.25'"
        f" stroke-linecap='round' stroke-linejoin='round'><path d='{path}'/></svg>"
    )
    address = "data:image/svg+xml," + quote(drawing, safe=" '=/:")
    return f'.toolrows i.{name}{{background:currentColor;mask:url("{address}") center/contain no-repeat}}'
