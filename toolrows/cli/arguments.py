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
  toolrows diff                     what changed in the end, as a pull request shows it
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
    "--workspace",
    "-o",
    "--output",
)


class _Command(NamedTuple):
    module: str  # of `cli/`, imported only for its own command
    function: str
    add_options: Callable[[argparse.ArgumentParser], None]
    purpose: str
    example: str
    reads: bool = True  # transcripts
    draws: bool = False  # in the terminal


_COMMANDS = {
    "show": _Command(
        module="show",
        function="show",
        add_options=options.for_show,
        purpose="the conversation, one line per call (the default)",
        example="show --expand --file greet.py",
        draws=True,
    ),
    "browse": _Command(
        module="browse",
        function="browse",
        add_options=options.for_browse,
        purpose="move through sessions, and open calls, with the keyboard",
        example="browse 3f9a",
        draws=True,
    ),
    "calls": _Command(
        module="show",
        function="calls",
        add_options=options.for_calls,
        purpose="only the calls",
        example="calls --json --failed",
        draws=True,
    ),
    "summary": _Command(
        module="summary",
        function="summary",
        add_options=options.for_summary,
        purpose="did it work: checks, changes, failures, effects and cost",
        example="summary run.jsonl --format md --check",
        draws=True,
    ),
    "diff": _Command(
        module="diff",
        function="diff",
        add_options=options.for_diff,
        purpose="the net change, with the calls that wrote it",
        example="diff --turn last",
        draws=True,
    ),
    "export": _Command(
        module="export",
        function="export",
        add_options=options.for_export,
        purpose="write HTML, Markdown or JSON",
        example="export transcripts/ -o site",
    ),
    "list": _Command(
        module="find",
        function="listing",
        add_options=options.for_list,
        purpose="this project's sessions, newest first",
        example="list --all",
        draws=True,
    ),
    "search": _Command(
        module="find",
        function="search",
        add_options=options.for_search,
        purpose="find text in sessions",
        example='search "KeyError" --all',
        draws=True,
    ),
    "serve": _Command(
        module="serve",
        function="serve",
        add_options=options.for_serve,
        purpose="browse and watch sessions in a browser",
        example="serve --open",
    ),
    "gallery": _Command(
        module="export",
        function="gallery",
        add_options=options.for_gallery,
        purpose="write the gallery of every kind of row",
        example="gallery -o gallery",
        reads=False,
    ),
    "completion": _Command(
        module="arguments",
        function="completion",
        add_options=options.for_completion,
        purpose="print a shell completion script",
        example="completion zsh > ~/.zfunc/_toolrows",
        reads=False,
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
        own.set_defaults(module=command.module, function=command.function, **options.ABSENT)
        command.add_options(own)
        if command.reads:
            options.for_masking(own)
        if command.draws:
            options.for_drawing(own)
    return parser


def parse(words: list[str]) -> argparse.Namespace:
    if words[:1] in (["-h"], ["--help"], ["--version"]):
        return _parser().parse_args(words)
    # The command may be left out, and options may come before it.
    commands = (i for i, word in enumerate(words) if word in _COMMANDS and not (i and words[i - 1] in _TAKE_A_NAME))
    position = next(commands, None)
    name = "show" if position is None else words[position]
    return _parser(name).parse_args([name, *(word for index, word in enumerate(words) if index != position)])


def completion(given: argparse.Namespace) -> None:
    import shtab

    print(shtab.complete(_parser(), given.shell))
