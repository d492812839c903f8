"""HTTP's authorization and cookie headers, wherever they are written."""

from collections.abc import Iterator

from toolrows.redaction import names, values
from toolrows.redaction.names import Strength
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import ODD_WORD, QUOTE, Rule, group
from toolrows.redaction.spans import Span

_JOINT = rf"(?:{QUOTE})?\]?[ \t]*(?:=>|[:=,]| )[ \t]*(?:\[ ?)?(?:{QUOTE})?"
_CREDENTIAL = r"(?P<value>[\w.~+/=:|!@-]*[\w+/=])(?![\w({\[$])"
_AUTHORIZATION = Pattern(rf"(?i)authorization{_JOINT}(?:(?P<scheme>[a-z][\w-]*) +(?:(?:token|key)=\"?)?)?{_CREDENTIAL}")
_BEARER = Pattern(rf"(?i)(?:bearer|basic) +{_CREDENTIAL}")
_COOKIES = Pattern(rf"(?i)(?:cookie{_JOINT}|-b {QUOTE}|-b )(?P<value>[\w.-]+=(?:[^\n\"'`\\ ]|(?<=;) )*)")
_COOKIE = Pattern(r"(?P<name>[\w.-]+)=(?P<value>[^; ]+)")
_ATTRIBUTES = ("path", "domain", "expires", "max-age", "samesite")


def _authorization(text: str, position: int) -> Iterator[Span]:
    found = _AUTHORIZATION.match(text, position)
    if not found:
        return
    value = group(found)
    scheme = (found["scheme"] or "").lower()
    if scheme in ("bearer", "basic", "token", "apikey", "bot") and ":" in text[position : value.start]:
        secret = values.is_literal(value.text, "token", Strength.SECRET) and not _is_word(value.text)
    else:
        secret = "=" not in value.text.rstrip("=") and values.is_bare_secret(value.text, "token", Strength.KEY)
    if secret:
        yield value.span


def _is_word(value: str) -> bool:
    return value.isalpha() and value[1:].islower() and not values.looks_random(value) and len(value) < 16


def _bearer(text: str, position: int) -> Iterator[Span]:
    found = _BEARER.match(text, position)
    if found and values.is_bare_secret(found["value"], "token", Strength.KEY):
        yield group(found).span


def _cookies(text: str, position: int) -> Iterator[Span]:
    if header := _COOKIES.match(text, position):
        for cookie in _COOKIE.finditer(text, *header.span("value")):
            name = cookie["name"].lower()
            telling = names.strength(name) or "sess" in name
            if name not in _ATTRIBUTES and values.is_setting(
                cookie["value"], Strength.TOKEN if telling else Strength.KEY
            ):
                yield group(cookie).span


RULES = (
    Rule(rf"(?i:authorization){_JOINT}(?:\w+ +)?{ODD_WORD}", _authorization),
    Rule(r"(?:[Bb]earer|BEARER|Basic) +[\w.~+/=-]{12}", _bearer, starts_word=True),
    Rule(rf"(?:(?i:cookie){_JOINT}|-b (?:{QUOTE})?)[\w.-]+=", _cookies),
)
