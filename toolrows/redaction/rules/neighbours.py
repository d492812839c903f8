"""A name with its value beside it and no sign between: options, `ENV NAME value`, directives and listings."""

from collections.abc import Iterator

from toolrows.redaction import values
from toolrows.redaction.names import Strength
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import ODD_WORD, Name, NameRule, Rule, Value, line_before, name_at, word_at
from toolrows.redaction.rules import settings
from toolrows.redaction.spans import Span

_GAP = Pattern(r"""["'`*]*(?:[ \t]*[|│][ \t]*|[ \t]+|\\t|,(?=\S))""")
_SETS = Pattern(
    r"""(?:^|[\s;"'])(?:#define|setenv|[Ss]etx|SetEnv|set(?: +-\w+)*|config(?: +--\w+)*) +(?:\S+:)?["']?\Z"""
)
_ENDS_ROW = Pattern(r"""["'`]?;?(?:[ \t]*(?:[\r\n|│#]|\\n|\Z)|  |\t)""")
_USED_WITH = Pattern(r"\b(?:with|using|use|and) (?:the )?\Z")
_DIRECTIVES = ("requirepass", "masterauth", "rootpw", "bindpw", "auth_pass")
_ORDINARY_WORDS = ("key", "keys", "pass", "pin", "sig", "auth", "seed", "sid")


def _beside(text: str, name: Name) -> Iterator[Span]:
    if name.text.lower() in _ORDINARY_WORDS:
        gap = None
    else:
        gap = _GAP.match(text, name.end)
    value = word_at(text, gap.end()) if gap else None
    if not gap or not value:
        return
    before = line_before(text, name.start)
    quoted = value.start > gap.end()
    if gap[0].endswith(",") and not quoted:
        value = Value(value.text.partition(",")[0], value.start)
    if name.text.startswith("-") and gap[0] == " ":
        secret = _is_option_value(text, name, value, quoted=quoted)
    elif name.text in _DIRECTIVES or (not name.text.isalpha() and _SETS.search(before[-60:])):
        strength = Strength.PASSWORD if name.text in _DIRECTIVES else name.strength
        secret = values.is_setting(value.text, strength) and not values.is_small_word(value.text)
    else:
        secret = _is_listed(text, name, value, before, gap[0])
    if secret:
        yield value.span


def _is_option_value(text: str, name: Name, value: Value, *, quoted: bool) -> bool:
    if value.text.startswith("-") or not values.is_literal(value.text, name.text, name.strength):
        return False
    if quoted:
        return True
    if "=" in value.text.rstrip("=") and name.strength < Strength.PASSWORD:
        return False  # --secret id=npm,src=.npmrc
    if values.is_mixed(value.text) or values.looks_random(value.text) or value.text.isdigit():
        return True
    # A plain word may be the next word of a sentence about the option.
    ends = _ENDS_ROW.match(text, value.span.end) or text.startswith(" -", value.span.end)
    in_command = " -" in line_before(text, name.start) or bool(ends)
    return in_command and name.strength == Strength.PASSWORD and _is_plain_password(value.text)


def _is_plain_password(word: str) -> bool:
    return (
        not word.isupper()
        and word[-1].isalpha()
        and not values.is_small_word(word)
        and word not in ("option", "options", "flag", "flags", "argument")
    )


def _is_listed(text: str, name: Name, value: Value, before: str, gap: str) -> bool:
    """A row of a listing, or a name and a value that nothing but chance would put side by side."""
    word = value.text
    if "=" in word.rstrip("=") or "(" in word:
        return False
    in_row = settings.starts_line(before.rstrip('|│ `"')) and bool(_ENDS_ROW.match(text, value.span.end))
    if in_row and name.text.isupper() and "_" in name.text and name.strength == Strength.PASSWORD and gap != " ":
        return values.is_literal(word, name.text, name.strength) and not (word.istitle() or word.isupper())
    if name.strength == Strength.PASSWORD and _USED_WITH.search(before[-20:]) and values.is_hyphenated_password(word):
        return True
    if not values.is_bare_secret(word, name.text, name.strength):
        return False
    if len(word) >= 16 and values.looks_random(word):
        return "/" not in word or not name.text.isalpha()
    return in_row or (name.strength == Strength.PASSWORD and values.is_made_up(word))


def _before_plain_word(text: str, position: int) -> Iterator[Span]:
    """Only a few names can make a secret of a plain word, so these have a cue of their own."""
    name = name_at(text, position)
    if name.strength:
        yield from _beside(text, name)


RULES = (
    NameRule(rf"""["'`*]*(?:[ \t|?]+|\\t|,){ODD_WORD}""", _beside),
    Rule(r"-(?:[a-z]*pass|pass[a-z]+) \w|_(?:PASS|PW|SECRET)\w*[ \t|?]+\w", _before_plain_word),
    Rule(rf"(?:{'|'.join(_DIRECTIVES)}) \w", _before_plain_word, starts_word=True),
)
