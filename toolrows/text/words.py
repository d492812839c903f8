"""Names, numbers and times as people read them."""

import re
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from toolrows.text import escapes

_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+[0-9]*(?![a-z])|[A-Z]?[^\sA-Z_.\-]+")
_ACRONYMS = "AI API CLI CSV DB HTML HTTP ID IDs JSON LLM MCP OS PDF PR PRs SDK SQL SSH UI URI URL URLs"
_SPELLINGS = {word.lower(): word for word in _ACRONYMS.split()}


@lru_cache(maxsize=4096)
def split(name: str) -> tuple[str, ...]:
    """The lowercase words of an identifier in any case style."""
    return tuple(word.lower() for word in _WORD.findall(name))


@lru_cache(maxsize=4096)
def sentence(words: tuple[str, ...]) -> str:
    return capitalised(" ".join(_SPELLINGS.get(word, word) for word in words))


def label(name: str) -> str:
    return sentence(split(name)) or name


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def count(n: int, noun: str, plural: str = "") -> str:
    if n != 1:
        noun = plural or noun + "s"
    return f"{n:,} {noun}"


class Deed(NamedTuple):
    """The words for something that was done, such as "ran" and "search"."""

    verb: str
    noun: str
    plural: str = ""  # if it is not the noun with an s

    def counted(self, n: int) -> str:
        return count(n, self.noun, self.plural)


def one_line(text: str, limit: int) -> str:
    if len(text) <= limit and text.isprintable():
        return text.strip()
    line = " ".join(escapes.strip(text[: limit * 4]).split())
    if len(line) <= limit and len(text) <= limit * 4:
        return line
    return line[: limit - 1].rstrip() + "…"


def duration(ms: int) -> str:
    """A row's duration. Halves round up."""
    if ms < 1000:
        return f"{max(ms, 1)}ms"
    if (tenths := (ms + 50) // 100) < 100:
        return f"{tenths // 10}.{tenths % 10}s"
    if (seconds := (ms + 500) // 1000) < 60:
        return f"{seconds}s"
    if seconds < 3600:
        return f"{seconds // 60}m {seconds % 60}s"
    return f"{seconds // 3600}h {seconds // 60 % 60}m"


def elapsed(ms: int) -> str:
    """A turn's or session's length: whole seconds at the finest, and no unit that is zero."""
    seconds = max((ms + 500) // 1000, 1)
    if seconds < 60:
        return f"{seconds}s"
    return duration(ms).removesuffix(" 0s").removesuffix(" 0m")


def ago(seconds: float) -> str:
    """An age, in its largest unit."""
    for unit, size in (("y", 365 * 86_400), ("mo", 30 * 86_400), ("d", 86_400), ("h", 3_600), ("m", 60)):
        if seconds >= size:
            return f"{int(seconds // size)}{unit}"
    return "now"


def amount(n: int) -> str:
    """A large count, such as tokens, to about three figures."""
    if n < 1000:
        return str(n)
    value, unit = (n / 1000, "k") if n < 999_500 else (n / 1_000_000, "M")
    decimals = 1 if value < 100 else 0
    return f"{value:.{decimals}f}".removesuffix(".0") + unit


def local_time(moment: datetime) -> str:
    local = moment.astimezone()
    return f"{local.day} {local:%b %Y, %H:%M}"
