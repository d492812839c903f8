"""The commands and their help, and which of them a command line asks for."""

import argparse
from collections.abc import Callable
from typing import NamedTuple

import toolrows
from toolrows.cli import options

_EXAMPLES = """\
examples:
  toolrows                          the newest session of this project
  toolrows summary                  did it work, what is still broken, and what did it cost
  toolrows summary --all --since 7d last week, in every project
  toolrows diff                     what changed in the end, as a pull request shows it
  toolrows diff --git main...HEAD   a branch's changes from git, each with the call that wrote it
  toolrows blame cart.py:42         which call wrote this line, and why
  toolrows 3f9a --failed            one session, by the start of its id, with its failures opened
  toolrows --call 12                one call, whole; add --print command to pipe it
  toolrows browse                   move through sessions with the keyboard
  toolrows export -o session.html   one file to read or to share
  toolrows search "flaky test"      find text in this project's sessions
"""
# The word after one of these may also be a command's name.
_TAKE_A_NAME = (
    "--tool",
    "--kind",
    "--grep",
    "--file",
    "--call",
    "--session",
    "--title",
    "--hide",
    "--since",
    "--workspace",
    "-o",
    "--output",
)


class _Command(NamedTuple):
    run: str  # a module of `cli/` and its function, named so that no other command's is imported
    add_options: Callable[[argparse.ArgumentParser], None]
    purpose: str
    example: str


_COMMANDS = {
    "show": _Command(
        "show.show",
        options.for_show,
        "the conversation, one line per call (the default)",
        example="show --expand --file greet.py",
    ),
    "browse": _Command(
        "browse.browse",
        options.for_browse,
        "move through sessions, and open calls, with the keyboard",
        example="browse 3f9a",
    ),
    "calls": _Command("calls.calls", options.for_calls, "only the calls", example="calls --json --failed"),
    "summary": _Command(
        "summary.summary",
        options.for_summary,
        "did it work: checks, changes, failures, effects and cost",
        example="summary run.jsonl --format md --check",
    ),
    "diff": _Command(
        "diff.diff", options.for_diff, "the net change, with the calls that wrote it", example="diff --turn last"
    ),
    "blame": _Command(
        "repository.blame",
        options.for_blame,
        "the call that wrote each line of a file, and why",
        example="blame cart.py:42",
    ),
    "export": _Command(
        "export.export", options.for_export, "write HTML, Markdown or JSON", example="export transcripts/ -o site"
    ),
    "list": _Command("find.listing", options.for_list, "this project's sessions, newest first", example="list --all"),
    "search": _Command("find.search", options.for_search, "find text in sessions", example='search "KeyError" --all'),
    "serve": _Command(
        "serve.serve", options.for_serve, "browse and watch sessions in a browser", example="serve --open"
    ),
    "hook": _Command(
        "hook.hook",
        options.for_hook,
        "a Stop hook: the verdict on the turn that has just ended",
        example="hook --block",
    ),
    "gallery": _Command(
        "export.gallery", options.for_gallery, "write the gallery of every kind of row", example="gallery -o gallery"
    ),
    "completion": _Command(
        "arguments.completion",
        options.for_completion,
        "print a shell completion script",
        example="completion zsh > ~/.zfunc/_toolrows",
    ),
}


def _describe(parser: argparse.ArgumentParser) -> None:
    from toolrows.harnesses.registry import HARNESSES

    runnable = [harness for harness in HARNESSES if harness.stream_command]
    parser.description = f"Read what a coding agent did: {', '.join(sorted(one.label for one in runnable))} and others."
    parser.epilog = _EXAMPLES + "".join(sorted(f"  {one.stream_command} | toolrows\n" for one in runnable))


def _parser(only: str | None = None) -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser("toolrows", formatter_class=layout)
    if only is None:
        _describe(parser)
    parser.add_argument("--version", action="version", version=f"toolrows {toolrows.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, command in _COMMANDS.items():
        if only not in (None, name):
            continue
        own = commands.add_parser(
            name,
            help=command.purpose,
            description=command.purpose,
            epilog=f"example:\n  toolrows {command.example}",
            formatter_class=layout,
        )
        own.set_defaults(run=command.run, **options.ABSENT)
        command.add_options(own)
    return parser


def parse(words: list[str]) -> argparse.Namespace:
    if words[:1] in (["-h"], ["--help"], ["--version"]):
        return _parser().parse_args(words)
    name, rest = split(words)
    return _parser(name).parse_args([name, *rest])


def split(words: list[str]) -> tuple[str, list[str]]:
    """The command, and the other words. It may be left out, and options may come before it."""
    for position, word in enumerate(words):
        if word in _COMMANDS and not (position and words[position - 1] in _TAKE_A_NAME):
            return word, words[:position] + words[position + 1 :]
    return "show", words


def completion(given: argparse.Namespace) -> None:
    import shtab

    print(shtab.complete(_parser(), given.shell))
