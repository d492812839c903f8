"""Programs that replace or remove the files that they name, with no word of what those hold afterwards."""

from itertools import pairwise
from typing import Literal, NamedTuple

from toolrows.shell import options
from toolrows.shell.commands import SimpleCommand, Word


class _Overwriter(NamedTuple):
    operands: Literal["all", "last", "second", "none"] = "all"  # those that it changes
    output: str = ""  # the options that name a file to write
    needs: str = ""  # it changes files only with one of these options
    unless: str = ""


_OVERWRITERS = {
    **dict.fromkeys("ed ex rimraf sd shred sponge trash truncate".split(), _Overwriter()),
    **dict.fromkeys("bzip2 gzip xz".split(), _Overwriter(unless="-c -k -l -t --keep --stdout")),
    **dict.fromkeys("install ln rsync scp".split(), _Overwriter("last", unless="--dry-run")),
    **dict.fromkeys("awk gawk yq".split(), _Overwriter(needs="-i --inplace")),
    **dict.fromkeys("curl iconv sort".split(), _Overwriter("none", output="-o --output")),
    "uniq": _Overwriter("second"),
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


def manifests(command: SimpleCommand) -> list[tuple[str, bool]]:
    """The files that a package manager rewrites, each with whether it surely does."""
    if command.program not in _MANIFESTS or options.has(command.arguments, "-g --global --dry-run --no-save -diff"):
        return []
    named = options.operands(command.words[1:])
    if len(named) < 2 or named[0].text not in _PACKAGE_VERBS:
        return []
    if command.program == "go":
        return [(name, named[0].text == "get") for name in ("go.mod", "go.sum")]
    is_for_here = not options.has(command.arguments, "-w --workspace --prefix --filter -F -C --dir --cwd -p --package")
    return [(_MANIFESTS[command.program], is_for_here)]


def unpacked_into(command: SimpleCommand) -> Word | None:
    """The folder that tar or unzip writes files to, if it does."""
    arguments = command.arguments
    if command.program == "tar":
        unpacks = options.has(arguments, "-x --extract") or any(word.startswith("x") for word in arguments[:1])
        unpacks = unpacks and not options.has(arguments, "-O --to-stdout")
    else:
        unpacks = not options.has(arguments, "-l -p -t -v -Z")
    if not unpacks:
        return None
    folders = [value for option, value in pairwise(command.words) if option.text in ("-C", "--directory", "-d")]
    return folders[-1] if folders else Word(".")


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
        return named[1:2] if rule.operands == "second" else named[-1:]
    found = [value for option, value in pairwise(words) if options.has([option.text], rule.output)]
    for word in words:
        option, _, value = word.text.partition("=")
        if value and option in rule.output.split():
            found.append(Word(value, word.literal))
    return found
