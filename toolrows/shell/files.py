"""What a command line does to files."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from toolrows.model.file_events import Appended, Copied, FileEvent, FolderMade, Moved, Touched, Written
from toolrows.shell import options, parsing, programs
from toolrows.shell.commands import CommandLine, SimpleCommand, Word
from toolrows.text.patterns import lazy

_REDIRECTS = lazy(r">(?!&|\s*/dev/)")
_COMPLAINT = lazy(r"^(?:/\S*/)?([\w-]+):", re.MULTILINE)
_COMPLAINS_AS = {"fatal": "git", "error": "git", "bash": "", "zsh": "", "sh": ""}  # "" is the shell itself
_HOOK_WROTE = "\n- files were modified by this hook"
_SKIMMED_CHARS = 4_000
# These change no file but by redirection, or only as described here.
_ACCOUNTED_FOR = frozenset(
    ": [ cat cd cp cut diff du echo false file grep head jq ls mkdir mv nl printf pwd rg rm sed sleep sort stat tail "
    "tee test tr tree true uniq wc which".split()
)
# These either work or say why not.
_QUIET = frozenset(": cat cd chmod cp echo git mkdir mv printf rm tee touch true unlink".split())
_GIT_LOOKS = frozenset("add blame branch diff grep log ls-files mv remote rev-parse rm show status".split())


def events(line: str, *, exited_zero: bool, finished: bool, output: str) -> list[FileEvent]:
    """Paths are from the folder where the line began. What may not have happened comes as `Touched`."""
    found = _if_all_work(line, cd_failed=parsing.cd_failed(output[:_SKIMMED_CHARS]))
    result: list[FileEvent] = []
    if _HOOK_WROTE in output:
        result.append(Touched(".", "may have been changed by a pre-commit hook", sure=False))
    if not found:
        return result
    parsed = parsing.read(line)
    complainers = {_COMPLAINS_AS.get(name, name) for name in _COMPLAINT.findall(output[:_SKIMMED_CHARS])}
    if finished:
        worked = _worked(parsed, exited_zero=exited_zero, complainers=complainers)
    else:
        worked = set()
    started = parsed.started(exited_zero=exited_zero, seen=worked)
    started |= {command.index for command in parsed.commands if command.conditional}  # for all that we know
    for command, effects in found:
        for event in effects:
            if command.index in worked:
                result.append(event)
            elif isinstance(event, Touched):  # a formatter that fails has often written all the same
                may_have_run = command.index in started and not complainers & {command.program, ""}
                result.append(replace(event, sure=event.sure and may_have_run))
            else:
                result += _doubted(event, command, sure=not complainers & {command.program, ""})
    return result


@lru_cache(maxsize=parsing.REMEMBERED)
def _if_all_work(line: str, *, cd_failed: bool) -> tuple[tuple[SimpleCommand, tuple[FileEvent, ...]], ...]:
    """The commands that change files, each with its events."""
    if not parsing.mentions(line, programs.TELLING_WORDS) and not _REDIRECTS.search(line):
        return ()
    parsed = parsing.read(line)
    if cd_failed:
        parsed = replace(parsed, commands=tuple(replace(command, folder=None) for command in parsed.commands))
    found = [(command, tuple(_of_command(command, parsed))) for command in parsed.commands if not command.elsewhere]
    return tuple((command, effects) for command, effects in found if effects)


def is_accounted_for(line: str) -> bool:
    """Whether the line can have changed no file but those that `events` names."""
    parsed = parsing.read(line)
    for command in parsed.commands:
        if command.program == "git" and next(iter(command.arguments), "") in _GIT_LOOKS:
            continue
        if command.words and command.program not in _ACCOUNTED_FOR:
            return False
    for command in parsed.commands:
        for event in _of_command(command, parsed):
            if not isinstance(event, Written | Appended | FolderMade):
                return False  # a folder or a glob may hold files that the transcript never names
    return parsed.understood


def _worked(parsed: CommandLine, *, exited_zero: bool, complainers: set[str]) -> set[int]:
    """Where the exit code does not tell, a plain file command that started and did not complain has worked."""
    worked = parsed.succeeded(exited_zero=exited_zero)
    passed = set(worked)  # with its complaints hidden, a command may have failed for want of its file
    may_have_failed = [command.index for command in parsed.commands if command.decides and not exited_zero]
    for command in parsed.commands:
        is_plain = command.program in _QUIET or not command.words
        is_blamed = may_have_failed[-1:] == [command.index] or bool(complainers & {command.program, ""})
        if is_plain and not is_blamed and not command.conditional and passed.issuperset(command.needs):
            is_muted = any(redirect.descriptor == 2 or "&" in redirect.operator for redirect in command.redirects)
            if not is_muted:
                passed.add(command.index)
            if not is_muted or not {"mv", "cp"}.intersection([command.program, *command.arguments[:1]]):
                worked.add(command.index)
    return {index for index in worked if not parsed.commands[index].background}


def _doubted(event: FileEvent, command: SimpleCommand, *, sure: bool) -> Iterator[Touched]:
    if isinstance(event, FolderMade):
        return
    why = f"may have been changed by {_name(command, event)}"
    if not isinstance(event, Copied):
        yield Touched(event.path, why, sure=sure, may_create=isinstance(event, Written | Appended))
    if isinstance(event, Moved | Copied):
        yield Touched(event.target, why, sure=sure, may_create=True)


def _name(command: SimpleCommand, event: FileEvent) -> str:
    if isinstance(event, Written | Appended):
        return "a redirection"
    return command.program


def _of_command(command: SimpleCommand, parsed: CommandLine) -> Iterator[FileEvent]:
    if command.piped_from is None:
        feeder = None
    else:
        feeder = parsed.commands[command.piped_from]
    if feeder and feeder.program == "find" and command.arguments[-1:] == ("…",):
        command = programs.run_on_matches(command, command.words[:-1], feeder)
    yield from programs.events(command)
    if command.program == "tee":
        appends = options.has(command.arguments, "-a --append")
        for word in options.operands(command.words[1:]):
            yield from _output(command, word, _input(command, parsed), appends=appends)
    outputs = [redirect for redirect in command.redirects if redirect.takes_output]
    for redirect in command.redirects:
        if redirect.writes:
            is_own = redirect in outputs[-1:] and not redirect.shared
            text = _printed(command, parsed) if is_own else None
            yield from _output(command, redirect.target, text, appends=redirect.operator.endswith(">>"))


def _output(command: SimpleCommand, target: Word, text: str | None, *, appends: bool) -> Iterator[FileEvent]:
    path = command.path(target)
    if path is None:
        yield from (
            replace(event, may_create=event.sure) for event in programs.touched(command, target, "a redirection")
        )
    elif path.startswith("/dev/"):
        return
    elif text is None:
        yield Touched(path, "also written by a redirection", may_create=True)
    elif appends:
        yield Appended(path, text)
    else:
        yield Written(path, text)


def _input(command: SimpleCommand, parsed: CommandLine) -> str | None:
    if command.stdin:
        if not command.stdin.literal:
            return None
        return command.stdin.text
    if command.piped_from is None or sum(other.piped_to == command.index for other in parsed.commands) != 1:
        return None
    writer = parsed.commands[command.piped_from]
    if writer.piped_from is None and not writer.redirects:
        return _printed(writer, parsed)
    return None


def _printed(command: SimpleCommand, parsed: CommandLine) -> str | None:
    """What the command prints, if the line itself says so."""
    arguments = command.arguments
    if command.program == "cat" and arguments in ((), ("-",)):
        return _input(command, parsed)
    if not all(word.literal for word in command.words):
        return None
    if command.program in ("", ":", "true"):
        return ""
    # Shells differ over echo's options and backslashes.
    if command.program == "echo" and not any(word.startswith(("-", "~")) or "\\" in word for word in arguments):
        return " ".join(arguments) + "\n"
    if command.program == "printf" and len(arguments) == 1 and not re.search(r"^-|%|\\[^n]|\\$", arguments[0]):
        return arguments[0].replace("\\n", "\n")
    return None
