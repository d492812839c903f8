"""How much of a long text shows before Expand."""

from toolrows import limits


def cut(text: str, lines: int = limits.PREVIEW_LINES, characters: int = limits.PREVIEW_CHARS) -> int:
    """Where the preview ends."""
    if len(text) <= characters and text.count("\n") < lines:
        return len(text)
    end = -1
    for _ in range(lines):
        end = text.find("\n", end + 1, characters + 1)
        if end < 0:
            break
    else:
        return end
    line_end = text.rfind("\n", 0, characters + 1)
    return line_end if line_end > characters // 2 else characters


def fits(text: str) -> bool:
    return cut(text) == len(text)


def extent(text: str, end: int) -> str:
    """What the preview shows and hides, in lines, or in characters where a line was cut."""
    if end == len(text):
        return ""
    if text[end] == "\n":
        return in_lines(text.count("\n", 0, end) + 1, text.count("\n") + 1)
    return f"{end:,} characters shown, {len(text) - end:,} hidden"


def in_lines(shown: int, total: int) -> str:
    return f"{shown:,} lines shown, {total - shown:,} hidden" if total > shown else ""
