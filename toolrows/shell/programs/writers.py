"""What each program does to the files that it is given."""

import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import takewhile

from msgspec.structs import replace

from toolrows.diffs import edit_events, patches
from toolrows.model.file_events import Cause, Copied, FileEvent, FolderMade, ModeSet, Moved, Removed, Touched
from toolrows.shell import guesses, options
from toolrows.shell.commands import SimpleCommand, Word
from toolrows.shell.programs import formatters, git, overwriters
from toolrows.text import paths

_IN_PLACE = re.compile(r"-[a-zA-Z0-9]{0,5}?i|--in-place")
_SCRIPT_OPTIONS = "-e --expression -f --file"
_WRITES = re.compile(r"""write|\.save\(|unlink|rename|move|copy|["'][wa]b?\+?["']""", re.IGNORECASE)
_QUOTED_FILE = re.compile(r"""["']([\w./ -]{1,300}\.\w{1,10})["']""")
_FILE_NAME = re.compile(r"(?:[A-Za-z]:)?[\w./*$~{}@+-]{0,500}[\w*]\.[A-Za-z]\w{0,9}")
_ONLY_JUDGES = re.compile(r"lint|check|test|valid")
_DRAFT = re.compile(r"(?:^|[._-])(?:tmp|temp|new|bak|orig|fixed)(?:$|[._-])")
_OCTAL_MODE = re.compile(r"[0-7]{3,4}")
_RUNNABLE_MODE = re.compile(r"(?:a|u[go]*)?([-+])[rw]*x[rw]*")
_SED_WRITES = re.compile(r"(?:^|[/;\d$])[gip]*w +(\S{1,500})$", re.MULTILINE)
_AWK_WRITES = re.compile(r'> *"([^"]{1,500})"')
_PATCHED_FILE = re.compile(r"^(?:\+\+\+ (?:b/)?|\*\*\* \w+ File: )([^\t\n]+)", re.MULTILINE)


def events(command: SimpleCommand) -> Iterator[FileEvent]:
    if rule := _RULES.get(command.program):
        yield from rule(command)
    elif manifests := overwriters.manifests(command):
        for name, is_sure in manifests:
            for path in guesses.patterns(command, Word(name)):
                yield Touched(path, f"may have been changed by {command.program}", sure=is_sure and "*" not in path)
    elif found := formatters.formatting(command):
        for word in found.named or [Word(".")]:
            folder_or_file = word._replace(text=word.text.removesuffix("..."))
            for event in touched(command, folder_or_file, found.name, cause="formatter"):
                yield replace(event, why=f"may have been changed by {found.name}", suffixes=found.suffixes)


def has_rule(command: SimpleCommand) -> bool:
    return command.program in _PROGRAMS and command.program not in _INTERPRETERS


def mentioned(command: SimpleCommand) -> Iterator[Touched]:
    """A program that we do not understand may change any file that it is given."""
    named = options.operands(command.words[1:])
    if command.program in _INTERPRETERS or command.program in _SHELLS:
        named = named[1:]  # the first is the script
    if _ONLY_JUDGES.search(command.program) and not options.has(command.arguments, "-i -w --fix --write"):
        return
    why = f"may have been changed by {command.program or 'a command'}"
    for word in named:
        if _FILE_NAME.fullmatch(word.text):
            yield from (Touched(path, why, sure=False, cause="mention") for path in guesses.patterns(command, word))


def touched(command: SimpleCommand, word: Word, by: str, *, cause: Cause = "command") -> Iterator[Touched]:
    """Only a file that the word surely names is listed. A folder or a glob casts doubt on what it covers."""
    found = guesses.patterns(command, word)
    is_spelled_out = not any("*" in path or (guesses.is_glob(path) and not word.literal) for path in found)
    for path in found:
        if is_spelled_out and posixpath.splitext(path)[1]:
            yield Touched(path, f"also changed by {by}", cause=cause)
        else:
            yield Touched(path, f"may have been changed by {by}", sure=False, cause=cause)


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
    recursive = options.has(command.arguments, "-r -R --recursive")
    for word in options.operands(command.words[1:]):
        if path := command.path(word):
            yield Removed(path, recursive=recursive)
        else:
            yield from touched(command, word, command.name)


def _move_or_copy(command: SimpleCommand) -> Iterator[FileEvent]:
    named = options.operands(command.words[1:])
    if not named or options.has(command.arguments, "--dry-run"):
        return
    if len(named) == 1:  # as in `mv a.py{,.bak}`
        for place in guesses.patterns(command, named[0]):
            yield Touched(place, f"may have been changed by {command.name}", sure=False)
        return
    *sources, last = named
    target = command.path(last)
    is_plain = target is not None and not options.has(command.arguments, "-n -i -u -t -T --target-directory")
    recursive = options.has(command.arguments, "-r -R -a --recursive")
    forced = options.has(command.arguments, "-f --force")
    for word in sources:
        path = command.path(word)
        if path and target and is_plain:
            into_folder = len(sources) > 1 or last.text.endswith(("/", "."))
            if into_folder:
                place = posixpath.normpath(posixpath.join(target, posixpath.basename(path)))
            else:
                place = target
            if command.program != "cp":
                yield Moved(path, place, by_command=True, may_replace=_may_replace(path, place, forced=forced))
            elif recursive and not posixpath.splitext(path)[1]:
                yield Touched(target if word.text.endswith("/.") else place, "may have been changed by cp", sure=False)
            else:
                yield Copied(path, place)
            continue
        why = f"may have been changed by {command.name}"
        if command.program != "cp":
            if path:
                yield from [Touched(path, why)]
            else:
                yield from touched(command, word, command.name)
        if target and posixpath.splitext(target)[1]:
            yield Touched(target, why, may_create=True)
        else:
            inside = Word(posixpath.join(last.text, posixpath.basename(word.text)), literal=False)
            for place in [*guesses.patterns(command, inside), *([] if target else guesses.patterns(command, last))]:
                yield Touched(place, why, sure=False)


def _may_replace(source: str, target: str, *, forced: bool) -> bool:
    """A draft or a backup is usually moved over the file that it stands for."""
    name, target_name = posixpath.basename(source), posixpath.basename(target)
    if not posixpath.splitext(name)[1]:  # it may be a folder
        return False
    return forced or name.startswith(target_name + ".") or bool(_DRAFT.search(name) and not _DRAFT.search(target_name))


def _set_mode(command: SimpleCommand) -> Iterator[FileEvent]:
    """Git keeps only whether the owner may run a file."""
    words = [word for word in command.words[1:] if word.text not in ("-R", "-v", "-f", "--")]
    mode = words[0].text if words else ""
    if _OCTAL_MODE.fullmatch(mode):
        executable: bool | None = int(mode[-3]) % 2 == 1
    elif found := _RUNNABLE_MODE.fullmatch(mode):
        executable = found[1] == "+"
    elif "x" in mode.lower() or "=" in mode or "$" in mode:
        executable = None
    else:
        return
    for word in words[1:]:
        path = command.path(word)
        if path and executable is not None and "-R" not in command.arguments:
            yield ModeSet(path, executable)
        else:
            yield from (replace(event, sure=False) for event in touched(command, word, "chmod"))


def _make_folder(command: SimpleCommand) -> Iterator[FileEvent]:
    for word in options.operands(command.words[1:], valued="-m"):
        if path := command.path(word):
            yield FolderMade(path)


def _edit_in_place(command: SimpleCommand) -> Iterator[FileEvent]:
    """sed and perl. On macOS an empty word follows `-i`."""
    if not any(_IN_PLACE.match(argument) for argument in command.arguments):
        if command.program == "perl":
            yield from _inline_script(command)
        else:
            yield from _written_by_script(command, _SED_WRITES)
        return
    named = [word for word in options.operands(command.words[1:], valued=_SCRIPT_OPTIONS) if word.text]
    has_script = any(argument.partition("=")[0] in _SCRIPT_OPTIONS.split() for argument in command.arguments)
    for word in named if has_script else named[1:]:
        yield from _named_file(command, word, command.program)


def _named_file(command: SimpleCommand, word: Word, by: str) -> Iterator[Touched]:
    if path := command.path(word):
        yield Touched(path, f"also changed by {by}")
    else:
        yield from touched(command, word, by, cause="rewrite")


def _written_by_script(command: SimpleCommand, writes: re.Pattern[str]) -> Iterator[Touched]:
    for argument in command.arguments:
        for name in writes.findall(argument):
            for path in guesses.patterns(command, Word(name)):
                yield Touched(path, f"may have been changed by {command.program}", sure=False)


def _awk(command: SimpleCommand) -> Iterator[FileEvent]:
    yield from _overwrite(command)
    yield from _written_by_script(command, _AWK_WRITES)


def _unpack(command: SimpleCommand) -> Iterator[FileEvent]:
    if (folder := overwriters.unpacked_into(command)) is not None:
        for path in guesses.patterns(command, folder):
            yield Touched(path, f"may have been changed by {command.program}", sure=False)


def _trap(command: SimpleCommand) -> Iterator[FileEvent]:
    """Its command runs later, and is not read as one."""
    for name in " ".join(command.arguments[:1]).replace(";", " ").split():
        if _FILE_NAME.fullmatch(name := name.strip("\"'>")):
            for path in guesses.patterns(command, Word(name, literal=False)):
                yield Touched(path, "may have been changed by a trap", sure=False)


def _inline_script(command: SimpleCommand) -> Iterator[FileEvent]:
    script = "\n".join([*command.arguments, command.stdin.text if command.stdin else ""])
    if _WRITES.search(script):
        for name in dict.fromkeys(_QUOTED_FILE.findall(script)):
            # A bare name may be joined to a folder.
            for path in guesses.patterns(command, Word(name if "/" in name else f"*/{name}")):
                yield Touched(path, f"may have been changed by a {command.program} script", sure=False, cause="rewrite")


def _apply_patch(command: SimpleCommand, by: str = "patch") -> Iterator[FileEvent]:
    if options.has(command.arguments, "--check --stat --numstat --cached --dry-run"):
        return
    names = _PATCHED_FILE.findall(command.stdin.text if command.stdin else "")
    if not names:
        yield from touched(command, Word("."), by)
    for name in names:
        if name != "/dev/null":
            yield from (replace(event, may_create=event.sure) for event in _named_file(command, Word(name), by))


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
    verb, inner = git.subcommand(command)
    if verb == "mv":
        yield from _move_or_copy(inner)
    elif verb == "rm":
        yield from _remove(inner)
    elif verb == "apply":
        yield from _apply_patch(inner, "git apply")
    for word, cause in git.overwritten(verb, inner):
        for event in touched(inner, word, f"git {verb}", cause=cause):
            yield replace(event, restores=True)
    yield from git.copies(verb, inner)


_INTERPRETERS = ("node", "py", "python", "python3", "ruby")
_SHELLS = ("bash", "sh", "zsh")
_RULES: dict[str, Callable[[SimpleCommand], Iterator[FileEvent]]] = {
    **dict.fromkeys(("rm", "unlink"), _remove),
    **dict.fromkeys(("mv", "cp"), _move_or_copy),
    **dict.fromkeys(("sed", "gsed", "perl"), _edit_in_place),
    **dict.fromkeys(_INTERPRETERS, _inline_script),
    **dict.fromkeys(overwriters.PROGRAMS, _overwrite),
    **dict.fromkeys(("awk", "gawk"), _awk),
    **dict.fromkeys(("tar", "unzip"), _unpack),
    "chmod": _set_mode,
    "trap": _trap,
    "find": _find,
    "git": _git,
    "mkdir": _make_folder,
    "patch": _apply_patch,
    **dict.fromkeys(("apply_patch", "applypatch"), _apply_envelope),
}
# A line is parsed only if it has one of these. Find and sort are in many, and change files only by an option.
_PROGRAMS = formatters.PROGRAMS.union(_RULES, overwriters.PACKAGE_MANAGERS)
TELLING_WORDS = (_PROGRAMS - {"find", "sort"}) | {"tee", "-delete", "-o"}
