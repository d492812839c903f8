"""Every harness. The first that recognises a record, or accepts a call from no known harness, has it."""

from importlib import import_module

from toolrows.harnesses.harness import Harness

_FOLDERS = (
    "acp",  # first, as it refuses a format that Claude Code's reader would misread
    "omnigent",
    "codex",
    "claude",
    "pi",
    "opencode",
    "copilot",
    "gemini",
    "atif",
    "openai_agents",
    "pydantic_ai",
    "langchain",
    "apis",  # last, as the others' records hold model messages too
)

HARNESSES: tuple[Harness, ...] = tuple(import_module(f"toolrows.harnesses.{folder}").HARNESS for folder in _FOLDERS)
BY_NAME = {harness.name: harness for harness in HARNESSES}


def label(name: str) -> str:
    if name in BY_NAME:
        return BY_NAME[name].label
    return name
