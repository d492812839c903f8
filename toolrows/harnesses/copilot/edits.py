"""Copilot CLI's tools that change files, and the one that shows them."""

from collections.abc import Iterator

from msgspec.structs import replace

from toolrows.data.values import integer, string
from toolrows.diffs import compare, patches
from toolrows.harnesses.copilot import diffs
from toolrows.harnesses.copilot.evidence import CopilotEvidence
from toolrows.model.actions import Action, FileText
from toolrows.model.calls import Call
from toolrows.model.file_events import FileEvent, Seen
from toolrows.text.patterns import lazy
from toolrows.tools.edits import asked_for, changing, flagged_ok, patching, writing
from toolrows.tools.table import argument

CUT_REMARK = lazy(r"\[Output truncated\. ")
_FIRST_DIFF_LINE = lazy(r"\n@@ .*\n (.*)")


def edit(call: Call) -> Action | None:
    path = argument(call, "path")
    if not path or "old_str" not in call.arguments:
        return None
    asked = asked_for([{"new_str": ""} | call.arguments], old="old_str", new="new_str")
    if stored := diffs.files_in(CopilotEvidence.of(call).diff):
        file = compare.with_basis(replace(stored[0], path=path), replacements=asked)
        return changing("Edit", path, [file], confirmed=flagged_ok(call))
    return changing("Edit", path, [compare.replacements(path, asked)], confirmed=flagged_ok(call))


def create(call: Call) -> Action | None:
    """It never overwrites. Its diff is not used, as releases differ in how that ends."""
    path = argument(call, "path")
    if not path:
        return None
    return writing(call, path, key="file_text", created=True, confirmed=flagged_ok(call))


def apply_patch(call: Call) -> Action | None:
    text = string(call.arguments) or argument(call, "input", "patch")
    if not text:
        return None
    files = diffs.files_in(CopilotEvidence.of(call).diff) or patches.envelope(text)
    return patching(files, confirmed=flagged_ok(call))


def view(call: Call) -> Action | None:
    path = argument(call, "path")
    if not path:
        return None
    diff = CopilotEvidence.of(call).diff
    if "\ncreate file mode " in diff.partition("\n@@ ")[0]:  # how a folder's listing is drawn
        return Action("List", path, style="path", kind="listing", icon="folder")
    action = Action("Read", path, style="path", kind="read", icon="file")
    output = call.output or ""
    if output.startswith("File too large to read at once"):
        return action
    first_line = _first_line(call)
    action.content = FileText(first_line, numbered=False)
    # Only some releases number the lines, and a file may itself be a numbered list. The diff has it as it is.
    true_start = _FIRST_DIFF_LINE.search(diff)
    if not true_start or true_start[1] != output.partition("\n")[0]:
        action.text = _without_numbers(output, first_line)
    return action


def _first_line(call: Call) -> int:
    span = call.arguments.get("view_range")
    if type(span) is list and span:
        return max(integer(span[0]) or 1, 1)
    return 1


def _split_remark(output: str) -> tuple[str, str]:
    """A listing, and the remark that says where it was cut, with the blank line between them."""
    listing, _, last_line = output.rpartition("\n")
    if CUT_REMARK.match(last_line):
        return listing.removesuffix("\n"), "\n\n" + last_line
    return output, ""


def _without_numbers(output: str, first_line: int) -> str | None:
    """None unless every line has its number."""
    listing, remark = _split_remark(output)
    bare = []
    for number, line in enumerate(listing.split("\n"), first_line):
        label, _, text = line.partition(" ")
        if label != f"{number}.":
            return None
        bare.append(text)
    return "\n".join(bare) + remark


def observed(call: Call, action: Action, text: str) -> Iterator[FileEvent]:
    """Without a diff, a view's result is not known to be a file's text."""
    if not isinstance(action.content, FileText) or not CopilotEvidence.of(call).diff:
        return
    listing, remark = _split_remark(text)
    if not remark and not call.arguments.get("view_range"):
        yield Seen(action.subject, listing, reaches_end=True)
    elif whole_lines := listing[: listing.rfind("\n") + 1]:  # the last line may or may not have a newline
        yield Seen(action.subject, whole_lines, action.content.first_line)
