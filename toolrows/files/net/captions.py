"""What every writer says about a net change."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from toolrows.model.net import NetChange, NetFile, NetHunk, Origin
from toolrows.text import paths, words

MASKED = "secrets in its lines are masked"
UNATTRIBUTED = "?"
NO_CALL = "No known call"
_LACKS_LINES = "*"
_UNCONFIRMED = "~"
_NAMED_REASONS = 3
_REASON_CHARS = 200
_NAMED_CALLS = 5
_REMARKS = {"added": "new file", "deleted": "deleted", "written": "written whole, removals unknown"}


def remark(change: NetFile) -> str:
    """What happened to the file, if it was more than an edit."""
    if change.source:
        return f"renamed from {change.source}"
    return _REMARKS.get(change.change, "")


def mark(change: NetFile) -> str:
    """It stands after a file that is not exact, and `doubts` explains it."""
    if change.exact:
        return ""
    return _UNCONFIRMED if change.unconfirmed else _LACKS_LINES


def total_mark(changes: Sequence[NetFile]) -> str:
    """The graver of the files' marks."""
    marks = set(map(mark, changes))
    return next((one for one in (_LACKS_LINES, _UNCONFIRMED) if one in marks), "")


def inexact(change: NetFile) -> str:
    """What to say above a diff that lacks lines. One that is only unconfirmed has just its mark."""
    if mark(change) != _LACKS_LINES:
        return ""
    return f"Not exact: {change.why}."


def doubts(changes: Sequence[NetFile]) -> list[str]:
    """A footnote for each mark that these files have."""
    notes = []
    if lacking := [change for change in changes if mark(change) == _LACKS_LINES]:
        notes.append(f"{_LACKS_LINES} Lines are missing from {words.count(len(lacking), 'file')}: {_reasons(lacking)}.")
    if unconfirmed := [change for change in changes if mark(change) == _UNCONFIRMED]:
        notes.append(
            f"{_UNCONFIRMED} Not confirmed for {words.count(len(unconfirmed), 'file')}: {_reasons(unconfirmed)}."
        )
    return notes


def _reasons(changes: list[NetFile]) -> str:
    reasons = [why for why, _ in Counter(change.why or "" for change in changes).most_common()]
    if len(reasons) > _NAMED_REASONS:
        reasons[_NAMED_REASONS - 1 :] = [words.count(len(reasons) - _NAMED_REASONS + 1, "other reason")]
    return "; ".join(reasons)


def footnotes(changes: Sequence[NetFile]) -> list[str]:
    """All that stands below a net change, or below some files of one."""
    notes = doubts(changes)
    if lines := sum(change.unattributed for change in changes):
        notes.append(f"{UNATTRIBUTED} No known call changed {words.count(lines, 'line')}.")
    if isinstance(changes, NetChange) and changes.ran_commands:
        notes.append(other_files(changes))
    if isinstance(changes, NetChange):
        notes += changes.notes
    return notes


def why_no_patch(change: NetFile, *, knows_workspace: bool = True) -> str | None:
    """None if `git apply` can be given this file's patch."""
    if change.exact and paths.is_outside(change.path):
        if knows_workspace:
            return "it is outside the workspace"
        return "the workspace is not recorded (see --workspace)"
    if change.exact and ".git" in change.path.split("/"):
        return "git applies nothing inside .git"
    if change.exact and change.patch is None:
        return "a home folder or an address in its lines is hidden"
    return change.why


def without_lines(change: NetFile) -> str:
    """What to say of an exact change that has no hunks."""
    if change.change not in ("added", "deleted"):  # it was moved, or its mode changed
        return "No line changes."
    return "Empty file."


def inexact_count(changes: NetChange) -> str:
    """The footnotes on doubt in a few words, for where there is no room for reasons."""
    marks = Counter(map(mark, changes))
    meanings = {_LACKS_LINES: "with lines missing", _UNCONFIRMED: "not confirmed"}
    return " · ".join(f"{one} {marks[one]:,} {meaning}" for one, meaning in meanings.items() if marks[one])


def total(changes: NetChange) -> str:
    if changes:
        return f"{words.count(len(changes), 'file')} changed"
    return "No files changed"


def other_files(changes: NetChange) -> str:
    if not changes.ran_commands:
        return ""
    if changes.unnamed:
        numbers = ", ".join(f"#{row.number}" for row in changes.unnamed[:_NAMED_CALLS])
        more = " and later calls" if len(changes.unnamed) > _NAMED_CALLS else ""
        return f"{numbers}{more} may have changed files that the transcript does not name."
    if changes:
        return "Commands may have changed other files."
    return "Commands may have changed some."


def later_version(hunk: NetHunk) -> str:
    return f"From here on, a later version of the file ({hunk.note})."


def by_reason(origins: list[Origin]) -> list[list[Origin]]:
    return [
        list(group)
        for _, group in groupby(origins, key=lambda origin: (origin.session, origin.row.turn, origin.reason))
    ]


def reason(origin: Origin) -> str:
    """The agent's own words, or else the user's. Of a long reply, the last paragraph is about what follows."""
    if origin.reason is None:
        return asked(origin)
    last_paragraph = origin.reason.rstrip().rpartition("\n\n")[2].replace("**", "").replace("`", "")
    return f"Turn {origin.row.turn} · “{words.one_line(last_paragraph, _REASON_CHARS)}”"


def asked(origin: Origin) -> str:
    turn = f"Turn {origin.row.turn}"
    if origin.prompt:
        return f"{turn}: {words.one_line(origin.prompt.text, _REASON_CHARS)}"
    return turn
