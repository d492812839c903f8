"""Lines up the two versions of a part with as few changed lines as git would."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from toolrows.diffs.compare import ChangedBlock, changed_blocks, fewest_blocks
from toolrows.files.replay import Part
from toolrows.model.history import FileLine


def align(part: Part) -> tuple[list[ChangedBlock], bool]:
    """The changed blocks, and whether they are surely the fewest lines."""
    old, new = part.start.lines, part.lines
    blocks: list[ChangedBlock] = []
    is_minimal = True
    for group in _between_unseen_lines(part):
        # The steps' own alignment says best who wrote what, so another has to be shorter to replace it.
        own = [inner for block in group for inner in _within(old, new, block)]
        if _may_be_shorter(old, new, own):
            old_start = own[0][0]
            old_end = own[-1][1]
            new_start = own[0][2]
            new_end = own[-1][3]
            fewest = fewest_blocks(old[old_start:old_end], new[new_start:new_end])
            if fewest is None:
                is_minimal = False
            elif _size(fewest) < _size(own):
                own = _shifted(fewest, old_start, new_start)
        blocks += own
    return [_with_context_below(part, block, above) for above, block in pairwise([(0, 0, 0, 0), *blocks])], is_minimal


def _between_unseen_lines(part: Part) -> Iterator[list[ChangedBlock]]:
    """No line is matched across one that was never seen, as a patch could not hold that one."""
    group: list[ChangedBlock] = []
    for block in part.blocks():
        if group and None in part.start.lines[group[-1][1] : block[0]]:
            yield group
            group = []
        group.append(block)
    if group:
        yield group


def _within(old: Sequence[FileLine], new: Sequence[FileLine], block: ChangedBlock) -> list[ChangedBlock]:
    old_start, old_end, new_start, new_end = block
    return _shifted(changed_blocks(old[old_start:old_end], new[new_start:new_end]), old_start, new_start)


def _shifted(blocks: list[ChangedBlock], old: int, new: int) -> list[ChangedBlock]:
    return [(a + old, b + old, c + new, d + new) for a, b, c, d in blocks]


def _size(blocks: list[ChangedBlock]) -> int:
    return sum(old_end - old_start for old_start, old_end, _, _ in blocks)


def _may_be_shorter(old: Sequence[FileLine], new: Sequence[FileLine], blocks: list[ChangedBlock]) -> bool:
    """Only if some line is both removed and added."""
    removed = {line for start, end, _, _ in blocks for line in old[start:end]}
    return any(line in removed for _, _, start, end in blocks for line in new[start:end])


def _with_context_below(part: Part, block: ChangedBlock, above: ChangedBlock) -> ChangedBlock:
    """git takes a hunk with no line below it to be at the end of the file, so a block slides up to leave it one."""
    old, new = part.start.lines, part.lines
    old_start, old_end, new_start, new_end = block
    has_room = old_start > above[1] and new_start > above[3]
    if old_end < len(old):
        lacks_context = old[old_end] is None
    else:
        lacks_context = not part.start.ends
    if lacks_context and has_room and old[old_end - 1] is not None and old[old_end - 1] == new[new_end - 1]:
        return old_start - 1, old_end - 1, new_start - 1, new_end - 1
    return block
