"""What each program does to the files that it is given."""

import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import takewhile

from msgspec.structs import replace

from toolrows.diffs import edit_events, patches
from toolrows.model.file_events import Copied, FileEvent, FolderMade, Moved, Removed, Touched
from toolrows.shell import guesses, options
from toolrows.shell.commands import SimpleCommand, Word
from toolrows.shell.programs import formatters, overwriters
from toolrows.text import paths

_IN_PLACE = re.compile(r"-[a-zA-Z0-9]{0,5}?i|--in-place")
_SCRIPT_OPTIONS = "-e --expression -f --file"
_WRITES = re.compile(r"""write|\.save\(|unlink|rename|move|copy|["'][wa]b?\+?["']""", re.IGNORECASE)
_QUOTED_FILE = re.compile(r"""["']([\w./ -]{1,300}\.\w{1,10})["']""")
_PATCHED_FILE = re.compile(r"^(?:\+\+\+ (?:b/)?|\*\*\* \w+ File: )([^\t\n]+)", re.MULTILINE)


def events(command: SimpleCommand) -> Iterator[FileEvent]:
    if rule := _RULES.get(command.program):
        yield from rule(command)
    elif manifest := overwriters.manifest(command):
        for path in guesses.patterns(command, Word(manifest)):
            yield Touched(path, f"may have been changed by {command.program}", sure=False)
    elif found := formatters.formatting(command):
        for word in found.named or [Word(".")]:
            folder_or_file = word._replace(text=word.text.removesuffix("..."))
            yield from touched(command, folder_or_file, found.name, suffixes=found.suffixes)


def touched(command: SimpleCommand, word: Word, by: str, *, suffixes: tuple[str, ...] = ()) -> Iterator[Touched]:
    """Only a file that the word surely names is listed. A folder or a glob casts doubt on what it covers."""
    found = guesses.patterns(command, word)
    is_spelled_out = not any("*" in path or (guesses.is_glob(path) and not word.literal) for path in found)
    for path in found:
        if is_spelled_out and posixpath.splitext(path)[1]:
            yield Touched(path, f"also changed by {by}")
        else:
            yield Touched(path, f"may have been changed by {by}", sure=False, suffixes=suffixes)


def _overwrite(command: SimpleCommand) -> Iterator[FileEvent]:
    for word in overwriters.overwritten(command):
        for path in guesses.patterns(command, word):
            is_folder = path == "." or word.text.endswith("/")
            if not is_folder or command.program == "rsync":
                yield Touched(path, f"may have been changed by {command.program}", sure=False)


def _find(command: SimpleCommand) -> Iterator[FileEvent]:
    if "-delete" in command.arguments:
        for word in guesses.found_by(command):
            yield from touched(command, word, "find")
    elif "-exec" in command.arguments:
        rest = command.words[command.arguments.index("-exec") + 2 :]
        run = tuple(takewhile(lambda word: word.text not in (";", "+"), rest))
        if run and run[0].text != "find":
            yield from events(run_on_matches(command, run, command))


def run_on_matches(command: SimpleCommand, words: tuple[Word, ...], find: SimpleCommand) -> SimpleCommand:
    """The command that `-exec` or `xargs` makes, with globs for the files."""
    given = [word for word in words if word.text != "{}"]
    matches = guesses.found_by(find)
    moves = words[0].text in ("mv", "cp")  # their last word is the target
    if moves:
        arguments = [*given[:-1], *matches, *given[-1:]]
    else:
        arguments = [*given, *matches]
    return replace(command, program=posixpath.basename(words[0].text), words=tuple(arguments))


def _remove(command: SimpleCommand) -> Iterator[FileEvent]:
    if options.has(command.arguments, "--cached --dry-run -n -i"):
        return
    for word in options.operands(command.words[1:]):
        if path := command.path(word):
            yield Removed(path, recursive=options.has(command.arguments, "-r -R --recursive"))
        else:
            yield from touched(command, word, command.program)


def _move_or_copy(command: SimpleCommand) -> Iterator[FileEvent]:
    named = options.operands(command.words[1:])
    if not named or options.has(command.arguments, "--dry-run"):
        return
    if len(named) == 1:  # as in `mv a.py{,.bak}`
        for place in guesses.patterns(command, named[0]):
            yield Touched(place, f"may have been changed by {command.program}", sure=False)
        return
    *sources, last = named
    target = command.path(last)
    is_plain = target is not None and not options.has(command.arguments, "-n -i -u -t -T --target-directory")
    for word in sources:
        path = command.path(word)
        if path and target and is_plain:
            into_folder = len(sources) > 1 or last.text.endswith(("/", "."))
            if into_folder:
                place = posixpath.normpath(posixpath.join(target, posixpath.basename(path)))
            else:
                place = target
            if command.program != "cp":
                yield Moved(path, place, by_command=True)
            elif options.has(command.arguments, "-r -R -a --recursive") and not posixpath.splitext(path)[1]:
                yield Touched(target if word.text.endswith("/.") else place, "may have been changed by cp", sure=False)
            else:
                yield Copied(path, place)
            continue
        why = f"may have been changed by {command.program}"
        if command.program != "cp":
            if path:
                yield from [Touched(path, why)]
            else:
                yield from touched(command, word, command.program)
        if target and posixpath.splitext(target)[1]:
            yield Touched(target, why, may_create=True)
        else:
            inside = Word(posixpath.join(last.text, posixpath.basename(word.text)), literal=False)
            for place in [*guesses.patterns(command, inside), *([] if target else guesses.patterns(command, last))]:
                yield Touched(place, why, sure=False)


def _make_folder(command: SimpleCommand) -> Iterator[FileEvent]:
    for word in options.operands(command.words[1:], valued="-m"):
        if path := command.path(word):
            yield FolderMade(path)


def _edit_in_place(command: SimpleCommand) -> Iterator[FileEvent]:
    """sed and perl. On macOS an empty word follows `-i`."""
    if not any(_IN_PLACE.match(argument) for argument in command.arguments):
        if command.program == "perl":
            yield from _inline_script(command)
        return
    named = [word for word in options.operands(command.words[1:], valued=_SCRIPT_OPTIONS) if word.text]
    has_script = any(argument.partition("=")[0] in _SCRIPT_OPTIONS.split() for argument in command.arguments)
    for word in named if has_script else named[1:]:
        yield from _named_file(command, word, command.program)


def _named_file(command: SimpleCommand, word: Word, by: str) -> Iterator[Touched]:
    if path := command.path(word):
        yield Touched(path, f"also changed by {by}")
    else:
        yield from touched(command, word, by)


def _inline_script(command: SimpleCommand) -> Iterator[FileEvent]:
    script = "\n".join([*command.arguments, command.stdin.text if command.stdin else ""])
    if _WRITES.search(script):
        for name in dict.fromkeys(_QUOTED_FILE.findall(script)):
            # A bare name may be joined to a folder.
            for path in guesses.patterns(command, Word(name if "/" in name else f"*/{name}")):
                yield Touched(path, f"may have been changed by a {command.program} script", sure=False)


def _apply_patch(command: SimpleCommand, by: str = "patch") -> Iterator[FileEvent]:
    if options.has(command.arguments, "--check --stat --numstat --cached --dry-run"):
        return
    for name in _PATCHED_FILE.findall(command.stdin.text if command.stdin else "") or ["."]:
        if name != "/dev/null":
            yield from (replace(event, may_create=event.sure) for event in touched(command, Word(name), by))


def _apply_envelope(command: SimpleCommand) -> Iterator[FileEvent]:
    """`apply_patch`, whose here-document holds the edits themselves."""
    document = command.stdin or command.words[-1]
    files = patches.envelope(document.text)
    if not document.literal or not files or command.folder is None:
        yield from _apply_patch(command)
        return
    for file in files:
        source = file.source and paths.join(command.folder, file.source)
        yield from edit_events.of(replace(file, path=paths.join(command.folder, file.path), source=source))


def _git(command: SimpleCommand) -> Iterator[FileEvent]:
    words = command.words[1:]
    while len(words) > 2 and words[0].text in ("-C", "-c"):
        if words[0].text == "-C":
            command = replace(command, folder=command.path(words[1]))
        words = words[2:]
    if not words:
        return
    verb = words[0].text
    inner = replace(command, words=words)
    if verb == "mv":
        yield from _move_or_copy(inner)
    elif verb == "rm":
        yield from _remove(inner)
    elif verb == "apply":
        yield from _apply_patch(inner, "git apply")
    for word in _discarded(verb, inner):
        for event in touched(inner, word, f"git {verb}"):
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
        if "--" in arguments:
            return named[1:]
        return [Word(".")]
    if verb == "clean" and options.has(arguments, "-f --force") and not options.has(arguments, "-n --dry-run -X"):
        return named or [Word(".")]
    if verb == "revert" or (verb == "reset" and "--hard" in arguments):
        return [Word(".")]
    return []


_RULES: dict[str, Callable[[SimpleCommand], Iterator[FileEvent]]] = {
    **dict.fromkeys(("rm", "unlink"), _remove),
    **dict.fromkeys(("mv", "cp"), _move_or_copy),
    **dict.fromkeys(("sed", "gsed", "perl"), _edit_in_place),
    **dict.fromkeys(("node", "python", "python3", "ruby"), _inline_script),
    **dict.fromkeys(overwriters.PROGRAMS, _overwrite),
    "find": _find,
    "git": _git,
    "mkdir": _make_folder,
    "patch": _apply_patch,
    **dict.fromkeys(("apply_patch", "applypatch"), _apply_envelope),
}
# A line is parsed only if it has one of these. Find and sort are in many, and change files only by an option.
_PROGRAMS = formatters.PROGRAMS.union(_RULES, overwriters.PACKAGE_MANAGERS)
TELLING_WORDS = (_PROGRAMS - {"find", "sort"}) | {"tee", "-delete", "-o"}
