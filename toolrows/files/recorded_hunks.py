"""Reads recorded hunks as changes of the file itself, though some harnesses re-indent them for display."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from toolrows.diffs.compare import with_ends
from toolrows.files.known_lines import Block
from toolrows.model.changes import Hunk
from toolrows.model.file_events import Patched

_TAB = "  "
_MARGINS = re.compile(r"\n([ \t]+)")
_SIGN_OF_TEXT = re.compile(r"^[-+ ](?=[^\r\n])", re.MULTILINE)
_SIGNS = ("+", "-")


class Reading(NamedTuple):
    blocks: list[Block]
    indentation_is_known: bool = True


def as_blocks(hunks: Sequence[Hunk]) -> list[Block]:
    blocks = []
    shift = 0
    for hunk in hunks:
        block = _block(hunk, shift)
        blocks.append(block)
        shift += len(block.new) - len(block.old)
    return blocks


def read(edit: Patched, known: Sequence[str | None]) -> Reading:
    blocks = as_blocks(edit.hunks)
    if edit.indentation == "kept":
        return Reading(blocks)
    pairs = _known_and_shown(blocks, known)
    if edit.indentation == "tabs_as_spaces":
        return _with_tabs(blocks, known, pairs, edit)
    return _with_margin(blocks, known, pairs, edit)


def true_hunks(edit: Patched, known: Sequence[str | None]) -> tuple[Hunk, ...] | None:
    """Hunks that were stored without their common indentation, with it. None if it cannot be told."""
    blocks = as_blocks(edit.hunks)
    margin = _shared_margin(blocks, _known_and_shown(blocks, known), edit)
    if margin is None:
        return None
    return tuple(replace(hunk, text=_SIGN_OF_TEXT.sub(r"\g<0>" + margin, hunk.text)) for hunk in edit.hunks)


def _known_and_shown(blocks: list[Block], known: Sequence[str | None]) -> list[tuple[str, str]]:
    """Each old line that is known, beside the way in which the hunk shows it."""
    return [
        (true, shown)
        for block in blocks
        for true, shown in zip(known[block.at : block.at + len(block.old)], block.old, strict=False)
        if true is not None
    ]


def _block(hunk: Hunk, shift: int) -> Block:
    lines = with_ends(hunk.text + "\n")
    lacks_newline = "\n\\" in hunk.text
    if lacks_newline:
        followed = zip(lines, [*lines[1:], " "], strict=True)
        lines = [line[:-1] if after[0] == "\\" else line for line, after in followed if line[0] != "\\"]
    old = [line[1:] or "\n" for line in lines if line[:1] != "+"]  # a blank line may have lost its sign
    new = [line[1:] or "\n" for line in lines if line[:1] != "-"]
    # With no old lines, formats disagree about what the old number means.
    at = max((hunk.old_start or 0) - 1 if old else (hunk.new_start or 0) - 1 - shift, 0)
    # As for git, a hunk that has context above and none below is at the end of the file.
    lacks_context_below = hunk.text.rpartition("\n")[2].startswith(_SIGNS) and (hunk.text[:1] == " " or at == 0)
    return Block(at, old, new, reaches_end=lacks_context_below or lacks_newline)


def _restored(
    blocks: list[Block], known: Sequence[str | None], show: Callable[[str], str], guess: Callable[[str], str]
) -> list[Block]:
    """`show` is what the harness did to a line, and `guess` undoes it for a line that is not known."""
    restored = []
    for block in blocks:
        old = [guess(line) for line in block.old]
        for index, true in enumerate(known[block.at : block.at + len(old)]):
            if true is not None and _bare(show(true)) == _bare(block.old[index]):
                old[index] = _bare(true) + block.old[index][len(_bare(block.old[index])) :]
        restored.append(block._replace(old=old, new=_new_side(block, old, guess)))
    return restored


def _new_side(block: Block, true_old: list[str], guess: Callable[[str], str]) -> list[str]:
    """A line that the hunk keeps must stay the same line."""
    from_old: dict[str, list[str]] = {}
    for shown, true in zip(reversed(block.old), reversed(true_old), strict=True):
        from_old.setdefault(shown, []).append(true)
    return [from_old[line].pop() if from_old.get(line) else guess(line) for line in block.new]


def _with_tabs(
    blocks: list[Block], known: Sequence[str | None], pairs: list[tuple[str, str]], edit: Patched
) -> Reading:
    """Each leading tab is shown as two spaces."""
    requested = [line for asked in edit.requested for text in (asked.old, asked.new) for line in text.split("\n")]
    samples = [*(true for true, _ in pairs), *requested]
    sampled = "\n".join(["", *samples])
    if "\n\t" not in sampled:
        shown = (line for block in blocks for line in block.old + block.new)
        is_known = "\n" + _TAB in sampled or not any(line.startswith(_TAB) for line in shown)
        return Reading(blocks, indentation_is_known=is_known)
    true_margins: set[str] = set(_MARGINS.findall(sampled))
    margins = {_without_tabs(margin): margin for margin in sorted(true_margins)}

    def guess(shown: str) -> str:
        margin = _margin(shown)
        return margins.get(margin, margin.replace(_TAB, "\t")) + shown[len(margin) :]

    # A margin of spaces in a file of tabs, as in a text block, can look the same as one of tabs.
    is_known = len(margins) == len(true_margins)
    return Reading(_restored(blocks, known, _without_tabs, guess), indentation_is_known=is_known)


def _with_margin(
    blocks: list[Block], known: Sequence[str | None], pairs: list[tuple[str, str]], edit: Patched
) -> Reading:
    """The indentation that all the lines share is left out."""
    margin = _shared_margin(blocks, pairs, edit)
    if not margin:
        return Reading(blocks, indentation_is_known=margin is not None)

    def guess(shown: str) -> str:
        return margin + shown if _bare(shown) else shown

    return Reading(_restored(blocks, known, lambda true: true[len(margin) :], guess))


def _shared_margin(blocks: list[Block], pairs: list[tuple[str, str]], edit: Patched) -> str | None:
    for true, shown in pairs:
        if shown.strip() and true.strip() == shown.strip():
            return _margin(true).removesuffix(_margin(shown))
    if blocks and blocks[0].at == 0 and not blocks[0].old:
        return ""
    # The first line of a replacement may start in the middle of a line, and its old text may match loosely.
    whole_lines = [line for asked in edit.requested for line in asked.new.split("\n")[0 if asked.whole_lines else 1 :]]
    shown_lines = [line for block in blocks for line in block.new if line.strip()]
    margins: dict[str, set[str]] = {}
    for line in shown_lines:
        margins.setdefault(line.strip(), set()).add(_margin(line))
    for line in whole_lines:
        if len(as_shown := margins.get(line.strip(), set())) == 1:
            return _margin(line).removesuffix(min(as_shown))
    starts_file = bool(blocks) and blocks[0].at == 0 and blocks[0].old[0][:1].strip() != ""
    return "" if starts_file else None  # a file's first line is not indented


def _bare(line: str) -> str:
    return line.rstrip("\r\n")


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _without_tabs(line: str) -> str:
    rest = line.lstrip("\t")
    return _TAB * (len(line) - len(rest)) + rest
