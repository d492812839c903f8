"""SQL that sets a password, or inserts one."""

from collections.abc import Iterator

from toolrows.redaction import names, values
from toolrows.redaction.names import Strength
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import Rule, group, line_before, word_at
from toolrows.redaction.spans import Span

_CLAUSE = r"(?i:identified (?:with \S+ )?by |password for \S+ ?= ?|password \\*'|pragma (?:re)?key ?=)"
_CLAUSE_HERE = Pattern(
    r"(?i)identified (?:with \S+ )?by (?:password )?|password for \S+ ?= ?|password |pragma \w+ ?= ?"
)
_STATEMENT = Pattern(r"(?i)\b(?:(?:create|alter) (?:user|role|login)|grant|with|login|encrypted|set)\b")
_INSERT = Pattern(r"(?i)insert into \S+ ?\((?P<columns>[^()]*)\)\s*values\s*")
_ROW = Pattern(r"\((?P<cells>(?:'[^'\n]*'|\([^()]*\)|[^'()])*+)\)(?:,\s*)?")
_CELL = Pattern(r"\s*(?:'(?P<value>(?:[^']|'')*)'|(?:\([^()]*\)|[^,(])+)\s*,?")


def _password_clause(text: str, position: int) -> Iterator[Span]:
    clause = _CLAUSE_HERE.match(text, position)
    value = word_at(text, clause.end()) if clause else None
    if not clause or not value or not values.is_setting(value.text, Strength.PASSWORD):
        return
    in_capitals = clause[0][:6].isupper()
    in_statement = bool(_STATEMENT.search(line_before(text, position)))
    if value.start > clause.end():  # quoted
        secret = in_capitals or (in_statement and (clause[0] != "password " or not values.is_prose(value.text)))
    else:
        secret = in_statement and (in_capitals or values.is_made_up(value.text))
    if secret:
        yield value.span


def _insert(text: str, position: int) -> Iterator[Span]:
    statement = _INSERT.match(text, position)
    if not statement:
        return
    columns = [column.strip('`"[] \n') for column in statement["columns"].split(",")]
    position = statement.end()
    while any(map(names.strength, columns)) and (row := _ROW.match(text, position)):
        position = row.end()
        for column, cell in zip(columns, _CELL.finditer(text, *row.span("cells")), strict=False):
            if values.is_literal(cell["value"] or "", column, names.strength(column)):
                yield group(cell).span


RULES = (Rule(_CLAUSE, _password_clause, starts_word=True), Rule(r"(?i:insert into )", _insert, starts_word=True))
