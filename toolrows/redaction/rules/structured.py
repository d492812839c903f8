"""JSON, YAML and XML in which the name is not directly before its value."""

from collections.abc import Iterator

from toolrows.redaction import names, values
from toolrows.redaction.names import Strength
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import (
    GUTTER,
    QUOTE,
    Name,
    NameRule,
    Rule,
    group,
    line_before,
    name_at,
    string_at,
)
from toolrows.redaction.rules import settings
from toolrows.redaction.spans import Span

_Q = rf"(?:{QUOTE})?"
_ELEMENT = Pattern(r"(?: [^<>\n]*)?>\s*(?:<!\[CDATA\[(?P<data>[^\n]*?)\]\]>|(?P<value>[^<\n]*[^<\s])\s*</)")
_OPENS_ELEMENT = Pattern(r"<(?:\w+:)?\Z")
_LABEL = rf"""(?:(?i:(?:key)?name|key|variable|field|label){_Q}(?: *[:=] ?|>){_Q}|(?:variable|output) ")[\w./:-]*"""
_LABEL_HERE = Pattern(_LABEL)
_ATTRIBUTE_BEFORE = Pattern(r'(?:name|key)="\Z')
_VALUE_KEY = rf"(?i:\b(?:parameter_?|option_?|secret_?|string)?value|\bdefault){_Q} *[:=] *"
# A dash starts the next record of a list, unless it marks a removed line of this one.
_NEXT_RECORD = rf"(?!-  +(?i:value):|- +\"(?i:value)\"){GUTTER}[ \t]*- "
_NEW_VALUE = Pattern(rf"[^\n]*\n\+[ \t]*{_Q}{_VALUE_KEY}")
# Other fields may stand between, but not the end of the record or the next name.
_VALUE_AFTER = Pattern(
    rf"(?:(?!(?i:(?<!/)\b(?:name|key)){_Q} *[:=>]|(?:\n|\\n){_NEXT_RECORD}|/>)[^}}]){{0,300}}?"
    rf"(?:{_VALUE_KEY}|<(?i:value|string)>)"
)
_VALUE_BEFORE = Pattern(rf"(?:\{{|<\w+|- )\s*{_Q}{_VALUE_KEY}(?=(?:(?!\n\s*- )[^{{}}<>])*\Z)")
_OPENS_RECORD = (
    rf"{_Q} ?[:=]? ?[{{:]\s*(?:[\d?+:|-]+\s*)?{_Q}(?:value|default|type|sensitive|description){_Q} *[:=]| [Vv]alue=\""
)
_OPENS_LIST = Pattern(rf"{_Q} ?[:=] ?\[\s*")
_NEXT_ITEM = Pattern(rf"{QUOTE},\s*")
_PLAIN = Pattern(r"[^\s<,}\\]+")


def _element(text: str, name: Name) -> Iterator[Span]:
    """`<password>value</password>`, and `<entry key="password">value</entry>`."""
    before = text[max(name.start - 30, 0) : name.start]
    labelled = text.startswith('"', name.end) and _ATTRIBUTE_BEFORE.search(before)
    if name.text.lower() != "key" and (labelled or _OPENS_ELEMENT.search(before)):
        found = _ELEMENT.match(text, name.end + bool(labelled))
        value = group(found, found.lastgroup or 0) if found else None
        if value and values.is_literal(value.text, name.text, name.strength):
            yield value.span


def _pair(text: str, position: int) -> Iterator[Span]:
    """A record with the name in one field and the value in another."""
    label = _LABEL_HERE.match(text, position)
    name = name_at(text, label.end() - 1) if label else None
    if not name or not name.strength:
        return
    start = max(position - 300, 0)
    if found := _VALUE_AFTER.match(text, name.end):
        yield from _field(text, name, found.end())
        if changed := _NEW_VALUE.match(text, found.end()):  # in a diff
            yield from _field(text, name, changed.end())
    elif found := _VALUE_BEFORE.search(text[start:position]):
        yield from _field(text, name, start + found.end())


def _record(text: str, name: Name) -> Iterator[Span]:
    """A record that the name opens, as in Terraform's outputs."""
    if found := _VALUE_AFTER.match(text, name.end):
        yield from _field(text, name, found.end())


def _field(text: str, name: Name, start: int) -> Iterator[Span]:
    if string := string_at(text, start):
        if values.is_literal(string.text, name.text, name.strength):
            yield string.span
        return
    before = line_before(text, start)
    line = settings.rest_of_line(text, start)
    if before.endswith("value: ") and settings.starts_line(before[: -len("value: ")]) and line.text[-1:] != ",":
        if values.is_setting(line.text, name.strength) and not values.is_reference(line.text):
            yield line.span
    elif (word := _PLAIN.match(text, start)) and values.is_bare_secret(word[0], name.text, name.strength):
        yield Span(*word.span())


def _list(text: str, name: Name) -> Iterator[Span]:
    opening = _OPENS_LIST.match(text, name.end)
    while opening and (item := string_at(text, opening.end())):
        if "password" in name.text.lower():
            strength = name.strength
        else:
            strength = Strength.KEY
        if name.text.lower() in ("key", "keys") or not values.is_literal(item.text, name.text, strength):
            return
        yield item.span
        opening = _NEXT_ITEM.match(text, item.span.end)


RULES = (
    NameRule(r"\"?(?: [\w:]+=\"[^\"<>\n]*\")*>\s*(?:<!\[CDATA|[^<\s][^<\n]*\s*</)", _element),
    Rule(rf"{_LABEL}{names.CUE}(?:\W|$)", _pair),
    NameRule(rf"{_OPENS_RECORD}", _record),
    NameRule(rf"{_Q} ?[:=] ?\[\s*{QUOTE}", _list),
)
