"""What a command line does to files."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from msgspec.structs import replace

from toolrows.model.file_events import (
    Appended,
    Committed,
    Copied,
    FileEvent,
    FolderMade,
    ModeSet,
    Moved,
    Removed,
    Staged,
    Touched,
    Written,
)
from toolrows.shell import git_output, options, parsing
from toolrows.shell.commands import FED, CommandLine, SimpleCommand, Word
from toolrows.shell.programs import checks, formatters, git, plain, writers
from toolrows.shell.progress import LineRun
from toolrows.shell.steps import Step
from toolrows.text.patterns import lazy

_REDIRECTS = lazy(r">(?!&|\s*/dev/)")
_MAY_NAME_FILE = lazy(r"\.[A-Za-z]")
_HOOK_WROTE = "\n- files were modified by this hook"
_UNREAD = "may have been changed by a command that could not be read"


def may_change_files(run: LineRun) -> bool:
    """A quick test, which spares most lines their parsing."""
    if parsing.mentions(run.line, writers.TELLING_WORDS) or _REDIRECTS.search(run.line):
        return True
    return any(_HOOK_WROTE in text for text in run.printed)


def events(run: LineRun, read_steps: Callable[[], Sequence[Step]]) -> list[tuple[int, FileEvent]]:
    """Each with the index of its command. Paths are from the folder where the line began.

    What may not have happened comes as `Touched`. The steps are slow to read, and most lines do not need them.
    """
    found: list[tuple[int, FileEvent]] = []
    if _HOOK_WROTE in run.output:
        found.append((0, Touched(".", "may have been changed by a pre-commit hook", sure=False)))
    if not run.parsed.commands and not run.parsed.understood:
        found.append((0, Touched(".", _UNREAD, sure=False)))
    changing = _if_all_work(run.line, cd_failed=run.cd_failed)
    printed = list(git_output.events(run))
    if not changing and not printed:
        return found
    steps = read_steps()
    idle = _stashed_and_popped(run, steps) | _merged_nothing(run, steps)
    for command, intended in changing:
        if command.index in idle or formatters.changed_nothing(command, run.parsed, run.output):
            continue
        suffixes = formatters.reach_of_task(command, run.output)
        for event in intended:
            if suffixes and isinstance(event, Touched) and event.cause == "formatter":
                event = replace(event, suffixes=suffixes)
            found += [(command.index, happened) for happened in _as_far_as_known(event, steps[command.index])]
    found += [(index, event) for index, event in printed if steps[index].ending != "skipped"]
    return sorted(found, key=lambda pair: pair[0])


def mentions(run: LineRun) -> Iterator[Touched]:
    """Doubt on each file that is given to a program which we do not understand."""
    if not _MAY_NAME_FILE.search(run.line):
        return
    for command in run.parsed.commands:
        if not command.words or plain.of(command) or plain.only_reads(command) or writers.has_rule(command):
            continue
        if command.index not in checks.in_line(run.line):
            yield from writers.mentioned(command)


def _merged_nothing(run: LineRun, steps: Sequence[Step]) -> set[int]:
    merges = {step.command.index for step in steps if git.subcommand(step.command)[0] in git.MERGING}
    return merges if merges and len(git.MERGED_NOTHING.findall(run.output)) >= len(merges) else set()


def _stashed_and_popped(run: LineRun, steps: Sequence[Step]) -> set[int]:
    """The two commands of `git stash; …; git stash pop`, if nothing between them changed a file."""
    stashes = [step.command for step in steps if git.subcommand(step.command)[0] == "stash"]
    if len(stashes) != 2 or "pop" in stashes[0].arguments or stashes[1].arguments[-1] != "pop":
        return set()
    first, last = stashes[0].index, stashes[1].index
    is_back = "\nDropped refs/stash" in run.output and "Saved working directory" in run.output
    changing = (command.index for command, _ in _if_all_work(run.line, cd_failed=run.cd_failed))
    return {first, last} if is_back and not any(first < index < last for index in changing) else set()


def _as_far_as_known(event: FileEvent, step: Step) -> Iterator[FileEvent]:
    command = step.command
    # `rm 2>/dev/null` may have failed for want of its file, which is gone either way.
    is_gone_anyway = step.ending == "ran" and command.is_muted and isinstance(event, Removed)
    # A formatter that fails has often written all the same, but an everyday program that fails has not.
    has_stopped_early = step.ending == "failed" and plain.of(command) is not None
    if step.ending == "succeeded" and isinstance(event, Touched) and event.cause == "formatter":
        yield replace(event, succeeded=True)
    elif step.ending == "succeeded" or is_gone_anyway:
        yield event
    elif step.ending == "skipped":
        return
    elif isinstance(event, Staged | Committed):
        yield event  # it only keeps work from being taken for thrown away
    elif isinstance(event, Touched):
        may_have_run = step.ending != "may_have_run" or command.conditional
        cause = "command" if event.cause in ("unstaged", "uncommitted") else event.cause  # the work may still be there
        yield replace(event, sure=event.sure and may_have_run and not has_stopped_early, cause=cause)
    elif isinstance(event, ModeSet):
        yield from _doubted(event, command, sure=False)
    else:
        yield from _doubted(event, command, sure=not has_stopped_early)


@lru_cache(maxsize=parsing.REMEMBERED)
def _if_all_work(line: str, *, cd_failed: bool) -> tuple[tuple[SimpleCommand, tuple[FileEvent, ...]], ...]:
    """The commands that change files, each with its events."""
    parsed = parsing.read(line)
    if cd_failed:
        parsed = replace(parsed, commands=tuple(replace(command, folder=None) for command in parsed.commands))
    found = [(command, tuple(_of_command(command, parsed))) for command in parsed.commands if not command.elsewhere]
    return tuple((command, effects) for command, effects in found if effects)


def scripts_writing(line: str, name: str) -> Iterator[str]:
    """The words of each command that changes a file of this name in a way that is not followed, as `sed -i` does."""
    for command, intended in _if_all_work(line, cd_failed=False):
        if any(isinstance(event, Touched) and event.path.endswith(name) for event in intended):
            yield "\n".join([*command.arguments, command.stdin.text if command.stdin else ""])


def is_spelled_out(line: str) -> bool:
    """Whether the line runs only everyday programs, and says what each of them does to files."""
    parsed = parsing.read(line)
    for command in parsed.commands:
        is_everyday = not command.words or plain.role(command) not in (None, "changes") or command.program == "chmod"
        if not is_everyday or any(isinstance(event, Touched) for event in _of_command(command, parsed)):
            return False
    return parsed.understood


def is_accounted_for(line: str) -> bool:
    """Whether the line can have changed no file but those that `events` names."""
    parsed = parsing.read(line)
    for command in parsed.commands:
        if command.words and plain.role(command) in (None, "changes"):
            return False
    for command in parsed.commands:
        for event in _of_command(command, parsed):
            if not isinstance(event, Written | Appended | FolderMade | Staged):
                return False  # a folder or a glob may hold files that the transcript never names
    return parsed.understood


def _doubted(event: FileEvent, command: SimpleCommand, *, sure: bool) -> Iterator[Touched]:
    if isinstance(event, FolderMade):
        return
    why = f"may have been changed by {_name(command, event)}"
    if not isinstance(event, Copied):
        yield Touched(event.path, why, sure=sure, may_create=isinstance(event, Written | Appended))
    if isinstance(event, Moved | Copied):
        yield Touched(event.target, why, sure=sure, may_create=True)


def _name(command: SimpleCommand, event: FileEvent) -> str:
    if isinstance(event, Written | Appended) and command.program != "apply_patch":
        return _writer(command)
    return command.name


def _writer(command: SimpleCommand) -> str:
    return command.name if command.is_cmdlet and command.program != "echo" else "a redirection"


def _of_command(command: SimpleCommand, parsed: CommandLine) -> Iterator[FileEvent]:
    if command.piped_from is None:
        feeder = None
    else:
        feeder = parsed.commands[command.piped_from]
    if feeder and feeder.program == "find" and command.words[-1:] == (FED,):
        command = writers.run_on_matches(command, command.words[:-1], feeder)
    yield from writers.events(command)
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
            replace(event, may_create=event.sure) for event in writers.touched(command, target, _writer(command))
        )
    elif path.startswith("/dev/"):
        return
    elif text is None:
        yield Touched(path, f"also written by {_writer(command)}", may_create=True)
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
    if command.shell != "bash" and command.program != ":":
        return None  # the line ends and the encoding depend on the shell's version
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
