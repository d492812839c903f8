"""Commands whose whole output is a credential, and files that hold nothing else."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from toolrows.redaction import names, patterns, values
from toolrows.redaction.names import Strength
from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import GUTTER
from toolrows.redaction.rules import kubernetes

_ALWAYS = (
    r"(?:gh|glab|fly|flyctl|turso) auth token|heroku auth:token|auth (?:application-default )?print-\w+-token"
    r"|get-login-password|get-(?:access|authorization)-token|generate-db-auth-token|create token|token create"
    r"|whoami (?:-t|--show-token)|secrets versions access|get-secret-value|--with-decryption|keyvault secret show"
    r"|op read|op item get|(?:go)?pass show|bw get (?:password|totp)|secret-tool lookup|keyring get"
    r"|find-(?:generic|internet)-password|vault (?:kv get|read|print token)"
    r"|get secrets?[ /][^\n]*(?:jsonpath|template|[jy]q|data)"
    r"|doppler secrets get|keys list [^\n]*--query|/run/secrets/\w"
)
# These print whatever they are asked for, so what counts is the name.
_NAMED = Pattern(
    r"(?:printenv|output|config(?:ure)?[ :](?:--)?get|git config|--query|--extract|grep|jq|yq)\b(?P<words>[^\n|;&]*)"
    r"|(?:echo|printf|Write-\w+)\b(?P<echoed>[^\n|;&]*)|(?:\$env:|process\.env\.|(?:getenv|environ(?:\.get)?)[(\[]\W+)(?P<variable>\w+)"
    r"|(?:cat|Get-Content) (?P<path>\S+)"
)
_NAME = Pattern(r"[\w.-]+")
_FIELD = Pattern(r"""(?:(?<![\w/])\.|\[\\?")[\w.-]+""")
_VARIABLE = Pattern(r"\$\{?(?:env:)?(\w+)")
_FILE_LINE = Pattern(rf"{GUTTER} ?(?P<line>\S+)\r?")
_ISSUED = Pattern(r"(?![0-9a-f]{40}\Z)[^\s/]{12,}|[A-Za-z0-9+/]{20,}=+")
_DIGESTS = Pattern(r"\| *(?:wc|md5|sha\d*sum|shasum)")
_ALWAYS_PRINTS = 0  # its place in the sieve


@cache
def _cue() -> Any:
    """Which of two things a command line has: one of those commands, and a name that may be a secret's."""
    return patterns.sieve([rf"(?s).*(?:{_ALWAYS})", rf"(?s).*{names.CUE}(?:\W|$)"])


def by_command(command: str, output: str) -> list[str]:
    cues = _cue().Match(patterns.narrow(command))
    if not cues:
        return []
    if _ALWAYS_PRINTS in cues:
        strength = Strength.PASSWORD
    else:
        strength = max(_strengths_asked_for(command), default=Strength.NONE)
    if _DIGESTS.search(command):
        return []
    if strength:
        return _bare_values(output, strength) + kubernetes.printed_data(command, output)
    return _from_unknown_program(command, output.strip())


def _from_unknown_program(command: str, word: str) -> list[str]:
    """Any command that names a secret, and prints one random word that is no commit or file."""
    if not _ISSUED.fullmatch(word) or not values.is_setting(word, Strength.KEY):
        return []
    if not any(names.strength(name) >= Strength.TOKEN for name in _NAME.findall(command)):
        return []
    return [word]


def by_path(path: str, content: str) -> list[str]:
    """A file such as `.vault-token` or `/run/secrets/db`, whose only line is the secret, numbered or in a diff."""
    if content.count("\n") > 3:
        return []
    strength = names.of_file(path)
    if not strength:
        return []
    lines = [line[found.start("line") :] for line in content.split("\n") if (found := _FILE_LINE.fullmatch(line))]
    return [secret for line in lines for secret in _bare_values(line, strength)]


def _strengths_asked_for(command: str) -> Iterator[Strength]:
    prints_values = "cut -d" in command or "awk -F" in command
    for found in _NAMED.finditer(command, 0, len(command)):
        if found["echoed"]:
            yield from map(names.strength, _VARIABLE.findall(found["echoed"]))
        elif found["path"]:
            yield names.of_file(found["path"])
        elif found[0].startswith(("jq", "yq")):  # other words of a filter are text to look for, or a file's name
            yield from map(names.strength, _FIELD.findall(found["words"]))
        elif prints_values or not found[0].startswith("grep"):
            yield from map(names.strength, _NAME.findall(found["words"] or found["variable"] or ""))


def _bare_values(output: str, strength: Strength) -> list[str]:
    """The lines that are a value and no more. Among other output, a plain word is not taken for one."""
    lines = [line.strip().strip('"') for line in output.strip().split("\n")]
    if len(lines) == 1 and " " in lines[0] and values.looks_random(last := lines[0].rpartition(" ")[2]):
        return [last] if len(last) >= 16 and values.is_bare_secret(last, "", strength) else []  # after a caption
    words = [
        line
        for line in lines
        if len(line.split()) == 1 and not _is_labelled(line) and values.is_setting(line, strength)
    ]
    if len(lines) == 1:
        return words
    return [word for word in words if len(word) >= 8 and values.is_bare_secret(word, "", strength)]


def _is_labelled(line: str) -> bool:
    """Such a line is for the other rules to judge."""
    name, sign, value = line.partition("=")
    return line.startswith(('{"', '["', "map[")) or bool(
        sign and value.strip("=") and name.isupper() and name.isidentifier()
    )
