"""Programs that replace or remove the files that they name, with no word of what those hold afterwards."""

from itertools import pairwise
from typing import Literal, NamedTuple

from toolrows.shell import options
from toolrows.shell.commands import SimpleCommand, Word


class _Overwriter(NamedTuple):
    operands: Literal["all", "last", "none"] = "all"  # those that it changes
    output: str = ""  # the options that name a file to write
    needs: str = ""  # it changes files only with one of these options
    unless: str = ""


_OVERWRITERS = {
    **dict.fromkeys("ed ex rimraf sd shred sponge trash truncate".split(), _Overwriter()),
    **dict.fromkeys("bzip2 gzip xz".split(), _Overwriter(unless="-c -k -l -t --keep --stdout")),
    **dict.fromkeys("install ln rsync scp".split(), _Overwriter("last", unless="--dry-run")),
    **dict.fromkeys("awk gawk yq".split(), _Overwriter(needs="-i --inplace")),
    **dict.fromkeys("curl iconv sort".split(), _Overwriter("none", output="-o --output")),
    "dd": _Overwriter("none", output="of"),
    "wget": _Overwriter("none", output="-O --output-document"),
}
_CMDLETS = frozenset(
    "Add-Content Clear-Content Copy-Item Move-Item Out-File Remove-Item Rename-Item Set-Content del".split()
)
# What a package manager rewrites when it is told to add or remove a package.
_MANIFESTS = {
    **dict.fromkeys("bun npm pnpm yarn".split(), "package.json"),
    **dict.fromkeys("pdm poetry uv".split(), "pyproject.toml"),
    "cargo": "Cargo.toml",
    "composer": "composer.json",
    "go": "go.mod",
}
_PACKAGE_VERBS = frozenset("add get i install mod remove require rm uninstall version".split())
PROGRAMS = frozenset(_OVERWRITERS) | _CMDLETS
PACKAGE_MANAGERS = frozenset(_MANIFESTS)


def manifest(command: SimpleCommand) -> str | None:
    if command.program not in _MANIFESTS or options.has(command.arguments, "-g --global --dry-run --no-save"):
        return None
    named = options.operands(command.words[1:])
    return _MANIFESTS[command.program] if len(named) > 1 and named[0].text in _PACKAGE_VERBS else None


def overwritten(command: SimpleCommand) -> list[Word]:
    if command.program in _CMDLETS:  # read as Bash, their words have lost their backslashes
        written = command.text.replace("\\", "/").replace(",", " ").split()[1:]
        return [Word(text.strip("'\""), literal=False) for text in written if text[0] not in "-$"]
    rule = _OVERWRITERS[command.program]
    words = command.words[1:]
    if options.has(command.arguments, rule.unless) or (rule.needs and not options.has(command.arguments, rule.needs)):
        return []
    if rule.operands != "none":
        named = options.operands(words)
        if rule.operands == "all":
            return named
        return named[-1:]
    found = [value for option, value in pairwise(words) if options.has([option.text], rule.output)]
    for word in words:
        option, _, value = word.text.partition("=")
        if value and option in rule.output.split():
            found.append(Word(value, word.literal))
    return found
