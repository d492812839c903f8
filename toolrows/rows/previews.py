"""How much of a long text shows before Expand."""

from toolrows import limits


def cut(text: str, lines: int = limits.PREVIEW_LINES) -> int:
    """Where the preview ends."""
    end = -1
    for _ in range(lines):
        end = text.find("\n", end + 1, limits.PREVIEW_CHARS + 1)
        if end < 0:
            break
    else:
        return end
    if len(text) <= limits.PREVIEW_CHARS:
        return len(text)
    line_end = text.rfind("\n", 0, limits.PREVIEW_CHARS + 1)
    return line_end if line_end > limits.PREVIEW_CHARS // 2 else limits.PREVIEW_CHARS


def fits(text: str) -> bool:
    return len(text) <= limits.PREVIEW_CHARS and text.count("\n") < limits.PREVIEW_LINES


def extent(text: str, end: int) -> str:
    """What the preview shows and hides, in lines, or in characters where a line was cut."""
    if text[end] == "\n":
        shown, hidden, unit = text.count("\n", 0, end) + 1, text.count("\n", end), "lines"
    else:
        shown, hidden, unit = end, len(text) - end, "characters"
    return f"{shown:,} {unit} shown, {hidden:,} hidden"
