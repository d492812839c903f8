"""What a diff that git printed proves about a file.

The diff leads from a version that git keeps to the file on disk. Nothing says which version that is, so it has to be
recognised: by its hash, or by its lines.
"""

from collections.abc import Iterator, Sequence
from hashlib import sha1
from typing import cast

from toolrows import limits
from toolrows.diffs.compare import with_ends
from toolrows.files import recorded_hunks
from toolrows.files.known_lines import Block, Contradiction, KnownLines
from toolrows.files.replay import Replay
from toolrows.files.state import FileState
from toolrows.model.file_events import Reported
from toolrows.model.history import FileLine

_SHORTEST_HASH = 7


def confirmed(state: FileState, report: Reported, steps_before_doubt: int, *, was_whole: bool) -> FileState | None:
    """The state, with the lines that the diff adds to it, if the file on disk is just what the state says.

    Its hash proves that, if all of it was known before the doubt. Lines seen only later may be the doubt's own work.
    Otherwise the diff has to be exactly the steps since some version. That version must be older than a change which
    came before the doubt: git's copy is then older than the doubt, and the diff would show what it did.
    """
    if was_whole and _has_hash(state.known.whole_text(), report.new_hash):
        return state
    if not report.is_complete or not state.known.placed or len(state.steps) > limits.COMPARED_STEPS:
        return None
    blocks = _backwards(report)
    if not state.budget.take(blocks[-1].at - len(state.known.lines)):
        return None
    state = state.copy()
    try:
        for block in blocks:
            state.known.see(block.at, block.old, reaches_end=False)
    except Contradiction:
        return None
    old = _patched(state.known.lines, blocks)
    matches = [count for count, lines in enumerate(_versions(state)) if lines == old]
    if matches and matches[-1] < steps_before_doubt:
        return state
    return None


def new_text(state: FileState, report: Reported) -> str | None:
    """The whole file, if the diff makes it of a version that is known. Its hash is the proof."""
    if len(state.steps) > limits.COMPARED_STEPS:
        return None
    blocks = recorded_hunks.as_blocks(report.hunks)
    known = (_joined(lines) for lines in _versions(state))
    old = "" if report.is_new else next((text for text in known if _has_hash(text, report.old_hash)), None)
    if old is None:
        return None
    new = _joined(_patched(with_ends(old), blocks))
    return new if _has_hash(new, report.new_hash) else None


def contradicts(state: FileState, report: Reported) -> bool:
    """White space does not count, as a harness may trim what git printed."""
    if not report.is_complete or not state.known.placed:
        return False
    for block in _backwards(report):
        for ours, theirs in zip(state.known.lines[block.at : block.at + len(block.old)], block.old, strict=False):
            if ours is not None and ours.split() != theirs.split():
                return True
    return False


def take_as_new(state: FileState) -> None:
    """A file that was written with no word on whether it was there is new, if git had none."""
    if state.existed is None and state.steps and state.steps[0].writes:
        state.existed = False
        state.first = KnownLines("")


def _backwards(report: Reported) -> list[Block]:
    """The hunks, from the file on disk to git's version."""
    reversed_blocks = []
    shift = 0
    for block in recorded_hunks.as_blocks(report.hunks):
        reversed_blocks.append(Block(block.at + shift, block.new, block.old, reaches_end=False))
        shift += len(block.new) - len(block.old)
    return reversed_blocks


def _patched(lines: Sequence[FileLine], blocks: list[Block]) -> list[FileLine]:
    patched = list(lines)
    for block in reversed(blocks):
        patched[block.at : block.at + len(block.old)] = block.new
    return patched


def _versions(state: FileState) -> Iterator[list[FileLine]]:
    """The file's lines at the start, and after each step."""
    history = state.history("")
    replay = Replay(history)
    yield replay.part.lines
    for step in history.steps:
        replay.apply(step)
        yield replay.part.lines


def _joined(lines: Sequence[FileLine]) -> str | None:
    """None unless all of them are known. Nothing is masked yet."""
    return "".join(cast("Sequence[str]", lines)) if all(lines) else None


def _has_hash(text: str | None, start: str) -> bool:
    if text is None or len(start) < _SHORTEST_HASH:
        return False
    content = text.encode(errors="replace")
    return sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest().startswith(start)
