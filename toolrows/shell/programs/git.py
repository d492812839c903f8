"""What git's commands do to the working tree, and which of them take a copy of it."""

import posixpath
import re
from collections.abc import Iterator

from msgspec.structs import replace

from toolrows.model.file_events import Cause, Committed, FileEvent, Staged
from toolrows.shell import guesses, options
from toolrows.shell.commands import SimpleCommand, Word
from toolrows.text.patterns import lazy

MERGING = frozenset("am cherry-pick merge pull rebase".split())
MERGED_NOTHING = lazy(
    r"(?m)^(?:Already up.to.date|Current branch \S+ is up to date|There is no tracking information|error: cannot pull)"
)
_VALUED = "-s --source -m --message -F --file -C --author --date -b -B -c --orphan"
_ALL = Word(".")
_VERSION = re.compile(r"\.\d[\w+-]*$|\d\.x$")


def subcommand(command: SimpleCommand) -> tuple[str, SimpleCommand]:
    """The verb, and the command from that word on. The verb is empty for any other program."""
    if command.program != "git":
        return "", command
    words = command.words[1:]
    while words and words[0].text.startswith("-"):
        if words[0].text == "-C" and len(words) > 1:
            command = replace(command, folder=command.path(words[1]))
        words = words[2:] if words[0].text in ("-C", "-c") else words[1:]
    return (words[0].text if words else ""), replace(command, words=words)


def overwritten(verb: str, command: SimpleCommand) -> list[tuple[Word, Cause]]:
    """The files and folders that it puts back as they were, or takes from another commit."""
    arguments = command.arguments
    named = options.operands(command.words[1:], valued=_VALUED)
    if verb in ("checkout", "switch"):
        return _checked_out(verb, command, named)
    if verb == "restore":
        return [(word, cause) for cause in _restored_from(arguments) for word in named]
    if verb == "reset" and "--hard" in arguments:
        is_to_head = all(word.text == "HEAD" for word in named)
        return [(_ALL, "uncommitted")] if is_to_head else [(_ALL, "uncommitted"), (_ALL, "command")]
    if verb == "stash" and (not named or named[0].text in ("push", "save", "pop", "apply")):
        return [(word, "command") for word in (named[1:] if "--" in arguments else [_ALL])]
    if verb == "clean" and options.has(arguments, "-f --force") and not options.has(arguments, "-n --dry-run -X"):
        return [(word, "command") for word in named or [_ALL]]
    if verb == "revert":
        return [(_ALL, "command")]
    if verb in MERGING:
        return [(_ALL, "merge")]
    return []


def _checked_out(verb: str, command: SimpleCommand, named: list[Word]) -> list[tuple[Word, Cause]]:
    arguments = command.arguments
    if options.has(arguments, "-b -B -c -C --orphan"):  # a new branch, which starts here unless a commit is named
        return [(_ALL, "merge")] if named and named[0].text != "HEAD" else []
    if "--" in arguments:
        files = list(command.words[arguments.index("--") + 2 :])
    else:
        takes_files = verb == "checkout" and "--detach" not in arguments
        files = [word for word in named if takes_files and _looks_like_path(word)]
    sources = [word.text for word in named[: len(named) - len(files)]]
    if not files:
        if options.has(arguments, "-f --force --discard-changes"):
            return [(_ALL, "uncommitted"), (_ALL, "merge")]
        # A word is a branch, or else a folder or a file without a suffix.
        return [(_ALL, "merge"), *((word, "command") for word in named if not posixpath.splitext(word.text)[1])]
    if options.has(arguments, "-p --patch --ours --theirs") or sources not in ([], ["HEAD"]):
        return [(word, "command") for word in files]
    return [(word, "uncommitted" if sources else "unstaged") for word in files]


def _looks_like_path(word: Word) -> bool:
    """A version such as v1.2, v2.0.0-rc1 or 3.x is no file name."""
    name = word.text.rpartition("/")[2]
    return word.text.endswith("/") or ("." in name and not _VERSION.search(name))


def _restored_from(arguments: tuple[str, ...]) -> list[Cause]:
    if options.has(arguments, "-S --staged"):
        return ["uncommitted"] if options.has(arguments, "-W --worktree") else []
    if options.has(arguments, "-s --source -p --patch --ours --theirs"):
        return ["command"]
    return ["unstaged"]


def copies(verb: str, command: SimpleCommand) -> Iterator[FileEvent]:
    if verb not in ("add", "commit") or command.folder is None:
        return
    named = [word for word in options.operands(command.words[1:], valued=_VALUED + " -am -qm -qam") if word.text]
    takes_all = verb == "add" and not named
    if takes_all or (verb == "commit" and options.has(command.arguments, "-a --all")):
        yield Staged("*")
    for word in named:
        yield from map(Staged, guesses.patterns(command, word))
    if verb == "commit":
        yield Committed(command.folder or ".")
