"""Commands, options and help."""

import argparse
import sys
from typing import Any

import toolrows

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
_SOURCE = (
    "a file, - for stdin, a session id or its start, or a store of sessions (default: this project's newest session)"
)
_SOURCE_OR_MANY = (
    "a file, - for stdin, a session id or its start, or a folder or store for all of its sessions "
    "(default: this project's newest session)"
)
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
_KINDS = ("shell", "read", "edit", "search", "agent", "mcp", "other")
_FILES = {"bash": "_shtab_compgen_files", "zsh": "_files", "tcsh": "f"}


def _turns(text: str) -> range:
    if text == "last":
        from toolrows.rows.filters import LAST_TURN

        return LAST_TURN
    first, dash, last = text.removesuffix("last").partition("-")
    try:
        return range(int(first), (int(last) if last else sys.maxsize - 1) + 1 if dash else int(first) + 1)
    except ValueError:
        raise argparse.ArgumentTypeError("expected a number, a span such as 2-5, or last") from None


def _path(parser: argparse.ArgumentParser, *names: str, **settings: Any) -> None:
    parser.add_argument(*names, **settings).complete = _FILES  # type: ignore[attr-defined]


def _reading(parser: argparse.ArgumentParser, filters: bool = True, source: str = _SOURCE) -> None:
    _path(parser, "source", nargs="?", metavar="SOURCE", help=source)
    parser.add_argument("--session", metavar="ID", help="the session to take from a store or server")
    if filters:
        group = parser.add_argument_group("filters (each may be repeated)")
        group.add_argument("--failed", action="store_true", help="only calls that failed")
        group.add_argument(
            "--tool", action="append", default=[], metavar="NAME", help="only this tool or server; * works"
        )
        group.add_argument("--kind", action="append", default=[], choices=_KINDS, help="only calls of this kind")
        group.add_argument(
            "--grep", action="append", default=[], metavar="TEXT", help="only calls that hold this text, in any case"
        )
        _path(group, "--file", action="append", default=[], metavar="PATH", help="only calls on this file or folder")  # type: ignore[arg-type]
        group.add_argument(
            "--turn", action="append", default=[], type=_turns, metavar="N", help="only this turn, 2-5, or last"
        )


def _naming(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--title", metavar="TEXT", help="the session's title, for a stream that records none")
    _path(parser, "--workspace", metavar="FOLDER", help="the folder that it ran in, for a stream that records none")


def _cards(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--expand", action="store_true", help="open every call, with a preview of long output")
    parser.add_argument("--full", action="store_true", help="open every call, with all of its output")
    parser.add_argument("--raw", action="store_true", help="open every call on its raw input and result")


def _finding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="every project's sessions")
    parser.add_argument("--json", action="store_true", help="one JSON record per line")


def _list(parser: argparse.ArgumentParser) -> None:
    _path(parser, "folder", nargs="?", metavar="FOLDER", help="look in this folder or store instead")
    _path(parser, "--file", action="append", default=[], metavar="PATH", help="only sessions that changed this file")
    _finding(parser)


def _show(parser: argparse.ArgumentParser) -> None:
    _reading(parser)
    _naming(parser)
    _cards(parser)
    parser.add_argument("--fold", action="store_true", help="a line for each run of calls, in place of the calls")
    parser.add_argument("--call", metavar="N", help="open one call whole, by its number or id")
    parser.add_argument("--print", choices=("command", "output"), help="with --call, write only that text")
    parser.add_argument("-f", "--follow", action="store_true", help="go on showing calls as they happen")


def _calls(parser: argparse.ArgumentParser) -> None:
    _reading(parser)
    _naming(parser)
    _cards(parser)
    parser.add_argument("--json", action="store_true", help="one JSON record per line")


def _diff(parser: argparse.ArgumentParser) -> None:
    _reading(parser, filters=False)
    _naming(parser)
    _path(parser, "--file", action="append", default=[], metavar="PATH", help="only this file or folder; * works")
    about = "the change over this turn, 2-5, or last"
    parser.add_argument("--turn", action="append", default=[], type=_turns, metavar="N", help=about)
    forms = parser.add_mutually_exclusive_group()
    forms.add_argument("--stat", action="store_true", help="only each file's added and removed lines")
    forms.add_argument("--json", action="store_true", help="one JSON record per file")
    forms.add_argument("--patch", action="store_true", help="a patch for git apply, of the files that are exact")


def _summary(parser: argparse.ArgumentParser) -> None:
    _reading(parser, filters=False, source=_SOURCE_OR_MANY)
    _naming(parser)
    about = "md is a report for a pull request or a job summary (default: text)"
    parser.add_argument("--format", choices=("text", "md", "markdown", "json"), default="text", help=about)
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="short for --format json")
    parser.add_argument("--full", action="store_true", help="all of it, even if that is more than a screen")
    about = "exit with 3 if the last turn failed or was cut, or a check's last run failed"
    parser.add_argument("--check", action="store_true", help=about)


def _export(parser: argparse.ArgumentParser) -> None:
    _reading(parser, source=_SOURCE_OR_MANY)
    _naming(parser)
    _path(parser, "-o", "--output", required=True, metavar="FILE", help="a file, - for stdout, or a folder for a site")
    parser.add_argument("--format", choices=("html", "md", "markdown", "json"), help="default: by the file's ending")
    parser.add_argument("--editor", help="link paths to an editor, such as vscode or zed, or to a URL with {path}")
    parser.add_argument("--open", action="store_true", help="open the result in a browser")


def _search(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="what to look for, in any case")
    about = "one session, as a file, - or an id; or a folder or store (default: this project's sessions)"
    _path(parser, "source", nargs="?", metavar="SOURCE", help=about)
    parser.add_argument("--session", metavar="ID", help="only this session")
    _finding(parser)


def _serve(parser: argparse.ArgumentParser) -> None:
    about = "a file, a session id or its start, or a folder or store to list (default: this project's sessions)"
    _path(parser, "source", nargs="?", metavar="SOURCE", help=about)
    parser.add_argument("--session", metavar="ID", help="the one session to take from a folder or store")
    parser.add_argument("--all", action="store_true", help="list every project's sessions")
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--open", action="store_true", help="open it in a browser")


def _browse(parser: argparse.ArgumentParser) -> None:
    about = "a file, a session id or its start, or a folder or store to choose from (default: this project's sessions)"
    _path(parser, "source", nargs="?", metavar="SOURCE", help=about)
    parser.add_argument("--session", metavar="ID", help="the session to take from a store or server")
    parser.add_argument("--all", action="store_true", help="start with every project's sessions")


# name: (the function that runs it, its options, whether it draws in the terminal, what it does, an example)
_COMMANDS: dict[str, tuple[str, Any, bool, str, str]] = {
    "show": (
        "show.show",
        _show,
        True,
        "the conversation, one line per call (the default)",
        "show --expand --file greet.py",
    ),
    "browse": (
        "browse.browse",
        _browse,
        True,
        "move through sessions, and open calls, with the keyboard",
        "browse 3f9a",
    ),
    "calls": ("show.calls", _calls, True, "only the calls", "calls --json --failed"),
    "summary": (
        "summary.summary",
        _summary,
        True,
        "did it work: checks, changes, failures, effects and cost",
        "summary run.jsonl --format md --check",
    ),
    "diff": ("diff.diff", _diff, True, "the net change, with the calls that wrote it", "diff --turn last"),
    "export": ("export.export", _export, False, "write HTML, Markdown or JSON", "export transcripts/ -o site"),
    "list": ("find.listing", _list, True, "this project's sessions, newest first", "list --all"),
    "search": ("find.search", _search, True, "find text in sessions", 'search "KeyError" --all'),
    "serve": ("serve.serve", _serve, False, "browse and watch sessions in a browser", "serve --open"),
    "gallery": (
        "export.gallery",
        lambda p: _path(p, "-o", "--output", required=True, metavar="FOLDER", help="where to write it"),
        False,
        "write the gallery of every kind of row",
        "gallery -o gallery",
    ),
    "completion": (
        "arguments.completion",
        lambda p: p.add_argument("shell", choices=("bash", "zsh", "fish", "tcsh")),
        False,
        "print a shell completion script",
        "completion zsh > ~/.zfunc/_toolrows",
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
    for name, (run, add_options, draws, purpose, example) in _COMMANDS.items():
        if only not in (None, name):
            continue
        command = commands.add_parser(
            name, help=purpose, description=purpose, epilog=f"example:\n  toolrows {example}", formatter_class=layout
        )
        command.set_defaults(run=run)
        add_options(command)
        if name not in ("gallery", "completion"):
            command.add_argument("--no-redact", dest="redact", action="store_false", help="do not mask secrets")
        if draws:
            command.add_argument("--color", choices=("auto", "always", "never"), default="auto", help="default: auto")
            command.add_argument(
                "--theme", choices=("light", "dark"), help="the terminal's background (default: ask it)"
            )
            command.add_argument("--no-pager", dest="pager", action="store_false", help="do not use a pager")
    return parser


def parse(words: list[str]) -> argparse.Namespace:
    if words[:1] in (["-h"], ["--help"], ["--version"]):
        return _parser().parse_args(words)
    # The command may be left out, and options may come before it.
    commands = (i for i, word in enumerate(words) if word in _COMMANDS and not (i and words[i - 1] in _TAKE_A_NAME))
    position = next(commands, None)
    name = "show" if position is None else words[position]
    return _parser(name).parse_args([name, *(word for index, word in enumerate(words) if index != position)])


def completion(options: argparse.Namespace) -> None:
    import shtab

    print(shtab.complete(_parser(), options.shell))
