"""Commands that put values into a store of secrets, where any entry may be one, whatever it is called."""

from collections.abc import Iterator

from toolrows.redaction import names, values
from toolrows.redaction.names import Strength
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import COMMAND, Rule, Value, string_at, word_at
from toolrows.redaction.spans import Span

_OPEN_WORDS = frozenset("user username host hostname port database dbname crt namespace url type region".split())
_SETS_ENTRIES = r"(?:secrets set|kv (?:put|patch)) "
_ENTRY = Pattern(r"""(?<=[ \t])(?=["']?\w[\w.-]*=)""")
_REDIS_USER = r"(?:(?i:acl setuser) \S+|user \S+ o(?:n|ff)) "
_ANOTHER = Pattern(rf"\b(?:{_SETS_ENTRIES}|{_REDIS_USER})")
_REDIS_PASSWORD = Pattern(r"""(?<= )(?:(?P<quote>["'])[<>](?P<quoted>[^\n]+?)(?P=quote)|\\?>(?P<value>[^\s"'`\\]+))""")
_LINE = Pattern(r"[^\n]*")


def is_open(name: str, value: str) -> bool:
    """Such an entry is stored beside the secrets, and says what they are for."""
    return len(value) < 24 and not _OPEN_WORDS.isdisjoint(names.words(name)[-1:])


def _entry(text: str, position: int) -> Iterator[Span]:
    """`NAME=value`, with quotes around the whole, the value or neither."""
    entry = word_at(text, position)
    if not entry:
        return
    name, _, rest = entry.text.partition("=")
    value = Value(rest, entry.start + len(name) + 1)
    if not rest:
        value = string_at(text, value.start) or value
    is_file = value.text.startswith("@")
    if not is_file and not is_open(name, value.text) and values.is_setting(value.text, Strength.HINT):
        yield value.span


def _from_literal(text: str, position: int) -> Iterator[Span]:
    if "create secret" in text[max(position - 500, 0) : position]:
        yield from _entry(text, position + len("--from-literal="))


def _own_stretch(extent: Pattern, text: str, position: int) -> tuple[int, int]:
    """It stops at the next such command, so that no text is read twice."""
    found = extent.match(text, position)
    following = _ANOTHER.search(text, position + 1)
    end = found.end() if found else position
    return position, min(end, following.start()) if following else end


def _entries(text: str, position: int) -> Iterator[Span]:
    for entry in _ENTRY.finditer(text, *_own_stretch(COMMAND, text, position)):
        yield from _entry(text, entry.start())


def _redis_user(text: str, position: int) -> Iterator[Span]:
    """Among a user's rules, in a command or an ACL file, `>` starts a password."""
    for found in _REDIS_PASSWORD.finditer(text, *_own_stretch(_LINE, text, position)):
        part = "quoted" if found["quoted"] else "value"
        if values.is_setting(found[part], Strength.PASSWORD):
            yield Span(*found.span(part))


RULES = (
    Rule("--from-literal[= ]", _from_literal),
    Rule(_SETS_ENTRIES, _entries, starts_word=True),
    Rule(_REDIS_USER, _redis_user, starts_word=True),
)
