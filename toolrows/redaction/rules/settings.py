"""Lines of settings: env files and listings, YAML, INI, properties, Dockerfiles, netrc and pgpass."""

from collections.abc import Iterator

from toolrows.redaction import names, values
from toolrows.redaction.names import Strength
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import GUTTER, Name, Rule, Value, group, line_before, name_at, string_at, word_at
from toolrows.redaction.spans import Span

_LEAD = Pattern(
    rf"{GUTTER}[ \t]*(?:(?:[#;*-]|//|export|ENV|ARG|set|SET|readonly|local|declare -\w+)[ \t]*)*(?:Environment=)?"
)
_REST_OF_LINE = Pattern(r"[^\n\r\x1b]*")
_REST_OF_ESCAPED_LINE = Pattern(r'(?:[^\n\r\x1b\\"]|\\[^nr])*')
_PROGRAMS = (
    "psql pg_\\w+ mysql\\w* mongo\\w* redis-cli npm npx pnpm yarn bun node deno python[\\d.]* pytest uv poetry pip go "
    "cargo make docker\\S* kubectl helm terraform aws gcloud az gh git curl wget bash sh sudo ssh\\w* java mvn gradle "
    "ruby bundle rails rake php dotnet flask uvicorn restic borg vault ansible\\S* env exec"
)
# A comment, another assignment or a command.
_WHAT_FOLLOWS = Pattern(
    rf"[ \t]+(?:#|//|\\$|&&|\|\|? |\d?>|\(|[\w.]+=|[.~]?/\w|\S+(?: \S+)? --?[A-Za-z]"
    rf"|(?:{_PROGRAMS.replace(' ', '|')})(?: |$))"
    r"|; |\t| {3}"
)
_BLOCK_MARK = Pattern(r"(?:[|>][+-]?)?")
_INDENTED = Pattern(rf"\r?\n(?P<lead>{GUTTER}[ \t]*)(?P<item>- )?(?P<value>[^\n\r]*)")
# An INI file's section, or a line that gives a user or a host as a bare word.
_AMONG_SETTINGS = Pattern(
    rf"(?m)^{GUTTER}(?:\[[\w .:-]+\]|[ \t]*(?:(?:user(?:name)?|login)(?:: | = )(?!user|str|name|login|self)[a-z][\w@-]*"
    r"|host(?:: | = )(?:localhost|[\d.]+)|port: \d+))\r?$"
)
_HYPHENATED = Pattern(r"[a-z]+(?:-[a-z]+)+")
_NAMING_WORDS = frozenset(
    "auth background bg border color colour font key keyword primary secondary size space spacing text".split()
)
_CODE_END = (",", ";", "(", "{", "[")
_VARIABLE_WORDS = frozenset("value val input data result arg args self other plain raw hash param secret pass".split())


def starts_line(before: str) -> bool:
    return bool(_LEAD.fullmatch(before.rpartition("\\n")[2]))


def without_what_follows(rest: str) -> str:
    found = _WHAT_FOLLOWS.search(rest)
    return (rest[: found.start()] if found else rest).rstrip()


def rest_of_line(text: str, start: int) -> Value:
    """A file that is quoted in JSON has its line ends escaped."""
    escaped = "\\n" in line_before(text, start)
    found = (_REST_OF_ESCAPED_LINE if escaped else _REST_OF_LINE).match(text, start)
    return Value(without_what_follows(found[0] if found else ""), start)


def read_line(text: str, name: Name, joint: str, start: int) -> list[Span]:
    """The unquoted value of a name that starts its line."""
    value = rest_of_line(text, start)
    if joint.strip() == ":" and _BLOCK_MARK.fullmatch(value.text):
        return list(_block(text, name, start + len(value.text), marked=bool(value.text)))
    if name.strength == Strength.PASSWORD and values.is_generated(value.text):
        secret = True
    elif joint == "=" and name.text.isupper():
        secret = values.is_setting(value.text, name.strength) and not _is_keyword_argument(value.text, name)
    elif joint == "=" and not line_before(text, name.start).endswith(("  ", "\t\t")):  # too far left to be an argument
        secret = values.is_literal(value.text, name.text, name.strength) and not _is_keyword_argument(value.text, name)
    else:
        secret = _is_secret_here(text, name, joint, value.text)
    return [value.span] if secret else []


def _is_keyword_argument(value: str, name: Name) -> bool:
    if value.endswith(","):
        return not values.is_bare_secret(value[:-1], name.text, name.strength)
    return values.is_reference(value)


def _is_secret_here(text: str, name: Name, joint: str, value: str) -> bool:
    """The line may be a setting or a statement."""
    if name.text.startswith(("self.", "this.")):
        return False
    if value.endswith(_CODE_END) and (" " in value or not values.is_scrambled(value.rstrip(",;)}"))):
        return False
    if _HYPHENATED.fullmatch(value) and (name.text.isupper() or _is_chosen_token(name, value)):  # unlike any variable
        return values.is_setting(value, name.strength)
    if not values.is_literal(value, name.text, name.strength):
        return False
    first, *others = value.split()
    if values.is_bare_secret(first, name.text, name.strength):
        return True
    # Under a lower-case `secret`, a few plain words are more often the name of a stored one.
    stored = name.strength == Strength.SECRET and not name.text.isupper() and "." not in name.text
    if name.strength < Strength.SECRET or (stored and (len(value) < 20 or "_" in value or names.strength(value))):
        return False
    if others:
        return value.replace(" ", "").isalnum() and first not in ("await", "new", "yield", "lambda")
    if _AMONG_SETTINGS.search(text[max(name.start - 400, 0) : name.start]) or name.text.count(".") > 1:
        return value[0].isalnum() and not values.is_reference(value) and not value.endswith((")", "]"))
    if values.is_code(value) or not value[0].isalnum() or not _VARIABLE_WORDS.isdisjoint(names.words(value)[:1]):
        return False
    if "=" in joint and joint != "=" and not name.text.isupper():
        return "-" in value  # `password = word` copies a variable
    return value.islower() or (value.istitle() and len(value) >= 7)


def _is_chosen_token(name: Name, words: str) -> bool:
    """Words that someone chose as a token, rather than those that name a stored one or a colour in a design."""
    if name.strength != Strength.TOKEN or len(words) < 10:
        return False
    return names.strength(words) < Strength.TOKEN and _NAMING_WORDS.isdisjoint(words.split("-"))


def _block(text: str, name: Name, position: int, *, marked: bool) -> Iterator[Span]:
    """YAML's indented lines under a name: a block of text if it is marked as one, or else a list of values."""
    indent = len(line_before(text, name.start))
    first = True
    while (line := _INDENTED.match(text, position)) and len(line["lead"]) + len(line["item"] or "") > indent:
        value = word_at(text, line.start("value"))
        position = line.end()
        if marked:
            value = group(line)
        if not value or value.text.startswith("-----") or (not marked and len(line["value"].split()) != 1):
            return
        strength = name.strength if marked else Strength.KEY
        if value.text.endswith(":") or (first and not values.is_literal(value.text, name.text, strength)):
            return
        if not marked and not values.is_bare_secret(value.text, name.text, strength):
            return
        yield value.span._replace(continues=marked and not first)
        first = False


_NETRC = Pattern(rf"(?:login|machine)[ \t]+\S+(?:\s|\\n)+{GUTTER}[ \t]*password[ \t]+(?P<value>[^\s\\]+)")
_PGPASS = Pattern(r"(?m):(?:\d+|\*):[\w*-]+:[\w.*@-]+:(?P<value>(?:[^\s\\]|\\[^n])+)(?=\r?$|\\n)")


def _netrc(text: str, position: int) -> Iterator[Span]:
    found = _NETRC.match(text, position)
    if found and "machine " in text[max(position - 200, 0) : position + 8]:
        if found["value"][0] == '"':
            value = word_at(text, found.start("value"))
        else:
            value = group(found)
        if value and values.is_setting(value.text, Strength.PASSWORD):
            yield value.span


def _pgpass(text: str, position: int) -> Iterator[Span]:
    if (found := _PGPASS.match(text, position)) and values.is_setting(found["value"], Strength.PASSWORD):
        yield group(found).span


def _dockerfile(text: str, position: int) -> Iterator[Span]:
    """`ENV NAME value`, the older form without a sign."""
    name = name_at(text, position + len("ENV "))
    value = string_at(text, name.end + 1) or rest_of_line(text, name.end + 1)
    if values.is_setting(value.text, name.strength):
        yield value.span


RULES = (
    Rule(r"ENV [A-Z_\d]+ \S", _dockerfile, starts_word=True),
    Rule(r"(?:login|machine)[ \t]+[\w.@-]+(?:\r?\n|\\n|[ \t])[\s\d?+-]*password[ \t]", _netrc, starts_word=True),
    Rule(r":(?:[56]43\d|\*):[\w*-]+:[\w.*@-]+:", _pgpass),
)
