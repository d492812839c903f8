"""Kubernetes Secrets, in which every entry is one, whatever it is called."""

from collections.abc import Iterator

from toolrows.redaction import values
from toolrows.redaction.names import Strength
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import GUTTER, Rule, line_before, string_at
from toolrows.redaction.rules import settings, stores
from toolrows.redaction.spans import Span

_DATA = Pattern(rf"(?m)^(?P<lead>{GUTTER}[ \t]*)\"?(?:data|stringData)\"?: ?\{{?\r?$")
_ENTRY = Pattern(rf"""\r?\n(?P<lead>{GUTTER}[ \t]*)"?(?P<name>[\w.-]+)"?: +""")
_PRINTS_DATA = Pattern(r"get secrets?\b[^\n]*\bdata\b")
_ENCODED_ENTRY = Pattern(r"""(?<![\w.-])(?P<name>[\w.-]+)"?: ?"?(?P<value>[A-Za-z0-9+/]{6,}={0,2})(?=["\s\]]|\Z)""")
_DOCUMENT_END = Pattern(rf"(?m)^{GUTTER}(?:---|[ \t]*(?:- )?\"?apiVersion\"?:)")


def _manifest(text: str, position: int) -> Iterator[Span]:
    """The data may stand before the kind or after it."""
    start = max(position - 8_000, 0)
    start = max(start, text.rfind("apiVersion", start, position), text.rfind("kind", start, position))
    following = _DOCUMENT_END.search(text, position)
    yield from _entries(text, start, following.start() if following else position + 2_000)


def _string_data(text: str, position: int) -> Iterator[Span]:
    yield from _entries(text, position - len(line_before(text, position)), position + len('stringData": {\r'))


def _entries(text: str, start: int, stop: int) -> Iterator[Span]:
    """Those of each `data` or `stringData` that begins in this stretch."""
    for data in _DATA.finditer(text, start, stop):
        end = data.end()
        while (entry := _ENTRY.match(text, end)) and len(entry["lead"]) > len(data["lead"]):
            value = string_at(text, entry.end()) or settings.rest_of_line(text, entry.end())
            line_end = text.find("\n", entry.end())
            end = line_end if line_end >= 0 else len(text)
            if not stores.is_open(entry["name"], value.text) and values.is_setting(value.text, Strength.SECRET):
                yield value.span


def printed_data(command: str, output: str) -> list[str]:
    """The entries that a command has picked out of a Secret, leaving its kind behind."""
    if not _PRINTS_DATA.search(command):
        return []
    entries = _ENCODED_ENTRY.finditer(output, 0, len(output))
    return [entry["value"] for entry in entries if _is_encoded_secret(entry["name"], entry["value"])]


def _is_encoded_secret(name: str, value: str) -> bool:
    if len(value) % 4 or stores.is_open(name, value):
        return False
    return values.looks_random(value) or value.endswith("=")


# Only a Secret has `stringData` or this type, so either stands in for a kind that is out of sight.
RULES = (
    Rule(r"kind\"?: \"?Secret\b|type\"?: \"?Opaque\b", _manifest, starts_word=True),
    Rule(r"stringData\"?:", _string_data, starts_word=True),
)
