"""Several names that are assigned at once, as in `user, password = "a", "b"`."""

from collections.abc import Iterator

from toolrows.redaction import values
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import ARGUMENT, GUTTER, Name, NameRule, line_before, string_at
from toolrows.redaction.spans import Span

_TARGET = r"[$@]?[\w.]+"
_BEFORE = Pattern(rf"{GUTTER}[ \t]*(?:(?:const |let |var |val |my |list)?[(\[]|local )?(?:{_TARGET}, ?)*[$@]?")
_AFTER = rf"(?:, ?{_TARGET})*[)\]]? :?= [(\[]?"
_ASSIGNMENT = Pattern(rf"(?P<after>{_AFTER})(?P<items>{ARGUMENT}(?:, ?{ARGUMENT})+)[)\]]?;?[ \t]*(?:[\r\n#]|//|\Z)")
_ITEM = Pattern(ARGUMENT)


def value_start(text: str, name: Name) -> int | None:
    """Where the name's own value is, if its line assigns a list of values to as many names."""
    found = _ASSIGNMENT.match(text, name.end)
    before = line_before(text, name.start)
    if not found or not _BEFORE.fullmatch(before):
        return None
    items = list(_ITEM.finditer(text, *found.span("items")))
    place = before.count(",")
    if len(items) != place + 1 + found["after"].count(","):
        return None
    return items[place].start()


def _read(text: str, name: Name) -> Iterator[Span]:
    start = value_start(text, name)
    string = None if start is None else string_at(text, start)
    if string and values.is_literal(string.text, name.text, name.strength):
        yield string.span


RULES = (NameRule(rf"""{_AFTER}(?:[\w.]+, ?)*["']""", _read),)
