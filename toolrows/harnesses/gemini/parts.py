"""The parts of a message, and the texts that Gemini CLI puts among them as if the user or the model had said them."""

import re
from typing import Any

from toolrows.data import content
from toolrows.data.values import obj, objects, string
from toolrows.model.calls import Call, Image, Json
from toolrows.reading import notices
from toolrows.reading.transcript import Transcript
from toolrows.text.patterns import lazy
from toolrows.tools.table import between

MCP_LABEL = lazy(r"(\S{1,200}) \((.{1,200}) MCP Server\)")  # the tool, then its server
SESSION_CONTEXT = "<session_context>"
STAND_IN_REPLIES = (
    "[The previous response was interrupted before it completed.]",
    "Got it. Thanks for the additional context!",
)
_WORKSPACE = lazy(r"Workspace Directories:\**\s+- (.+)")
_TYPED_COMMAND = lazy(
    r"I ran the following shell command:\n```sh\n(.*?)\n```\n\nThis produced the following result:\n```\n", re.DOTALL
)
_REFERENCED_FILES = "--- Content from referenced files ---"


def listed(value: Any) -> list[Json]:
    """Content is text, one part or a list of either."""
    items = value if type(value) is list else [value]
    return objects([{"text": item} if type(item) is str else item for item in items])


def text_of(value: Any) -> str:
    return "".join(string(part.get("text")) for part in listed(value) if not part.get("thought"))


def images_of(value: Any) -> tuple[Image, ...]:
    blobs = [obj(part["inlineData"]) for part in listed(value) if "inlineData" in part]
    return tuple(filter(None, (content.image(string(one.get("mimeType")), string(one.get("data"))) for one in blobs)))


def add_user_text(
    transcript: Transcript, text: str, *, images: tuple[Image, ...], at: float | None, into: Call | None
) -> bool:
    """Adds what a `user` message stands for. True if that is a prompt."""
    if text.startswith(SESSION_CONTEXT):
        if named := _WORKSPACE.search(text):
            transcript.workspace = transcript.workspace or named[1].strip()
    elif typed := _TYPED_COMMAND.match(text):
        printed = text[typed.end() :].removesuffix("\n```")
        call = Call("", "run_shell_command", {"command": typed[1]}, harness="gemini", by_user=True, at=at)
        call.output = printed
        call.is_error = False
        transcript.add(call, into=into)
    elif text.lstrip().startswith("<state_snapshot>"):
        transcript.add_compaction(between(text, "<state_snapshot>", "</state_snapshot>") or text, at=at, into=into)
    elif text.strip() or images:
        words, _, referenced = text.partition(_REFERENCED_FILES)
        transcript.add_prompt(words.rstrip(), at=at, images=images, into=into)
        if referenced:
            transcript.add_message("notice", notices.CONTEXT, at=at, into=into, detail=referenced.strip())
        return True
    return False
