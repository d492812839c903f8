"""What git printed about files: its diffs, its lists of changed files, and its conflicts."""

import re
from collections.abc import Iterator

from toolrows.model.changes import Hunk
from toolrows.model.file_events import FileEvent, ModeSet, Reported, Touched
from toolrows.shell import options
from toolrows.shell.commands import SimpleCommand
from toolrows.shell.programs import git
from toolrows.shell.progress import LineRun
from toolrows.text import escapes, paths
from toolrows.text.patterns import lazy

_SECTION = "\ndiff --git "
_NAMES = lazy(r"a/(.{1,4096}) b/\1")
_HASHES = lazy(r"index ([0-9a-f]+)\.\.([0-9a-f]+)")
_HUNK = lazy(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")
_STAT = lazy(r"(?m)^ ?([^\s.{][^\n|={]{0,500}?|\.[^\s.][^\n|={]{0,500}?) +\| +(?:\d+(?: [-+]*)?|Bin\b.*)$")
_STATUS = lazy(r"(?m)^(?:(?: ?M|MM|M ) |\tmodified: +)(\S{1,500})$")
_CREATED = lazy(r"(?m)^ create mode 100(644|755) (.{1,4096})$")
_CONFLICT = lazy(r"(?m)^CONFLICT \([^)\n]{1,30}\): Merge conflict in (.{1,4096})$")
_PLAIN_OPTION = lazy(r"--|-p|-U[1-9]\d*|--(?:patch|stat|minimal|no-color|no-ext-diff|color(?:=\w+)?|unified=[1-9]\d*)")
_WITHOUT_PATCH = "--stat --numstat --shortstat --name-only --name-status --check --quiet"


def events(run: LineRun) -> Iterator[tuple[int, FileEvent]]:
    """Each with the index of the command that printed it."""
    commands = [git.subcommand(command) for command in run.parsed.commands if command.program == "git"]
    verbs = {verb for verb, _ in commands}
    printers = [command for verb, command in commands if _prints_patches(verb, command)]
    for verb, command in commands:
        if command.folder is None or command.elsewhere:
            continue
        folder = command.folder or "."
        found: list[FileEvent] = []
        if verb == "diff" and printers == [command] and not run.shares_output and "stash" not in verbs:
            found += _diffs(run, command)
        if verb in ("diff", "status") and verbs.isdisjoint({"log", "show", *git.MERGING}):
            names = (_STAT if verb == "diff" else _STATUS).findall(run.output)
            found += [Reported(folder, name) for name in names]
        elif verb == "commit" and verbs.isdisjoint({"log", "show", *git.MERGING}):
            for mode, name in _CREATED.findall(run.output):
                found.append(Reported(folder, name, is_new=True))
                if mode == "755":
                    found.append(ModeSet(paths.join(folder, name), executable=True))
        elif verb in git.MERGING or verb in ("stash", "revert"):
            why = f"had a conflict in git {verb}"
            names = _CONFLICT.findall(run.output)
            found += [Touched(paths.join(folder, name), why, sure=False, cause="merge") for name in names]
        yield from ((command.index, event) for event in found)


def _prints_patches(verb: str, command: SimpleCommand) -> bool:
    if options.has(command.arguments, "-p --patch"):
        return True
    return verb in ("diff", "show") and not options.has(command.arguments, _WITHOUT_PATCH)


def _diffs(run: LineRun, command: SimpleCommand) -> list[Reported]:
    """Only a diff whose new side is the working tree says what is on the disk."""
    text = escapes.strip("\n".join(["", *run.printed]))
    if command.captured or command.repeated or command.redirects or _SECTION not in text:
        return []
    sections = text.split(_SECTION)[1:]
    if sections[0].partition("\n")[0].endswith("\r"):  # it came through a terminal
        sections = text.replace("\r\n", "\n").split(_SECTION)[1:]
    filters = _filters(run, command)
    # Each file's diff but the last is closed by the next one's heading.
    is_last_whole = not filters and run.surely_ended
    reports = []
    for number, section in enumerate(sections, 1):
        is_last = number == len(sections)
        if report := _file(command.folder or ".", section, is_last=is_last, is_whole=is_last_whole or not is_last):
            reports.append(report)
    only_cuts = all(program in ("head", "tail", "cat") for program in filters)
    return reports if only_cuts and _compares_working_tree(command, reports) else []


def _filters(run: LineRun, command: SimpleCommand) -> list[str]:
    programs = []
    while command.piped_to is not None:
        command = run.parsed.commands[command.piped_to]
        is_range = command.program == "sed" and re.fullmatch(r"-n \d+,\d+p", " ".join(command.arguments))
        programs.append("head" if is_range else command.program)
    return programs


def _compares_working_tree(command: SimpleCommand, reports: list[Reported]) -> bool:
    arguments = command.arguments
    if "--" in arguments:
        arguments = arguments[: arguments.index("--")]
    if not all(_PLAIN_OPTION.fullmatch(argument) for argument in arguments if argument.startswith("-")):
        return False
    names = "\n".join(f"/{report.name}/" for report in reports)
    operands = [argument.removeprefix("./").rstrip("/") for argument in arguments if not argument.startswith("-")]
    commits = [operand for operand in operands if operand != "." and f"/{operand}/" not in names]
    return len(commits) <= 1 and not any(sign in commit for commit in commits for sign in ("..", "^!", "^-", ":", "$"))


def _file(folder: str, section: str, *, is_last: bool, is_whole: bool) -> Reported | None:
    heading, _, body = section.partition("\n@@ ")
    names = _NAMES.fullmatch(heading.partition("\n")[0])
    if names is None or "\ndeleted file" in heading:
        return None
    hashes = _HASHES.search(heading)
    hunks, is_intact = _hunks(f"@@ {body}".removesuffix("\n").split("\n"), is_last=is_last)
    return Reported(
        folder,
        names[1],
        hunks=tuple(hunks),
        is_complete=is_whole and is_intact and "truncated" not in body,
        old_hash=hashes[1] if hashes else "",
        new_hash=hashes[2] if hashes else "",
        is_new="\nnew file" in heading,
    )


def _hunks(lines: list[str], *, is_last: bool) -> tuple[list[Hunk], bool]:
    """The hunks, and whether they are all of the lines, with as many in each as its header says."""
    starts = [index for index, line in enumerate(lines) if line.startswith("@@ ")]
    hunks: list[Hunk] = []
    is_intact = True
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        header = _HUNK.match(lines[start])
        body = [line or " " for line in lines[start + 1 : end]]
        if header is None or not body:
            return hunks, False
        signs = "".join(line[0] for line in body)
        old_missing = int(header[2] or 1) - signs.count(" ") - signs.count("-")
        new_missing = int(header[4] or 1) - signs.count(" ") - signs.count("+")
        is_trimmed = is_last and end == len(lines) and 0 < old_missing <= 3  # of its last blank lines
        is_intact &= set(signs) <= set(" +-\\") and old_missing == new_missing and (old_missing == 0 or is_trimmed)
        hunks.append(Hunk("\n".join(body), int(header[1]), int(header[3])))
    return hunks, is_intact
