"""The options of each command."""

import argparse
import sys
from typing import Any

# Defaults for the options that a command lacks, so that shared code can read any of them.
ABSENT = {"title": None, "workspace": None, "call": None, "git": None, "reviewer": None, "since": None} | dict.fromkeys(
    ("all", "failed", "expand", "full", "raw", "fold", "mark_failed"), False
)

_SOURCE = (
    "a file, - for stdin, a session id or its start, or a store of sessions (default: this project's newest session)"
)
_SOURCE_OR_MANY = (
    "a file, - for stdin, a session id or its start, or a folder or store for all of its sessions "
    "(default: this project's newest session)"
)
_KINDS = ("shell", "read", "edit", "search", "agent", "mcp", "other")
_FILES = {"bash": "_shtab_compgen_files", "zsh": "_files", "tcsh": "f"}


def _turns(text: str) -> range:
    if text == "last":
        from toolrows.rows.filters import LAST_TURN

        return LAST_TURN
    first, dash, last = text.removesuffix("last").partition("-")
    try:
        if dash and not last:
            return range(int(first), sys.maxsize)
        return range(int(first), int(last or first) + 1)
    except ValueError:
        raise argparse.ArgumentTypeError("expected a number, a span such as 2-5, or last") from None


def _calls(text: str) -> str:
    from toolrows.rows.filters import call_span

    span = text if "-" in text else f"{text}-{text}"
    if call_span(span) is None:
        raise argparse.ArgumentTypeError("expected a number, or a span such as 12-40")
    return span


def _moment(text: str) -> float:
    from toolrows.errors import Error
    from toolrows.finding.dates import moment

    try:
        return moment(text)
    except Error as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _path(parser: argparse._ActionsContainer, *names: str, **settings: Any) -> None:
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
        _path(group, "--file", action="append", default=[], metavar="PATH", help="only calls on this file or folder")
        group.add_argument(
            "--turn", action="append", default=[], type=_turns, metavar="N", help="only this turn, 2-5, or last"
        )


def _naming(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--title", metavar="TEXT", help="the session's title, for a stream that records none")
    _path(parser, "--workspace", metavar="FOLDER", help="the folder that it ran in, for a stream that records none")


def _marking(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--mark-failed", action="store_true", help="mark failed calls on their rows")


def _rows(parser: argparse.ArgumentParser) -> None:
    _reading(parser)
    _naming(parser)
    parser.add_argument("--expand", action="store_true", help="open every call, with a preview of long output")
    parser.add_argument("--full", action="store_true", help="open every call, with all of its output")
    parser.add_argument("--raw", action="store_true", help="open every call on its raw input and result")
    _marking(parser)


def _since(parser: argparse.ArgumentParser) -> None:
    about = "the sessions that were active since a date, or within a span such as 12h, 7d or 2w"
    parser.add_argument("--since", type=_moment, metavar="WHEN", help=about)


def _many(parser: argparse.ArgumentParser, about: str = "every project's sessions") -> None:
    parser.add_argument("--all", action="store_true", help=about)
    _since(parser)


def _finding(parser: argparse.ArgumentParser) -> None:
    _many(parser)
    parser.add_argument("--json", action="store_true", help="one JSON record per line")


class _Hide(argparse.Action):
    """The texts take the place of `True` in `redact`, and so reach wherever a session is read."""

    def __call__(self, parser: Any, options: argparse.Namespace, text: Any, option: str | None = None) -> None:
        if not text.strip():
            raise argparse.ArgumentError(self, "expected some text")
        earlier = options.redact if isinstance(options.redact, tuple) else ()
        options.redact = (*earlier, text)


def _masking(parser: argparse.ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--no-redact", dest="redact", action="store_false", help="mask nothing")
    about = "mask this text too, such as a name or a host; may be repeated"
    group.add_argument("--hide", dest="redact", action=_Hide, metavar="TEXT", help=about)


def _drawing(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--color", choices=("auto", "always", "never"), default="auto", help="default: auto")
    parser.add_argument("--theme", choices=("light", "dark"), help="the terminal's background (default: ask it)")
    parser.add_argument("--no-pager", dest="pager", action="store_false", help="do not use a pager")


def _git(parser: argparse.ArgumentParser) -> None:
    about = "take the changes from git: over RANGE, or else from the session's start to the working tree"
    parser.add_argument("--git", nargs="?", const="", metavar="RANGE", help=about)


def for_blame(parser: argparse.ArgumentParser) -> None:
    _path(parser, "file", metavar="FILE[:LINE[-LINE]]", help="a file in this repository; one line is explained in full")
    about = "a file, - or a session id; or a folder or store (default: this project's sessions)"
    _path(parser, "source", nargs="?", metavar="SOURCE", help=about)
    parser.add_argument("--session", metavar="ID", help="only this session")
    _since(parser)
    parser.add_argument("--json", action="store_true", help="one JSON record per line")
    _masking(parser)
    _drawing(parser)


def for_list(parser: argparse.ArgumentParser) -> None:
    _path(parser, "folder", nargs="?", metavar="FOLDER", help="look in this folder or store instead")
    _path(parser, "--file", action="append", default=[], metavar="PATH", help="only sessions that changed this file")
    _finding(parser)
    _masking(parser)
    _drawing(parser)


def for_show(parser: argparse.ArgumentParser) -> None:
    _rows(parser)
    parser.add_argument("--fold", action="store_true", help="a line for each run of calls, in place of the calls")
    parser.add_argument("--call", metavar="N", help="open one call whole, by its number or id; or only calls 12-40")
    parser.add_argument("--print", choices=("command", "output"), help="with --call, write only that text")
    parser.add_argument("-f", "--follow", action="store_true", help="go on showing calls as they happen")
    _masking(parser)
    _drawing(parser)


def for_calls(parser: argparse.ArgumentParser) -> None:
    _rows(parser)
    _many(parser, "every project's sessions, or every session of the store that is SOURCE")
    parser.add_argument("--json", action="store_true", help="one JSON record per line")
    _masking(parser)
    _drawing(parser)


def for_diff(parser: argparse.ArgumentParser) -> None:
    _reading(parser, filters=False)
    _naming(parser)
    _path(parser, "--file", action="append", default=[], metavar="PATH", help="only this file or folder; * works")
    about = "the change over this turn, 2-5, or last"
    parser.add_argument("--turn", action="append", default=[], type=_turns, metavar="N", help=about)
    parser.add_argument("--call", type=_calls, metavar="A-B", help="the change over this call, or over calls 12-40")
    _git(parser)
    forms = parser.add_mutually_exclusive_group()
    forms.add_argument("--stat", action="store_true", help="only each file's added and removed lines")
    forms.add_argument("--json", action="store_true", help="one JSON record per file")
    forms.add_argument("--patch", action="store_true", help="a patch for git apply, of the files that are exact")
    _masking(parser)
    _drawing(parser)


def for_summary(parser: argparse.ArgumentParser) -> None:
    _reading(parser, filters=False, source=_SOURCE_OR_MANY)
    _many(parser)
    _naming(parser)
    about = "md is a report for a pull request or a job summary (default: text)"
    parser.add_argument("--format", choices=("text", "md", "markdown", "json"), default="text", help=about)
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="short for --format json")
    about = "the verdict on this turn, 2-5, or last"
    parser.add_argument("--turn", action="append", default=[], type=_turns, metavar="N", help=about)
    parser.add_argument("--full", action="store_true", help="every check, file, failure and effect, not only 40 lines")
    about = "exit with 3 if the last turn is unfinished, a check is failing or a delivery failed"
    parser.add_argument("--check", action="store_true", help=about)
    _git(parser)
    _masking(parser)
    _drawing(parser)


def for_export(parser: argparse.ArgumentParser) -> None:
    _reading(parser, source=_SOURCE_OR_MANY)
    _many(parser)
    _naming(parser)
    _path(parser, "-o", "--output", required=True, metavar="FILE", help="a file, - for stdout, or a folder for a site")
    parser.add_argument("--format", choices=("html", "md", "markdown", "json"), help="default: by the file's ending")
    parser.add_argument("--editor", help="link paths to an editor, such as vscode or zed, or to a URL with {path}")
    parser.add_argument("--open", action="store_true", help="open the result in a browser")
    _git(parser)
    _marking(parser)
    _masking(parser)


def for_search(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="what to look for, in any case")
    about = "one session, as a file, - or an id; or a folder or store (default: this project's sessions)"
    _path(parser, "source", nargs="?", metavar="SOURCE", help=about)
    parser.add_argument("--session", metavar="ID", help="only this session")
    _finding(parser)
    _masking(parser)
    _drawing(parser)


def for_serve(parser: argparse.ArgumentParser) -> None:
    about = "a file, a session id or its start, or a folder or store to list (default: this project's sessions)"
    _path(parser, "source", nargs="?", metavar="SOURCE", help=about)
    parser.add_argument("--session", metavar="ID", help="the one session to take from a folder or store")
    _many(parser, "list every project's sessions")
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--open", action="store_true", help="open it in a browser")
    _git(parser)
    _marking(parser)
    _masking(parser)


def for_browse(parser: argparse.ArgumentParser) -> None:
    about = "a file, a session id or its start, or a folder or store to choose from (default: this project's sessions)"
    _path(parser, "source", nargs="?", metavar="SOURCE", help=about)
    parser.add_argument("--session", metavar="ID", help="the session to take from a store or server")
    _many(parser, "start with every project's sessions")
    _git(parser)
    _marking(parser)
    _masking(parser)
    _drawing(parser)


def for_hook(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--block", action="store_true", help="send the agent back, once, if a check is still failing")
    _masking(parser)


def for_gallery(parser: argparse.ArgumentParser) -> None:
    _path(parser, "-o", "--output", required=True, metavar="FOLDER", help="where to write it")


def for_completion(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish", "tcsh"))
