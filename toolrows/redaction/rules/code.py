"""Literals in code that no plain assignment reaches: fallbacks, arguments and wrapped strings."""

from collections.abc import Iterator

from toolrows.redaction import values
from toolrows.redaction.names import Strength
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import ARGUMENT, QUOTE, Name, NameRule, Rule, group, line_before, string_at
from toolrows.redaction.spans import Span

_OR_ELSE = (
    r"""[\\"'\])!]*\s*(?:\|\|=?|\?\?=?|\?:|\bor |\) \{|\| ?default[( ]"""
    r"|\.(?:unwrap_or|unwrap_or_else|orElse|getOrElse|default)\((?:\|_?\| ?)?)\s*"
)
_COMMA = rf"{QUOTE}(?:,|\)\.(?:fill|type|send_keys)\()\s*(?:default(?:_?[Vv]alue)? ?[=:] ?)?"
_ASSIGNED = r"""["']?(?:: ?\w+)? ?(?::=|[:=]) ?"""
# The fallback may be that of the name itself, or of whatever is looked up to be assigned to it.
_FALLBACK = (
    rf"""(?:{_OR_ELSE}|{_ASSIGNED}(?:[\w.]+(?:[(\[]["'][\w.-]+)?{_OR_ELSE}"""
    r"|[\w.]+ (?:if [\w.]+ else|\? [\w.]+ :) "
    rf"""|[\w.]*(?i:env|get|fetch|config|property)\(["'][\w.-]+{_COMMA}))"""
)
_WRAPPER = r"[\w.:]*(?i:secret|str|string|from|bytes?|field|some|b64decode|fromhex|ptr)"
_WRAPPED = rf"{_ASSIGNED}(?:new )?(?:\[\])?(?:{_WRAPPER})?\(\s*(?:default ?= ?)?"
_FALLBACK_HERE = Pattern(_FALLBACK)
_WRAPPED_HERE = Pattern(_WRAPPED)
_COMMA_HERE = Pattern(_COMMA)
_ARROW = r"""["'\]]* *<<?- *"""
_ARROW_HERE = Pattern(_ARROW)
_CALL_OPENS = Pattern(r"""\(\s*\\*["']#?\Z""")
_SETTER = Pattern(r"(?i)(?:.*\.)?(?:(?:set|with)\w+|password|secret)")
_SHELL_DEFAULT = Pattern(r"(?::[-=]?|-)(?P<value>[^}\n?+][^}\n]*)\}")
# Calls that take a password or a key by position, up to that argument.
_LOGIN_CALL = (
    rf"(?i:auth ?= ?|basic_?auth|digestauth|(?:network|password|plain)credentials?"
    rf"|\.login|\.authenticate|authentication)\({ARGUMENT}, ?"
)
_LIBRARY_CALL = (
    rf"(?:(?:py)?jwt\.(?:sign|verify|encode|decode)|createHmac)\({ARGUMENT}, ?"
    rf"|(?:getConnection|mysqli?_connect|new (?:mysqli|PDO|Sequelize))\({ARGUMENT}, ?{ARGUMENT}, ?"
)
_BEFORE_SECRET_HERE = Pattern(f"{_LOGIN_CALL}|{_LIBRARY_CALL}")


def _literal(text: str, name: str, strength: Strength, start: int) -> Iterator[Span]:
    string = string_at(text, start)
    if string and values.is_literal(string.text, name, strength):
        yield string.span


def _fallback(text: str, name: Name) -> Iterator[Span]:
    """`process.env.TOKEN || "value"`."""
    found = _FALLBACK_HERE.match(text, name.end)
    in_sentence = found and found[0] == " or " and "=" not in line_before(text, name.start)
    if found and not in_sentence:
        yield from _literal(text, name.text, name.strength, found.end())


def _wrapped(text: str, name: Name) -> Iterator[Span]:
    """`key = []byte("value")` and `setPassword("value")`."""
    if found := _WRAPPED_HERE.match(text, name.end):
        yield from _literal(text, name.text, name.strength, found.end())
    elif text.startswith("(", name.end) and _SETTER.fullmatch(name.text):
        yield from _literal(text, name.text, name.strength, name.end + 1)


def _arrow(text: str, name: Name) -> Iterator[Span]:
    """`password <- "value"` in R."""
    if found := _ARROW_HERE.match(text, name.end):
        yield from _literal(text, name.text, name.strength, found.end())


def _next_argument(text: str, name: Name) -> Iterator[Span]:
    """`getenv("PASSWORD", "value")` and `["--password", "value"]`."""
    found = _COMMA_HERE.match(text, name.end)
    if not found:
        return
    if name.text.startswith("--"):
        strength = name.strength
    elif name.strength < Strength.TOKEN or not _CALL_OPENS.search(text[max(name.start - 40, 0) : name.start]):
        strength = Strength.KEY  # more likely the next item of a list
    elif name.text.isupper() or "." in name.text:
        strength = name.strength
    else:
        strength = Strength.HINT  # as likely a label, or a second name
    yield from _literal(text, name.text, strength, found.end())


def _default(text: str, name: Name) -> Iterator[Span]:
    """`${NAME:-value}` in a shell or a Compose file, and `${name:value}` in Spring."""
    found = _SHELL_DEFAULT.match(text, name.end)
    if found and text.endswith("${", 0, name.start) and values.is_setting(found["value"], name.strength):
        yield group(found).span


def _by_position(text: str, position: int) -> Iterator[Span]:
    if found := _BEFORE_SECRET_HERE.match(text, position):
        yield from _literal(text, "password pass secret", Strength.PASSWORD, found.end())


_STRING = rf"""b?{QUOTE}[^\s"']{{4}}"""
RULES = (
    NameRule(rf"{_FALLBACK}{_STRING}", _fallback),
    NameRule(rf"(?:{_WRAPPED}|\(){_STRING}", _wrapped),
    NameRule(rf"{_ARROW}{_STRING}", _arrow),
    NameRule(rf"{_COMMA}{_STRING}", _next_argument),
    NameRule(r":[^}\s]+\}", _default),
    Rule(rf"{_LOGIN_CALL}{QUOTE}", _by_position),
    Rule(rf"(?:{_LIBRARY_CALL}){QUOTE}", _by_position, starts_word=True),
)
