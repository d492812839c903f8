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
PROGRAMS = frozenset(_OVERWRITERS)


def overwritten(command: SimpleCommand) -> list[Word]:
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
