"""Kubernetes Secrets, in which every entry is one, whatever it is called."""

from collections.abc import Iterator

from toolrows.redaction import values
from toolrows.redaction.names import Strength
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import GUTTER, Rule, string_at
from toolrows.redaction.rules import settings, stores
from toolrows.redaction.spans import Span

_DATA = Pattern(rf"(?m)^(?P<lead>{GUTTER}[ \t]*)\"?(?:data|stringData)\"?: ?\{{?\r?$")
_ENTRY = Pattern(rf"""\r?\n(?P<lead>{GUTTER}[ \t]*)"?(?P<name>[\w.-]+)"?: +""")
_DOCUMENT_END = Pattern(rf"(?m)^{GUTTER}(?:---|[ \t]*(?:- )?\"?apiVersion\"?:)")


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
            if not stores.is_open(entry["name"], value.text) and values.is_setting(value.text, Strength.SECRET):
                yield value.span


RULES = (Rule(r"kind\"?: \"?Secret\b", _manifest, starts_word=True),)
