"""Why a call failed, in one line."""

import re

from toolrows.data import results
from toolrows.facts.record import Facts
from toolrows.model.actions import Command
from toolrows.shell.programs import closing_lines
from toolrows.text import escapes, words
from toolrows.text.patterns import lazy

_CAUSE_CHARS = 200
_SKIMMED_CHARS = 6_000
_SHORT_OUTPUT_LINES = 3
_PLACE = r"[^\s:(]{1,300}(?::\d+(?::\d+)?|\(\d+,\d+\))"
# From the most to the least telling. Of the lines that fit, the first is the root, and later ones often follow from it.
_DIAGNOSES = (
    r"(?:FAILED|ERROR) \S+\.py\S* - .*(?<!\.\.\.)$",
    r"E {2,}\S",
    rf"(?:{_PLACE}:? (?:- )?)?(?:fatal )?error(?: [A-Z]+\d+|\[\w+\]):|{_PLACE}: (?:fatal )?error\b",
    r"--- FAIL: |\(fail\) |test \S+ \.\.\. FAILED|● .+ › |FAIL +\S+ > |not ok \d|(?:FAIL|ERROR): test|FAILED \S+::",
    r"panic: |thread .{1,200} panicked at |\[?(?:[\w.]+\.)?[A-Z]\w*(?:Error|Exception)(?: \[\w+\])?: \S",
    r"FAIL +\S+\.[jt]sx?|(?:Tests|Test Files):? +\d+ failed",
    r".{0,300}(?:command not found|: not found$|No such file or directory|no such file or directory|Permission denied)",
    r"! +\[(?:remote )?rejected\]|CONFLICT \(|ssh: |nothing (?:added )?to commit",
    r"(?i:fatal|error)(?:\[[\w-]+\])?: (?!script \"|Recipe |command failed)\S|[\w.-]+: (?:error|fatal)\b",
    rf"{_PLACE}: (?!warning|note)\S|\d+:\d+ +error\b|\S+ (?:lint/\S+|format|organizeImports|assist/\S+) .{{0,12}}━",
)
_TRACEBACK_END = lazy(r"^Traceback \(most recent call last\):\n(?:[ \t].*\n)++(.+)", re.MULTILINE)
_SEE_LOG = "A complete log of this run"  # npm's last line, whatever went wrong
_SIGNED = lazy(r"[a-z][\w.-]*: ")  # as a program starts its complaint
_PROBLEM = lazy(
    r"(?i)\b(?:errors?|fatal|fail(?:ed|ures?)?|denied|not found|no such|cannot|can't|could not|invalid|unknown"
    r"|unrecogni[sz]ed|unmatched|no matches found)\b"
)
# Lines that only say that something failed, and lines that quote source code.
_SAYS_NOTHING = lazy(
    r"npm (?:error|ERR!|warn) (?!Missing script)|make(?:\[\d+\])?: \*\*\* \[|error: script \"|ELIFECYCLE|warning\b"
    r"|.*\b0 (?:errors?|fail)|\d+[:\t-]|\S+:\d+:\S|.*[{};(]$|[+*/#-]"
)


def cause(facts: Facts) -> str:
    content = facts.action.content
    if isinstance(content, Command) and (content.timed_out or facts.exit_code):
        status = "timed out" if content.timed_out else f"exit {facts.exit_code}"
        if content.timed_out or (facts.action.defines and not facts.call.full_output):
            return status
        return ": ".join(filter(None, (status, telling_line(facts.text))))
    data, text = results.opened(facts.text)
    message = (results.record_failure(data) or text).strip()
    if isinstance(content, Command) and message:
        return telling_line(message) or "failed"
    return words.one_line(message, _CAUSE_CHARS) or "no message"


def telling_line(output: str) -> str:
    """The line that gives the reason. Without one, only a short output is likely to end on it."""
    lines = _skimmed(output)
    found = _diagnosis(lines)
    if not found:
        problems = [line for line in reversed(lines) if _PROBLEM.search(line) and not _SAYS_NOTHING.match(line)]
        found = min(problems, key=_only_gives_up, default="")
    if not found and 0 < len(lines) <= _SHORT_OUTPUT_LINES:
        worded = [line for line in reversed(lines) if any(map(str.isalpha, line)) and _SEE_LOG not in line]
        signed = [line for line in worded if _SIGNED.match(line)]
        if worded:
            found = (signed or worded)[0]
    return words.one_line(found, _CAUSE_CHARS)


def _only_gives_up(line: str) -> bool:
    """A task runner's last word, such as "ERROR task failed", is a cause only for want of another."""
    return bool(closing_lines.giving_up(line))


def _skimmed(output: str) -> list[str]:
    if len(output) > 2 * _SKIMMED_CHARS:
        output = output[:_SKIMMED_CHARS] + "\n" + output[-_SKIMMED_CHARS:].partition("\n")[2]
    text = escapes.overstruck(escapes.line_ends(escapes.strip(output)))
    text = closing_lines.without_labels(text)
    # In a traceback the reason comes last, after lines of source that can look like one.
    text = _TRACEBACK_END.sub(r"\1", text)
    return [line.strip()[: 2 * _CAUSE_CHARS] for line in text.split("\n") if line.strip()]


def _diagnosis(lines: list[str]) -> str:
    for pattern in _DIAGNOSES:
        if found := next(filter(re.compile(pattern).match, lines), None):
            return found.removeprefix("E ").rstrip("━ ")
    return ""
