"""What a command line does to files."""

import posixpath
import re
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from toolrows.model.file_events import Appended, Copied, FileEvent, FolderMade, Moved, Removed, Touched, Written
from toolrows.shell import formatters, lines, options
from toolrows.shell.commands import CommandLine, SimpleCommand, Word

_REDIRECTS = re.compile(r">(?!&|\s*/dev/)")
_EXPANDS = re.compile(r"[$`{]|^…$")
_IN_PLACE = re.compile(r"-[a-zA-Z0-9]{0,5}?i|--in-place")
_SCRIPT_OPTIONS = "-e --expression -f --file"
_WRITES = re.compile(r"""write|\.save\(|unlink|rename|remove|["'][wa]b?\+?["']""", re.IGNORECASE)
_QUOTED_FILE = re.compile(r"""["']([\w./ -]{1,300}\.\w{1,10})["']""")
_PATCHED_FILE = re.compile(r"^\+\+\+ (?:b/)?([^\t\n]+)", re.MULTILINE)
_COMPLAINT = re.compile(r"^(?:/\S*/)?([\w-]+):", re.MULTILINE)
_COMPLAINS_AS = {"fatal": "git", "error": "git", "bash": "", "zsh": "", "sh": ""}  # "" is the shell itself
_SKIMMED_CHARS = 4_000
# These change no file but by redirection, or only as described here.
_ACCOUNTED_FOR = frozenset(
    ": [ cat cd cp cut diff du echo false file grep head jq ls mkdir mv nl printf pwd rg rm sed sleep sort stat tail "
    "tee test tr tree true uniq wc which".split()
)
_GIT_LOOKS = frozenset("add blame branch diff grep log ls-files mv remote rev-parse rm show status".split())


def events(line: str, *, exited_zero: bool, finished: bool, output: str) -> list[FileEvent]:
    """Paths are from the folder where the line began. What may not have happened comes as `Touched`."""
    if not lines.mentions(line, _PROGRAMS) and not _REDIRECTS.search(line):
        return []
    parsed = lines.read(line)
    found = [(command, list(_of_command(command, parsed))) for command in parsed.commands if not command.elsewhere]
    if not any(effects for _, effects in found):
        return []
    complainers = {_COMPLAINS_AS.get(name, name) for name in _COMPLAINT.findall(output[:_SKIMMED_CHARS])}
    worked = _worked(parsed, exited_zero=exited_zero, complainers=complainers) if finished else set()
    started = parsed.started(exited_zero=exited_zero, seen=worked)
    started |= {command.index for command in parsed.commands if command.conditional}  # for all that we know
    result: list[FileEvent] = []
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


def is_accounted_for(line: str) -> bool:
    """Whether the line can have changed no file but those that `events` names."""
    parsed = lines.read(line)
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
            worked.add(command.index)
            if not any(redirect.descriptor == 2 or "&" in redirect.operator for redirect in command.redirects):
                passed.add(command.index)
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
    return "a redirection" if isinstance(event, Written | Appended) else command.program


def _of_command(command: SimpleCommand, parsed: CommandLine) -> Iterator[FileEvent]:
    if rule := _RULES.get(command.program):
        yield from rule(command)
    elif found := formatters.formatting(command):
        for word in found.named or [Word(".")]:
            folder_or_file = word._replace(text=word.text.removesuffix("..."))
            yield from _touched(command, folder_or_file, found.name, suffixes=found.suffixes)
    if command.program == "tee":
        appends = options.has(command.arguments, "-a --append")
        for word in options.operands(command.words[1:]):
            yield from _output(command, word, _input(command, parsed), appends=appends)
    for redirect in command.redirects:
        if redirect.writes:
            is_own = redirect.takes_output and not redirect.shared
            text = _printed(command, parsed) if is_own else None
            yield from _output(command, redirect.target, text, appends=redirect.operator.endswith(">>"))


def _output(command: SimpleCommand, target: Word, text: str | None, *, appends: bool) -> Iterator[FileEvent]:
    path = command.path(target)
    if path is None or path.startswith("/dev/"):
        return
    if text is None:
        yield Touched(path, "also written by a redirection", may_create=True)
    elif appends:
        yield Appended(path, text)
    else:
        yield Written(path, text)


def _input(command: SimpleCommand, parsed: CommandLine) -> str | None:
    if command.stdin:
        return command.stdin.text if command.stdin.literal else None
    if command.piped_from is None or sum(other.piped_to == command.index for other in parsed.commands) != 1:
        return None
    writer = parsed.commands[command.piped_from]
    return _printed(writer, parsed) if writer.piped_from is None and not writer.redirects else None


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
    if command.program == "echo" and not any(word.startswith("-") or "\\" in word for word in arguments):
        return " ".join(arguments) + "\n"
    if command.program == "printf" and len(arguments) == 1 and not re.search(r"^-|%|\\[^n]|\\$", arguments[0]):
        return arguments[0].replace("\\n", "\n")
    return None


def _touched(command: SimpleCommand, word: Word, by: str, *, suffixes: tuple[str, ...] = ()) -> Iterator[Touched]:
    """A word that is neither a file nor a glob could be any file."""
    path = None if _EXPANDS.search(word.text) and not word.literal else command.path(Word(word.text))
    if path and word.literal and "*" not in path and posixpath.splitext(path)[1]:
        yield Touched(path, f"also changed by {by}")
    else:
        yield Touched(path or ".", f"may have been changed by {by}", sure=False, suffixes=suffixes)


def _globbed(command: SimpleCommand, word: Word) -> Iterator[Touched]:
    if not _EXPANDS.search(word.text) and command.path(Word(word.text)):
        yield from _touched(command, word, command.program)


def _remove(command: SimpleCommand) -> Iterator[FileEvent]:
    if options.has(command.arguments, "--cached --dry-run -n -i"):
        return
    for word in options.operands(command.words[1:]):
        if path := command.path(word):
            yield Removed(path, recursive=options.has(command.arguments, "-r -R --recursive"))
        else:
            yield from _globbed(command, word)


def _move_or_copy(command: SimpleCommand) -> Iterator[FileEvent]:
    named = options.operands(command.words[1:])
    if len(named) < 2 or options.has(command.arguments, "--dry-run"):
        return
    *sources, last = named
    target = command.path(last)
    is_plain = target is not None and not options.has(command.arguments, "-n -i -u -t -T --target-directory")
    for word in sources:
        path = command.path(word)
        if path and target and is_plain:
            into_folder = len(sources) > 1 or last.text.endswith(("/", "."))
            place = posixpath.normpath(posixpath.join(target, posixpath.basename(path))) if into_folder else target
            yield Copied(path, place) if command.program == "cp" else Moved(path, place, by_command=True)
            continue
        why = f"may have been changed by {command.program}"
        if command.program != "cp":
            yield from [Touched(path, why)] if path else _globbed(command, word)
        if target and posixpath.splitext(target)[1]:
            yield Touched(target, why, may_create=True)


def _make_folder(command: SimpleCommand) -> Iterator[FileEvent]:
    for word in options.operands(command.words[1:], valued="-m"):
        if path := command.path(word):
            yield FolderMade(path)


def _edit_in_place(command: SimpleCommand) -> Iterator[FileEvent]:
    """sed and perl. On macOS an empty word follows `-i`."""
    if not any(_IN_PLACE.match(argument) for argument in command.arguments):
        yield from _inline_script(command) if command.program == "perl" else ()
        return
    named = [word for word in options.operands(command.words[1:], valued=_SCRIPT_OPTIONS) if word.text]
    has_script = any(argument.partition("=")[0] in _SCRIPT_OPTIONS.split() for argument in command.arguments)
    for word in named if has_script else named[1:]:
        yield from _named_file(command, word, command.program)


def _named_file(command: SimpleCommand, word: Word, by: str) -> Iterator[Touched]:
    if path := command.path(word):
        yield Touched(path, f"also changed by {by}")
    else:
        yield from _touched(command, word, by)


def _inline_script(command: SimpleCommand) -> Iterator[FileEvent]:
    script = "\n".join([*command.arguments, command.stdin.text if command.stdin else ""])
    if _WRITES.search(script):
        for name in dict.fromkeys(_QUOTED_FILE.findall(script)):
            if path := command.path(Word(name)):
                yield Touched(path, f"may have been changed by a {command.program} script", sure=False)


def _apply_patch(command: SimpleCommand, by: str = "patch") -> Iterator[FileEvent]:
    if options.has(command.arguments, "--check --stat --numstat --cached --dry-run"):
        return
    for name in _PATCHED_FILE.findall(command.stdin.text if command.stdin else "") or ["."]:
        if name != "/dev/null":
            yield from (replace(event, may_create=event.sure) for event in _touched(command, Word(name), by))


def _git(command: SimpleCommand) -> Iterator[FileEvent]:
    words = command.words[1:]
    while len(words) > 2 and words[0].text in ("-C", "-c"):
        if words[0].text == "-C":
            command = replace(command, folder=command.path(words[1]))
        words = words[2:]
    if not words:
        return
    verb, inner = words[0].text, replace(command, words=words)
    if verb == "mv":
        yield from _move_or_copy(inner)
    elif verb == "rm":
        yield from _remove(inner)
    elif verb == "apply":
        yield from _apply_patch(inner, "git apply")
    for word in _discarded(verb, inner):
        for event in _touched(inner, word, f"git {verb}"):
            yield replace(event, restores=True)


def _discarded(verb: str, command: SimpleCommand) -> list[Word]:
    """The files and folders that a git command puts back as they were."""
    arguments = command.arguments
    named = options.operands(command.words[1:], valued="-s --source -m --message")
    if verb == "checkout" and "--" in arguments:
        return list(command.words[arguments.index("--") + 2 :])
    if verb == "checkout" and not options.has(arguments, "-b -B --orphan --track"):
        # A branch matches no file that is being followed, and a version such as v1.2 is no file name.
        return [word for word in named if not re.search(r"\.\d+$", word.text)]
    if verb == "restore" and (not options.has(arguments, "-S --staged") or options.has(arguments, "-W --worktree")):
        return named
    if verb == "stash" and (not named or named[0].text in ("push", "save")):
        return named[1:] if "--" in arguments else [Word(".")]
    return [Word(".")] if verb == "reset" and "--hard" in arguments else []


_RULES: dict[str, Callable[[SimpleCommand], Iterator[FileEvent]]] = {
    **dict.fromkeys(("rm", "unlink"), _remove),
    **dict.fromkeys(("mv", "cp"), _move_or_copy),
    **dict.fromkeys(("sed", "gsed", "perl"), _edit_in_place),
    **dict.fromkeys(("node", "python", "python3", "ruby"), _inline_script),
    "git": _git,
    "mkdir": _make_folder,
    "patch": _apply_patch,
}
_PROGRAMS = formatters.PROGRAMS | frozenset([*_RULES, "tee"])
# These either work or say why not.
_QUIET = frozenset(": cat cd chmod cp echo git mkdir mv printf rm tee touch true unlink".split())
