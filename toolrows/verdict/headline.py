"""The verdict in one line."""

from collections.abc import Sequence

from toolrows.model.blocks import Tone
from toolrows.model.findings import CheckKind, DeliveryKind
from toolrows.model.net import NetChange
from toolrows.model.session import Row, TurnState
from toolrows.text import words
from toolrows.verdict.record import Check, Summary

KINDS: dict[CheckKind, str] = {"test": "tests", "types": "types", "lint": "lint", "build": "build"}
DELIVERIES: dict[DeliveryKind, str] = {"commit": "commit", "push": "push", "pull_request": "pull request"}
_ENDINGS: dict[TurnState, str] = {
    "done": "Finished",
    "failed": "Ended on an error",
    "cut": "Killed or still running",
    "cancelled": "Interrupted",
    "live": "Still running",
}


def headline(summary: Summary) -> tuple[str, Tone]:
    """It is good only if there is no problem, and each kind of check passed on the last files."""
    if summary.session.left_out == "calls":
        return "Only some calls are here, so there is no verdict", "plain"
    if summary.session.filtered and not summary.session.turns:
        return "No turn is here, so there is no verdict", "plain"
    parts = [_ending(summary), *_failures(summary)]
    if not summary.failing:
        parts += _checked(summary)
    return " · ".join(parts), _tone(summary)


def problems(summary: Summary) -> list[str]:
    """The parts of the headline that close the gate."""
    if "unfinished" in summary.problems:
        return [_ending(summary), *_failures(summary)]
    return _failures(summary)


def _failures(summary: Summary) -> list[str]:
    parts = [f"{words.count(len(summary.failing), 'check')} failing"] if summary.failing else []
    return parts + [f"{DELIVERIES[failed.kind]} failed" for failed in summary.undelivered]


def net_lines(files: NetChange) -> str:
    if not files:
        return ""
    parts = [words.count(len(files), "file")]
    parts += [f"{sign}{lines:,}" for sign, lines in zip("+-", files.counts, strict=True) if lines]
    if files.inexact:
        parts.append("(not exact)")
    return " ".join(parts)


def standing(summary: Summary) -> list[Check]:
    """The check that speaks for each kind, in the order in which kinds are named."""
    return [summary.widest[kind] for kind in KINDS if kind in summary.widest]


def stopping_point(last: Row) -> str:
    """Whether the transcript ends at this call or after it."""
    return "after" if last.outcome in ("ok", "error") else "at"


def _ending(summary: Summary) -> str:
    last = summary.stopped_at
    if summary.state == "done" and last and last.outcome == "no_output":  # as does one response of a model's API
        return "Ended on a call with no result"
    if summary.state == "cut" and last and last.outcome == "declined":  # some harnesses stop there, and say nothing
        return "Stopped at a declined call"
    if summary.state in ("cut", "live") and last:
        return f"{_ENDINGS[summary.state]} {stopping_point(last)} call {last.number}"
    return _ENDINGS[summary.state]


def _checked(summary: Summary) -> list[str]:
    checks = standing(summary)
    if not checks:
        return ["no checks found"] if summary.files else []
    passed = [check for check in checks if check.result == "passed"]
    groups = (
        ("passed", [check for check in passed if not check.stale]),
        ("passed before the last change", [check for check in passed if check.stale]),
        ("unknown", [check for check in checks if check.result == "unknown"]),
    )
    return [f"{_kinds(group)} {result}" for result, group in groups if group]


def _kinds(checks: Sequence[Check]) -> str:
    *others, last = [KINDS[check.last.kind] for check in checks]
    if others:
        return f"{', '.join(others)} and {last}"
    return last


def _tone(summary: Summary) -> Tone:
    if summary.state == "live" and summary.problems == ["unfinished"]:
        return "busy"
    if summary.problems:
        return "bad"
    checks = standing(summary)
    if checks and all(check.result == "passed" and not check.stale for check in checks):
        return "good"
    return "plain"
