"""A summary for a pull request comment or a job summary, which always fits in one."""

from collections.abc import Sequence

from msgspec import Struct

from toolrows import limits
from toolrows.model.net import NetFile
from toolrows.rows import captions
from toolrows.text import escapes, words
from toolrows.verdict import wording
from toolrows.verdict.record import Summary
from toolrows.writers.markdown import changes
from toolrows.writers.markdown import summary as layout
from toolrows.writers.markdown.text import code, counts, fence, html_code

_KEPT_FOR_THE_END = 400  # the line that says what was left out
_LIST_SHARE = 0.4  # of the room, when there is output or a diff to show too
_SHORTEST_OUTPUT = 1_000
_FRAME = 100  # the fence and the line that marks a cut


class _Attachment(Struct):
    label: str  # HTML
    text: str


def report(summary: Summary, *, full: bool = False) -> str:
    """Sizes are counted in bytes, which are never fewer than the characters that GitHub counts."""
    session = summary.session
    sections = wording.sections(summary)
    outputs = _failing_outputs(summary)
    files = [file for file in summary.files if file.hunks]
    parts = [
        f"## {layout.verdict(summary)}",
        " · ".join(filter(None, (code(session.title), code(" · ".join(captions.facts(session, len(summary.rows))))))),
    ]
    if summary.error:
        parts.append(_fenced_within(escapes.strip(summary.error), 2 * _SHORTEST_OUTPUT)[0])
    if session.warnings:
        parts.append(
            "Not all of the transcript could be read: " + code(words.one_line("; ".join(session.warnings), 500))
        )
    room = limits.REPORT_BYTES - _KEPT_FOR_THE_END - _size(parts)
    # The lists may also have whatever the rest does not need.
    wanted = _size([*(output.text for output in outputs), *map(changes.diff, files)]) + 3 * _FRAME * len(
        outputs + files
    )
    lists, unlisted = _lists(sections, max(int(room * _LIST_SHARE), room - wanted), full=full)
    room -= _size(lists)
    shown_outputs, shortened = _outputs(outputs, room)
    room -= _size(shown_outputs)
    diffs = _diffs(files, room)
    left_out = (
        ("{} of the lists", "line", unlisted),
        ("{}", "failing output", len(outputs) - len(shown_outputs[1:])),
        ("the middle of {}", "output", shortened),
        ("{}", "diff", len(files) - len(diffs[1:])),
    )
    parts += [*lists, *shown_outputs, *diffs]
    if said := ", ".join(phrase.format(words.count(n, noun)) for phrase, noun, n in left_out if n):
        parts.append(f"*Left out to fit: {said}. `toolrows export` has everything.*")
    return "\n\n".join(parts) + "\n"


def _size(parts: Sequence[str]) -> int:
    return sum(len(part.encode()) + 2 for part in parts)


def _shares(sizes: Sequence[int], room: int) -> list[int]:
    """Equal shares, where what a small one does not need goes to the others."""
    shares = [0] * len(sizes)
    for done, index in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        shares[index] = min(sizes[index], room // (len(sizes) - done))
        room -= shares[index]
    return shares


def _lists(sections: list[wording.Section], room: int, *, full: bool) -> tuple[list[str], int]:
    """Also returns how many entries were left out."""
    headings = [layout.heading(section) for section in sections]
    entries = [list(map(layout.entry, section.entries if full else section.in_brief)) for section in sections]
    room -= _size(headings) + _FRAME * len(sections)
    parts = []
    unlisted = 0
    for heading, lines, share in zip(
        headings, entries, _shares([_size(lines) for lines in entries], room), strict=True
    ):
        kept = []
        for line in lines:
            share -= _size([line])
            if share < 0:
                break
            kept.append(line)
        if missing := len(lines) - len(kept):
            kept.append(f"- *and {missing:,} more*")
            unlisted += missing
        parts.append(heading)
        if kept:
            parts.append("\n".join(kept))
    return parts, unlisted


def _failing_outputs(summary: Summary) -> list[_Attachment]:
    found = {
        check.told_by.key: (check.told_by, check.text, check.output)
        for check in summary.checks
        if check.failing and check.result == "failed"
    }
    for latest, *_ in wording.open_failures(summary):
        text = escapes.strip(latest.row.result_text)
        if " ".join(text.split()) not in latest.cause:  # else its line in the list has all of it
            found[latest.row.key] = (latest.row, latest.row.title, text)
    return [
        _Attachment(f"{html_code(words.one_line(title, 120))} · call {row.number}", text.strip("\n"))
        for row, title, text in found.values()
        if text.strip()
    ]


def _outputs(outputs: list[_Attachment], room: int) -> tuple[list[str], int]:
    """Under a heading. Also returns how many were shortened."""
    outputs = outputs[: max(room, 0) // (2 * _SHORTEST_OUTPUT)]
    room -= _FRAME + _size([_folded(output.label, "") for output in outputs])
    shares = _shares([_size([escapes.visible(fence(output.text))]) for output in outputs], room)
    fitted = [_fenced_within(output.text, share) for output, share in zip(outputs, shares, strict=True)]
    parts = [_folded(output.label, text) for output, (text, _) in zip(outputs, fitted, strict=True)]
    if not parts:
        return [], 0
    return ["### Failing output", *parts], sum(is_cut for _, is_cut in fitted)


def _fenced_within(text: str, room: int) -> tuple[str, bool]:
    """A runner counts its failures at the end, so that gets the most room. Also returns whether it was cut."""
    fenced = escapes.visible(fence(text))
    keep = min(len(text), room)
    is_cut = len(fenced.encode()) > room
    while len(fenced.encode()) > room and keep:
        keep = keep * 9 // 10
        start, end = text[: keep // 4], text[len(text) - keep * 3 // 4 :]
        start, end = start.rpartition("\n")[0] or start, end.partition("\n")[2] or end
        gap = words.count(len(text) - len(start) - len(end), "character")
        fenced = escapes.visible(fence(f"{start}\n[… {gap} left out …]\n{end}"))
    return fenced, is_cut


def _diffs(files: list[NetFile], room: int) -> list[str]:
    """Under a heading. A file is whole or absent, and small ones are fitted first."""
    kept = {}
    room -= _FRAME
    for file in sorted(files, key=lambda file: sum(len(net.hunk.text) for net in file.hunks)):
        label = " ".join(filter(None, (html_code(file.path), counts(file.counts))))
        if not file.exact:
            label += " (not exact)"
        part = _folded(label, escapes.visible(changes.diff(file)))
        room -= _size([part])
        if room < 0:
            break
        kept[file.path] = part
    if not kept:
        return []
    return ["### Diffs", *(kept[path] for path in sorted(kept))]


def _folded(label: str, inside: str) -> str:
    return f"<details><summary>{label}</summary>\n\n{inside}\n\n</details>"
