"""Finds the lines of an output that say how a runner, or the task around it, ended."""

import re
from collections.abc import Iterable
from functools import cache

from toolrows.model.findings import CheckKind
from toolrows.shell.programs.families import FAMILIES, PLACE, SOME
from toolrows.text.patterns import lazy

# The lines of the `common` families that are distinct enough to count in a task.
_IN_TASKS = (
    rf"{PLACE} (?:fatal )?error\b|error\[E\d+\]: |error: (?:could not compile|test failed)|test result: FAILED"
    rf"|{SOME} issues?:|{SOME} fail$|vet: \S+\.go:"
)
# What a task runner, or the shell, adds after a failure.
_GAVE_UP = (
    r"npm (?:error|ERR!) |\[?ELIFECYCLE|(?:\[|Error: )?ERR_PNPM_|error Command failed with"
    r"|error: script \".{1,80}\" exited"
    r"|info Visit https://yarnpkg\.com/en/docs/cli/run|g?make(?:\[\d+\])?: (?:\*\*\* |Target .{1,80} not remade)"
    r"|error: [Rr]ecipe .{1,80} failed|(?:mise )?ERROR +task failed|task: Failed to run|rake aborted!"
    r"|Exited with code [1-9]|ERROR +run failed|Script .{1,300} returned with error code"
    r"|NX +Running targets? .{1,200} failed"
    r"|(?:\S+: line \d+: +\d+ )?(?:Segmentation fault|Killed(?:$| {2}))"
)
# What launchers and runners print whether or not all is well.
_CHATTER = (
    r"$|[>$] \S|# [\w.-]+/\S+$|go: downloading |\? +\t?\S+\s+\[no test files\]|PASS$|npm (?:warn|WARN|notice)\b"
    r"|Debugger attached|Waiting for the debugger|\(node:\d+\) |\(Use `node |yarn run v|(?:✨ +)?Done in \d"
    r"|Checking formatting|Check (?:file:|\S+$)|Found \d+ warnings?\."
    r"|(?:Installed|Uninstalled|Resolved) \d+ packages? in"
)
# A task runner puts the name of a task before each of its lines.
_LABEL = r"\[(?!INFO|ERROR|OK|warn|ELIFECYCLE|ERR_)[\w:.@/-]+\] |[\w@/.-]+[ :](?:test|lint|build|typecheck|check)\S*: "
# A file reader puts the line's number before that.
_LEAD = lazy(rf"\n(?: *\d+[→\t])?(?:{_LABEL})?[ \t\u2009]*")
_TROUBLE = lazy(
    r"(?i)(?<!\b0 )(?<!no )(?<![\w/.=-])(?:errors?|fail\w*|fatal|exception|traceback|panic|usage|not found"
    r"|no such|cannot|could not|does not|denied|aborted|report bugs)(?![\w/-]|\.\w|:? +0\b)"
)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(f"^(?:{pattern})", re.MULTILINE)


@cache
def _after_line_end(pattern: str) -> re.Pattern[str]:
    """A search skips ahead to a plain character, where it would try `^` at every one."""
    return re.compile(f"\\n(?=({pattern}))", re.MULTILINE)


def _lines(pattern: str, text: str) -> dict[int, str]:
    """The lines on which the matches end, by the place where each begins."""
    found: dict[int, str] = {}
    if not pattern:
        return found
    matched_to = 0
    for match in _after_line_end(pattern).finditer("\n" + text):
        if match.start() < matched_to:
            continue
        matched_to = match.start() + len(match[1])
        start = text.rfind("\n", 0, match.start() + len(match[1].rstrip())) + 1
        end = text.find("\n", start)
        found[start] = text[start:] if end < 0 else text[start:end]
    return found


def bare(output: str) -> str:
    """The output as the patterns expect it, with nothing before each line's own text."""
    return _LEAD.sub("\n", "\n" + output)[1:]


def without_labels(output: str) -> str:
    return re.sub(rf"(?m)^(?:{_LABEL})", "", output)


def suiting(kind: CheckKind) -> list[str]:
    """The families that a task of this kind is likely to run. One named `check` or `lint` is often all of them."""
    kinds = (kind, None, "test", "types") if kind == "lint" else (kind, None)
    return [name for name, family in FAMILIES.items() if family.kind in kinds]


def passes(families: Iterable[str], text: str) -> dict[int, str]:
    found: dict[int, str] = {}
    for name in families:
        if lines := _lines(FAMILIES[name].passed, text):
            empty = _lines(FAMILIES[name].empty, text)
            found |= {start: line for start, line in lines.items() if start not in empty}
    return found


def empties(families: Iterable[str], text: str) -> dict[int, str]:
    return _lines(_any_of(FAMILIES[name].empty for name in families), text)


def failures(families: Iterable[str], text: str) -> dict[int, str]:
    return _lines(_any_of(FAMILIES[name].failed for name in families), text)


def signs(families: Iterable[str], text: str) -> dict[int, str]:
    return _lines(_any_of(FAMILIES[name].signs for name in families), text)


def distinct(families: Iterable[str] = FAMILIES) -> list[str]:
    return [name for name in families if not FAMILIES[name].common]


def task_failures(text: str) -> dict[int, str]:
    """A task may have run anything, so the failure of any runner counts."""
    return failures(distinct(), text) | _lines(_IN_TASKS, text)


def giving_up(text: str) -> dict[int, str]:
    return _lines(_GAVE_UP, text)


def lacks_counts_above(text: str) -> bool:
    """Jest, Vitest, Playwright and `deno lint` count what failed above the line that looks like a pass."""
    return bool(re.match(r"Tests:? +\d.{0,80}(?:total|\(\d+\))$|\d+ passed \(|Checked \d+ files?$", text, re.MULTILINE))


def is_progress(line: str) -> bool:
    """The dots of `pytest -qq` are a pass only if nothing follows them."""
    return line.rstrip().endswith("[100%]")


def signs_off(text: str) -> bool:
    """Yarn 1 ends on this line, and only after a script that worked."""
    return bool(re.fullmatch(r"(?:✨ +)?Done in [\d.]+s\.", text.rstrip().rpartition("\n")[2]))


def go_packages(word: str, text: str) -> set[str]:
    """The packages that Go reports with this word, `ok` or `FAIL`."""
    return set(re.findall(rf"^{word} *\t(\S+)(?!.*no tests to run)\s", text, re.MULTILINE))


def is_chatter(line: str) -> bool:
    return bool(_compiled(_CHATTER).match(line))


def hints_at_trouble(text: str) -> bool:
    """Whether any program at all may be complaining. It is too loose to show a failure, but it spoils a pass."""
    return bool(_TROUBLE.search(text) or _compiled(rf"{PLACE} (?!warning|note)").search(text))


def _any_of(patterns: Iterable[str]) -> str:
    return "|".join(filter(None, patterns))
