"""A command that is given as a list: in a traceback, a Dockerfile or a Compose file."""

from collections.abc import Iterator

from toolrows.redaction import values
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import GUTTER, ODD_WORD, Name, NameRule, Value, group, line_before, string_at
from toolrows.redaction.spans import Span

CUE = r"""\\?["']?(?:,|\r?\n[ \t\d?+]*- )"""  # what ends an item
_BETWEEN = Pattern(rf"""\\*["']?(?:,(?:\s*\n{GUTTER}(?=\s))?\s*\[?|\r?\n{GUTTER}[ \t]*- +)""")
_PLAIN = Pattern(r"""[^\s,\]"'\\]+""")
_MOST_ITEMS = 40


def items(text: str, position: int) -> list[Value]:
    """The item that starts here and those after it, without their quotes. Nothing, if there is no list."""
    first = _PLAIN.match(text, position)
    found = [group(first, 0)] if first else []
    while 0 < len(found) < _MOST_ITEMS and (between := _BETWEEN.match(text, found[-1].span.end)):
        plain = _PLAIN.match(text, between.end())
        item = string_at(text, between.end()) or (plain and group(plain, 0))
        if not item:
            break
        found.append(item)
    return found if len(found) > 1 else []


def after(option: Pattern, command: list[Value]) -> Value | None:
    """What follows a pattern that is written for a command line, to the end of its item."""
    found = option.search(" ".join([item.text.replace(" ", "_") for item in command]))
    if not found:
        return None
    offset = found.end()
    for item in command:
        if offset < len(item.text):
            return Value(item.text[offset:], item.start + offset)
        offset -= len(item.text) + 1
    return None


def _long_option(text: str, name: Name) -> Iterator[Span]:
    """In YAML, whose items need no quotes."""
    if name.text.startswith("--") and (command := items(text, name.start)):
        value = command[1]
        is_list = "\n" in text[name.end : value.start] or "[" in line_before(text, name.start)  # and no sentence
        if is_list and not value.text.startswith("-") and values.is_literal(value.text, name.text, name.strength):
            yield value.span


RULES = (NameRule(rf"""["']?\r?\n[ \t\d?+]*- |, {ODD_WORD}""", _long_option),)
