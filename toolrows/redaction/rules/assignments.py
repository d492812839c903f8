"""`name = value` and `name: value`. What stands around the name says where the value ends."""

from collections.abc import Iterable

from toolrows.redaction import values
from toolrows.redaction.names import Strength
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import (
    ODD_WORD,
    Name,
    NameRule,
    Value,
    group,
    line_before,
    string_at,
    word_at,
)
from toolrows.redaction.rules import connections, settings, tuples
from toolrows.redaction.spans import MASK, Span

_CLOSERS = r"""(?:\[\d*)?[\\"'`\]*]*"""
_JOINT = Pattern(
    rf"(?P<closers>{_CLOSERS})(?:\??: ?[&\w.\[\]<>|' ]{{1,30}} (?==)| (?:string|As String)(?= =))?"
    r"(?P<joint>[ \t]*(?::=|=>(?=[ \"'])|\?=|={2,3}(?= )|[:=])(?:\*\*(?= ))?(?:[ \t]|\\t)*)"
)
_ON_NEXT_LINE = Pattern(r"""\r?\n[\s\d→+]*(?=(?:"[^"\n]+"|'[^'\n]+')[,;}]?(?:\r?\n|\Z))""")
# `${NAME:-default}` has its own rule, and `a ? "token" : "word"` assigns nothing.
_NOT_A_TARGET = ("${", "? ", '? "', "? '")
_PASSES = Pattern(
    r"(?i)(?:\b(?:[a-z]+[^s'\W]s|all|both|they|now|still|also|should|must|will|to|not|build|lint|CI|first|second|final)"
    r"|[`)]) \Z"
)
_AFTER_STRING = Pattern(r" ?\+ | [.%] |, |\)(?:[,;:.]? |\)|\Z)")
_NUMBER = Pattern(r"\d+(?=[\s,}\]\\]|\Z)")

_LINE_NUMBER = Pattern(r"\d+[:-]")
_IN_SENTENCE = Pattern(r"""[^\s"'`\\\x1b]*[^\s"'`\\\x1b,;.)\]}]""")
_NEXT_FIELD = Pattern(r"[,&;][A-Za-z][a-z_.]*=[^=]|,[A-Za-z_]+:|;(?:var|let|const|if|return|--)|</")
_OPERATORS = Pattern(r"[(){}]|\|\||&&|=>|\A![01]")
_UP_TO_QUOTE = {quote: Pattern(rf"(?:[^{quote}\\\r\n]|\\[^nr{quote}])+(?=\\*{quote}|\\n|\r)") for quote in "\"'`"}


def _read(text: str, name: Name) -> Iterable[Span]:
    found = _JOINT.match(text, name.end)
    before = line_before(text, name.start)
    if not found or before.endswith(_NOT_A_TARGET) or _is_verb(name, found["joint"], before):
        return ()
    start = found.end()
    joint = found["joint"]
    closers = found["closers"]
    wrapped = _ON_NEXT_LINE.match(text, start)
    if string := string_at(text, wrapped.end() if wrapped else start):
        if text.startswith(",", string.span.end + 1) and tuples.value_start(text, name) is not None:
            return ()  # the first value is another name's
        if not _is_secret_string(string.text, name, joint, closers):
            return ()
        return [string.span]
    if closers.endswith('"') and (number := _NUMBER.match(text, start)):
        in_quotes = closers + MASK + closers  # so that the JSON can still be read
        if not _is_secret_number(number[0], name):
            return ()
        return [Span(*number.span(), mask=in_quotes)]
    if _assigns_nothing(text, name, joint, start, before):
        return ()
    if joint == "=" and (field := connections.field_at(text, start, before)):
        if not values.is_setting(field.text, name.strength):
            return ()
        return [field.span]
    if not closers.strip("*") and settings.starts_line(before):
        if spans := settings.read_line(text, name, joint, start):
            return spans
    elif joint == "=" and (name.text.isupper() or name.text[0] == "-" or before.endswith(("=", "-set "))):
        return _in_command(text, name, start, before)
    return _in_line(text, name, joint, start, before)


def _is_verb(name: Name, joint: str, before: str) -> bool:
    """As in "All checks pass: lint"."""
    return name.text.lower() == "pass" and ":" in joint and bool(_PASSES.search(before[-30:]))


def _is_secret_string(string: str, name: Name, joint: str, closers: str) -> bool:
    if not closers and _AFTER_STRING.match(string):
        return False  # the quote closes a string that ends with the name: "password=" + password
    if joint == "=" and (name.text.isupper() or name.text[0] == "-") and not closers:
        return values.is_setting(string, name.strength)
    if "==" in joint and name.strength < Strength.PASSWORD:
        return values.is_literal(string, name.text, Strength.KEY)
    return values.is_literal(string, name.text, name.strength)


def _is_secret_number(number: str, name: Name) -> bool:
    return name.text.lower() != "pass" and values.is_setting(number, name.strength)


def _assigns_nothing(text: str, name: Name, joint: str, start: int, before: str) -> bool:
    if name.text in ("PWD", "OLDPWD"):
        return text.startswith(("/", "%"), start)
    if name.text.lower() == "pass" and (_NUMBER.match(text, start) or name.text + joint == "PASS: "):
        return True  # a test runner's report
    if joint == ":":  # a part of a URN, or a file's name before a line number
        return before.endswith((":", "/")) or bool(_LINE_NUMBER.match(text, start))
    return "==" in joint


def _in_command(text: str, name: Name, start: int, before: str) -> list[Span]:
    """Quotes that open before the name hold the whole value, as in `-e "PASSWORD=a b"`, unless a command follows."""
    quoted = None
    if before[-1:] in _UP_TO_QUOTE:
        quoted = _UP_TO_QUOTE[before[-1]].match(text, start)
    if quoted:
        value: Value | None = Value(settings.without_what_follows(quoted[0]), start)
    else:
        value = word_at(text, start)
    if not value:
        return []
    if not name.text.isupper():
        value = _without_next_field(value)
    word = value.text.rstrip(",.]")
    if values.is_reference(word) or word.upper() == name.text.strip("-").replace("-", "_").upper():
        return []  # as in `run(API_KEY=settings.key)`, or a usage line's `--password=PASSWORD`
    if not values.is_setting(value.text, name.strength):
        return []
    return [value.span]


def _in_line(text: str, name: Name, joint: str, start: int, before: str) -> list[Span]:
    """An unquoted word with more of the line around it: in a log line, a sentence or code."""
    found = _IN_SENTENCE.match(text, start)
    if not found or values.is_code(text[start : found.end() + 1].rstrip(" \n,;.")):
        return []
    value = _without_next_field(group(found, 0))
    if values.is_bare_secret(value.text, name.text, name.strength):
        if _OPERATORS.search(value.text):
            return []
        return [value.span]
    # A plain word is the password in `host=db password=swordfish`, where no comma or bracket suggests a call.
    among_settings = (
        joint == "=" and before.endswith(" ") and bool(before.strip()) and not before.endswith((", ", "  "))
    )
    if among_settings and name.strength == Strength.PASSWORD and value.text.isalpha():
        if not values.is_literal(value.text, name.text, name.strength):
            return []
        return [value.span]
    return []


def _without_next_field(value: Value) -> Value:
    field = _NEXT_FIELD.search(value.text)
    if field:
        return Value(value.text[: field.start()], value.start)
    return value


_TYPED = r"\??: ?[&\w.\[\]<>|' ]+ =| (?:string|As String) ="
# Most of these names are in code, before a call or a list of other names. Only such values are worth a look:
_NOT_PLAINLY_CODE = (
    rf"""[bruLN@]?{ODD_WORD}|[A-Za-z_]{{16}}|\S*[\d!#$%&*@^~+/]|(?:[A-Za-z_ -]*|\S*[^\s,;({{]) *(?:[\r\n#"]|\\n|$)"""
)
RULES = (NameRule(rf"{_CLOSERS}(?:=[^\s=]|(?:{_TYPED}|[ \t]*\??[:=]+>?)\**[ \t]*(?:{_NOT_PLAINLY_CODE}))", _read),)
