"""Sentences that say what a secret is."""

from collections.abc import Iterator

from toolrows.redaction import values
from toolrows.redaction.names import Strength
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import ODD_WORD, Name, NameRule, Rule, group, line_before, string_at
from toolrows.redaction.spans import Span

_WHOSE = r"(?: is generated)? (?:for|of|on) (?:the )?[\w.@-]+(?: \w+)?"
_IS = r" (?:is|was|to)(?: now| still| set to)?:?"
_SAYS = rf"(?:{_WHOSE}:|(?:{_WHOSE})?{_IS}) (?:\*\*)?"
_SAYS_HERE = Pattern(_SAYS)
_WORD = Pattern(r"""[^\s"'`\\\x1b]*[^\s"'`\\\x1b,;.:)*?]""")
_CHANGES = Pattern(r"(?i)\b(?:(?:re)?set|chang|updat|rotat)")
_LOGIN = r"(?i:(?:log|sign) ?in (?:as|with)|(?:login|credentials)(?::| is| are)) [\w.@`*-]+ / "
_LOGIN_HERE = Pattern(rf"{_LOGIN}[`*]*")
_PHRASE_NAME = r"(?i:mnemonic|(?:seed|recovery)[ _-]?phrase)"
_PHRASE = Pattern(rf"{_PHRASE_NAME}\W{{1,6}}(?P<value>[a-z]{{3,8}}(?: [a-z]{{3,8}}){{11,23}})\b")


def _in_sentence(text: str, name: Name) -> Iterator[Span]:
    says = _SAYS_HERE.match(text, name.end)
    if not says or name.text == "pass":
        return
    if name.strength >= Strength.SECRET:
        strength = name.strength
    else:
        strength = Strength.KEY
    if string := string_at(text, says.end()):
        plain = says[0] == " is " and strength == Strength.PASSWORD and string.text.isalpha() and string.text.islower()
        judge = values.is_literal if plain else values.is_bare_secret
        is_odd = " " not in string.text and judge(string.text, name.text, strength)
        if is_odd or _is_hyphenated_password(string.text, text, name, says[0]):
            yield string.span
    elif word := _WORD.match(text, says.end()):
        is_odd = _is_odd_word(word[0], name.text, strength)
        if is_odd or _is_hyphenated_password(word[0], text, name, says[0]):
            yield Span(*word.span())


def _is_odd_word(word: str, name: str, strength: Strength) -> bool:
    unlike_words = values.looks_random(word) or values.is_made_up(word)
    return unlike_words and values.is_bare_secret(word, name, strength)


def _is_hyphenated_password(word: str, text: str, name: Name, says: str) -> bool:
    is_sent_to_it = says.strip() == "to" and not _CHANGES.search(line_before(text, name.start))
    return name.strength == Strength.PASSWORD and not is_sent_to_it and values.is_hyphenated_password(word)


def _after_user(text: str, position: int) -> Iterator[Span]:
    """As in "log in as ann / PASSWORD"."""
    login = _LOGIN_HERE.match(text, position)
    word = _WORD.match(text, login.end()) if login else None
    if word and _is_odd_word(word[0], "", Strength.PASSWORD):
        yield Span(*word.span())


def _recovery_phrase(text: str, position: int) -> Iterator[Span]:
    """A wallet's twelve or more words."""
    found = _PHRASE.match(text, position)
    if found and " the " not in found["value"] and " and " not in found["value"]:
        yield group(found).span


RULES = (
    NameRule(rf"{_SAYS}(?:{ODD_WORD}|\w+-\w+-\w)", _in_sentence),
    Rule(_LOGIN, _after_user, starts_word=True),
    Rule(_PHRASE_NAME, _recovery_phrase),
)
