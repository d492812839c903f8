"""A column whose heading announces a secret: CSV, Markdown, and what databases and other programs print."""

from collections.abc import Iterator

from toolrows.redaction import names, values
from toolrows.redaction.patterns import REACH, Pattern
from toolrows.redaction.rule import Name, NameRule, Value, group
from toolrows.redaction.spans import Span

_GUTTER = Pattern(r" *\d+(?:→|\t|: ?)|\+")
_CELLS = {
    "|": Pattern(r"(?:^|(?<=[|│]))[ `]*(?P<value>[^|│]*?)[ `]*(?:[|│]|\Z)"),
    "\t": Pattern(r"(?:^|(?<=\t))(?P<value>[^\t]*)"),
    ",": Pattern(r'(?:^|(?<=,))(?:"(?P<quoted>(?:[^"]|"")*)"|(?P<value>[^,]*))'),
    ";": Pattern(r'(?:^|(?<=;))(?:"(?P<quoted>(?:[^"]|"")*)"|(?P<value>[^;]*))'),
    "  ": Pattern(r"(?P<value>\S+(?: \S+)*)"),
}
_HEADER = Pattern(r'[\w\t "#+,.:;|│→`-]+\r?\n')
_HEADING = Pattern(r"(?:[A-Za-z_#][\w.-]*(?: [A-Za-z]+){0,3})?")
_RULED = Pattern(r"[-=+:|│─┼├┤ ]{3,}")


def _lines(text: str, start: int) -> Iterator[Value]:
    while start < len(text):
        end = text.find("\n", start, start + REACH)
        line = text[start : end if end >= 0 else start + REACH]
        yield Value(line.rstrip("\r"), start)
        if end < 0:
            return
        start = end + 1


def _cells(line: Value, separator: str, *, numbered: bool) -> list[Value]:
    gutter = _GUTTER.match(line.text) if numbered else None
    skipped = gutter.end() if gutter else 0
    found = _CELLS[separator].finditer(line.text[skipped:], 0, REACH)
    cells = (group(cell, cell.lastgroup or 0) for cell in found)
    return [Value(cell.text, line.start + skipped + cell.start) for cell in cells]


def _column(text: str, name: Name) -> Iterator[Span]:
    start = text.rfind("\n", max(name.start - 500, 0), name.start) + 1
    if name.start - start > 500 or not _HEADER.match(text, start):
        return
    lines = _lines(text, start)
    header = next(lines)
    separator = next((mark for mark in _CELLS if mark in header.text.strip()[3:].replace("│", "|")), None)
    gutter = _GUTTER.match(header.text)
    numbered = bool(gutter and gutter.end())
    headings = []
    if separator:
        headings = _cells(header, separator, numbered=numbered)
    if not separator or not all(_HEADING.fullmatch(cell.text) for cell in headings):
        return
    column = max((index for index, cell in enumerate(headings) if cell.start <= name.start), default=0)
    if sum(bool(cell.text) for cell in headings) < 2 or not names.strength(headings[column].text):
        return
    for index, line in enumerate(lines):
        if _RULED.fullmatch(line.text.lstrip("0123456789→\t ")):
            continue
        if index == 0 and separator == "|" and " |" in header.text:
            return  # with no rule under it, that was a row and not a heading
        cells = _cells(line, separator, numbered=numbered)
        if len(cells) != len(headings) or any(cell.text.lower() == name.text.lower() for cell in cells):
            return
        value = cells[column]
        if " " not in value.text and values.is_literal(value.text, name.text, name.strength):
            if separator != "  " or values.is_bare_secret(value.text, name.text, name.strength):
                yield value.span
        elif cells[0].text and names.strength(value.text):
            return  # a list of names, each of which would start this search again


_NEXT_HEADING = r'[,;]["A-Za-z_]+[ "]?[\w ]*"?[,;\r\n]|\t[A-Za-z]| *[|?][\s\w]|  +[A-Z]'
_NEXT_ROW = r' *\r?\n[ \t\d?+]*(?:[\w"@.-]+(?: \w+)?"?(?:[,;|\t]\S|  )|[-+|?]{3})'
RULES = (NameRule(rf'"?(?:{_NEXT_HEADING}|{_NEXT_ROW})', _column),)
