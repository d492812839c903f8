"""Tools that the model APIs define themselves."""

from toolrows import limits
from toolrows.data.values import dig, string
from toolrows.diffs import compare, patches
from toolrows.model.actions import Action, Script
from toolrows.model.calls import Call
from toolrows.tools.edits import changing, flagged_ok, patching, reading, replacing, writing
from toolrows.tools.table import ToolTable, argument, command, filled, titled

_OPERATIONS = {"create_file": "add", "delete_file": "delete", "update_file": "update"}


def _apply_patch(call: Call) -> Action | None:
    verb, path = _OPERATIONS.get(argument(call, "type")), argument(call, "path")
    if not verb or not path:
        return None
    body = "\n" + string(call.arguments.get("diff")).removesuffix("\n")
    return patching(
        [patches.section(verb, path, body, compare.Comparer(limits.ARGUMENT_DIFF_CELLS))], confirmed=flagged_ok(call)
    )


def _shell(call: Call) -> Action | None:
    return command("\n".join(call.arguments["commands"])) if filled(call, "{commands}") else None


def _text_editor(call: Call) -> Action | None:
    verb, path = argument(call, "command"), argument(call, "path")
    if verb == "view":
        return reading("path")(call)
    if verb == "create" and path:
        return writing(call, path, confirmed=flagged_ok(call), key="file_text")
    if not path:
        return None
    return changing(
        "Edit", path, [replacing(path, [call.arguments], old="old_str", new="new_str")], confirmed=flagged_ok(call)
    )


def _run_code(call: Call) -> Action | None:
    source = argument(call, "code")
    language = string(dig(call.arguments, "language")).lower() or "python"
    return (
        Action("Run code:", source, style="command", kind="script", icon="code", content=Script(source, language))
        if source
        else None
    )


TABLE = ToolTable(
    rules={
        "apply_patch": _apply_patch,
        "shell": _shell,
        "str_replace_based_edit_tool": _text_editor,
        "str_replace_editor": _text_editor,
        "code_execution": _run_code,
        "code_interpreter": _run_code,
        "google_search": titled("Web search:", '"{queries}"', bare="Web search", kind="search", icon="globe"),
        "file_search": titled("Search files:", '"{queries}"', bare="Search files", kind="search", icon="search"),
        "url_context": titled("Web fetch:", "{urls}", bare="Web fetch", icon="globe"),
        "google_maps": titled("Map search:", '"{queries}"', bare="Map search", kind="search", icon="globe"),
        "computer": titled("Use computer:", "{action}", "{type}", bare="Use computer"),
    },
)
