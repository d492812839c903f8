"""Masks a call or message before anything is made of it, so that no later step can cut a secret in two."""

from msgspec.structs import replace

from toolrows.data.values import compact
from toolrows.model.actions import Action, Command, Edits
from toolrows.model.calls import Call, Message
from toolrows.model.changes import FileDiff
from toolrows.redaction import Masker, printed

_TEXTS = ("tool", "server", "name", "cwd", "worktree", "output")


def call(original: Call, action: Action, masker: Masker) -> Call:
    """The same object if there is nothing to mask. `action` says what the unmasked call did."""
    if secrets := _bare_secrets(original, action):
        masker.expect(secrets)
    count = masker.count
    if original.state == "running":
        settled = _settled(original, masker)
    else:
        settled = original
    arguments = masker.value(settled.arguments)
    texts = {name: masker.text(text) for name in _TEXTS if (text := getattr(settled, name))}
    fuller = settled.full_output
    if fuller and (masker.count > count or fuller not in (settled.output or "")):  # it often only repeats the output
        texts["full_output"] = masker.text(fuller)
    if masker.count > count:
        return replace(settled, arguments=arguments, **texts)
    return settled


def _bare_secrets(call: Call, action: Action) -> list[str]:
    """Values with no name beside them, which only the command or the file's name gives away."""
    output = action.text or call.full_output or call.output
    if isinstance(action.content, Command):
        if not output:
            return []
        return printed.by_command(action.content.line, output)
    if isinstance(action.content, Edits):
        hunks = ((file.path, hunk.text) for file in action.content.files for hunk in file.hunks)
        return [secret for path, text in hunks for secret in printed.by_path(path, text)]
    if output and action.kind == "read":
        return printed.by_path(action.subject, output)
    return []


def _settled(call: Call, masker: Masker) -> Call:
    """Arguments that are still text, and the output so far, may stop in the middle of a secret."""
    if type(call.arguments) is str:
        arguments = masker.settled(call.arguments)
    else:
        arguments = call.arguments
    return replace(call, arguments=arguments, full_output=call.full_output and masker.settled(call.full_output))


def changes(original: Edits, masker: Masker) -> Edits:
    """The diffs of the unmasked call, masked line for line. A change of secret thus still counts as a change."""
    return replace(original, files=tuple([file(one, masker) for one in original.files]))


def replaced_values(edit: Call, masker: Masker) -> Call:
    """An edit's old or new text can be just the value, which only its line in the diff has shown to be secret."""
    if not masker.found:
        return edit
    arguments = compact(edit.arguments)
    bare = [value for value in set(masker.found) if compact(value) in arguments]
    if not bare:
        return edit
    count = masker.count
    masker.expect(bare)
    masked = replace(edit, arguments=masker.value(edit.arguments))
    masker.count = count  # the diff has counted them
    return masked


def file(diff: FileDiff, masker: Masker) -> FileDiff:
    count = masker.count
    # Hunks are masked together, as a private key may begin in one and go on in the next.
    text = masker.text("\n".join([hunk.text for hunk in diff.hunks]))
    path = masker.text(diff.path)
    source = diff.source and masker.text(diff.source)
    if masker.count == count:
        return diff
    lines = iter(text.split("\n"))
    hunks = tuple(replace(h, text="\n".join(next(lines) for _ in range(h.text.count("\n") + 1))) for h in diff.hunks)
    return replace(diff, path=path, source=source, hunks=hunks)


def message(original: Message, masker: Masker) -> Message:
    if original.growing:
        text = masker.settled(original.text)
    else:
        text = original.text
    return replace(original, text=masker.text(text), detail=original.detail and masker.text(original.detail))
