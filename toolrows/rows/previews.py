"""How much of a long text shows before Expand."""

import re

from toolrows import limits
from toolrows.model.calls import Message
from toolrows.text import words

_FENCE = re.compile(r"^ {0,3}(`{3,})([^`\n]*)$", re.MULTILINE)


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
    if line_end > characters // 2:
        return line_end
    return characters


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
    if total > shown:
        return f"{shown:,} lines shown, {total - shown:,} hidden"
    return ""


def prompt_parts(text: str) -> tuple[str, str]:
    """The start of a prompt, and the rest, which is folded. Only a rest as long as the start is worth folding."""
    if cut(text, 2 * limits.PROMPT_LINES, 2 * limits.PROMPT_CHARS) == len(text):
        return text, ""
    end = cut(text, limits.PROMPT_LINES, limits.PROMPT_CHARS)
    if text[end] != "\n":
        end = max(text.rfind(" ", end // 2, end), 0) or end
    start = text[:end]
    rest = text[end:].lstrip("\n").removeprefix(" ")
    if len(fences := _FENCE.findall(start)) % 2:  # each part has to be whole Markdown
        start = f"{start}\n{fences[-1][0]}"
        rest = f"{''.join(fences[-1])}\n{rest}"
    return start.rstrip(), rest


def more(rest: str) -> str:
    """How much of a prompt is folded."""
    lines = rest.count("\n") + 1
    if lines > 2:
        return words.count(lines, "more line")
    return words.count(len(rest), "more character")


def has_more(message: Message) -> bool:
    """Whether any of a message is folded."""
    if message.kind == "prompt" and prompt_parts(message.text)[1]:
        return True
    return message.kind == "reasoning" or bool(message.detail)
