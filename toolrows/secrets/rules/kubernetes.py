"""Kubernetes Secrets, in which every entry is one, whatever it is called."""

from collections.abc import Iterator

from toolrows.secrets import names, values
from toolrows.secrets.names import Strength
from toolrows.secrets.patterns import Pattern
from toolrows.secrets.rule import GUTTER, Rule, Value, string_at, word_at
from toolrows.secrets.rules import settings
from toolrows.secrets.spans import Span

_DATA = Pattern(rf"(?m)^(?P<lead>{GUTTER}[ \t]*)\"?(?:data|stringData)\"?: ?\{{?\r?$")
_ENTRY = Pattern(rf"""\r?\n(?P<lead>{GUTTER}[ \t]*)"?(?P<name>[\w.-]+)"?: +""")
_DOCUMENT_END = Pattern(rf"(?m)^{GUTTER}(?:---|[ \t]*(?:- )?\"?apiVersion\"?:)")
_OPEN_WORDS = frozenset("user username host hostname port database dbname crt namespace url type".split())


def _manifest(text: str, position: int) -> Iterator[Span]:
    """The data may stand before the kind or after it."""
    start = max(position - 8_000, 0)
    start = max(start, text.rfind("apiVersion", start, position), text.rfind("kind", start, position))
    following = _DOCUMENT_END.search(text, position)
    for data in _DATA.finditer(text, start, following.start() if following else position + 2_000):
        end = data.end()
        while (entry := _ENTRY.match(text, end)) and len(entry["lead"]) > len(data["lead"]):
            value = string_at(text, entry.end()) or settings.rest_of_line(text, entry.end())
            line_end = text.find("\n", entry.end())
            end = line_end if line_end >= 0 else len(text)
            if not _is_open(entry["name"], value.text) and values.is_setting(value.text, Strength.SECRET):
                yield value.span


def _from_literal(text: str, position: int) -> Iterator[Span]:
    entry = word_at(text, position + len("--from-literal="))
    if entry and "create secret" in text[max(position - 500, 0) : position]:
        name, _, value = entry.text.partition("=")
        if not _is_open(name, value) and values.is_setting(value, Strength.HINT):
            yield Value(value, entry.start + len(name) + 1).span


def _is_open(name: str, value: str) -> bool:
    return len(value) < 24 and not _OPEN_WORDS.isdisjoint(names.words(name)[-1:])


RULES = (Rule(r"kind\"?: \"?Secret\b", _manifest, starts_word=True), Rule("--from-literal[= ]", _from_literal))
