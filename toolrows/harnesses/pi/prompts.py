"""Pi writes a skill's text, and each file named with `@`, into the user's message."""

import re

from toolrows.model.calls import Call, Image
from toolrows.reading.transcript import Transcript

_SKILL = re.compile(r'<skill name="([^"\n]+)" location="[^"\n]*">\n(.*?)\n</skill>(?:\n\n|\s*\Z)', re.DOTALL)
_FILE = re.compile(r'<file name="([^"\n]+)">(.*?)</file>(?:\n|\Z)', re.DOTALL)


def add(transcript: Transcript, text: str, *, images: tuple[Image, ...], at: float | None, into: Call | None) -> None:
    """The prompt is what the user typed, and the rest is folded after it."""
    folded: list[tuple[str, str]] = []
    typed: list[str] = []  # what stands for the prompt if there are no other words
    position = 0
    while attached := _FILE.match(text, position):
        folded.append((f"File: {attached[1]}", attached[2].strip("\n")))
        typed.append(f"@{attached[1]}")
        position = attached.end()
    if skill := _SKILL.match(text, position):
        folded.append((f"Skill: {skill[1]}", skill[2]))
        typed.append(f"/skill:{skill[1]}")
        position = skill.end()
    words = text[position:]
    if into:  # the example extension that runs sub-agents labels their task
        words = words.removeprefix("Task: ")
    transcript.add_prompt(words if words.strip() else " ".join(typed), at=at, images=images, into=into)
    for label, detail in folded:
        transcript.add_message("notice", label, at=at, into=into, detail=detail)
