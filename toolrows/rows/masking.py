"""Masks a call or message before anything is made of it, so that no later step can cut a secret in two."""

from msgspec.structs import replace

from toolrows import secrets
from toolrows.model.actions import Action, Changes
from toolrows.model.calls import Call, Message
from toolrows.model.changes import FileDiff

_TEXTS = ("tool", "server", "name", "cwd", "output", "full_output")


def suspect(call: Call, action: Action) -> bool:
    texts = [call.tool, call.output or "", call.full_output or "", call.server or "", call.name or "", call.cwd or ""]
    if call.details and isinstance(action.content, Changes):  # a stored patch has lines that the arguments lack
        for file in action.content.files:
            texts += [file.path, *(hunk.text for hunk in file.hunks)]
    return secrets.suspect(texts, call.arguments)


def call(original: Call) -> tuple[Call, int]:
    arguments, count = secrets.mask_value(original.arguments)
    masked = replace(original, arguments=arguments)
    for name in _TEXTS:
        if text := getattr(original, name):
            text, found = secrets.mask(text)
            setattr(masked, name, text)
            count += found
    return masked, count


def changes(original: Changes) -> tuple[Changes, int]:
    """The diffs of the unmasked call, masked line for line. A change of secret thus still counts as a change."""
    files = [_file(file) for file in original.files]
    return Changes(tuple(file for file, _ in files), original.confirmed), sum(count for _, count in files)


def _file(file: FileDiff) -> tuple[FileDiff, int]:
    # Hunks are masked together, as a private key may begin in one and go on in the next.
    text, count = secrets.mask("\n".join(hunk.text for hunk in file.hunks))
    lines = iter(text.split("\n"))
    hunks = tuple(replace(h, text="\n".join(next(lines) for _ in range(h.text.count("\n") + 1))) for h in file.hunks)
    source = file.source and secrets.mask(file.source)[0]
    return replace(file, path=secrets.mask(file.path)[0], source=source, hunks=hunks), count


def message(original: Message) -> tuple[Message, int]:
    text, count = secrets.mask(original.text)
    detail, more = secrets.mask(original.detail) if original.detail else ("", 0)
    return replace(original, text=text, detail=detail), count + more
