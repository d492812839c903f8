"""Tools that the model APIs define themselves."""

from toolrows import limits
from toolrows.data.values import dig, string
from toolrows.diffs import compare, patches
from toolrows.harnesses.files import applied, changing, patching, reading, replacing, writing
from toolrows.harnesses.table import Harness, argument, command, filled, titled
from toolrows.model.actions import Action, Script
from toolrows.model.calls import Call

_OPERATIONS = {"create_file": "add", "delete_file": "delete", "update_file": "update"}


def _apply_patch(call: Call) -> Action | None:
    verb, path = _OPERATIONS.get(argument(call, "type")), argument(call, "path")
    if not verb or not path:
        return None
    body = "\n" + string(call.arguments.get("diff")).removesuffix("\n")
    return patching([patches.section(verb, path, body, compare.Comparer(limits.ARGUMENT_DIFF_CELLS))], applied(call))


def _shell(call: Call) -> Action | None:
    return command("\n".join(call.arguments["commands"])) if filled(call, "{commands}") else None


def _text_editor(call: Call) -> Action | None:
    verb, path = argument(call, "command"), argument(call, "path")
    if verb == "view":
        return reading("path")(call)
    if verb == "create" and path:
        return writing(call, path, key="file_text")
    if not path:
        return None
    return changing("Edit", path, [replacing(path, [call.arguments], "old_str", "new_str")], applied(call))


def _run_code(call: Call) -> Action | None:
    source = argument(call, "code")
    language = string(dig(call.arguments, "language")).lower() or "python"
    return Action("Run code:", source, "command", "script", "code", Script(source, language)) if source else None


HARNESS = Harness(
    "api",
    "Model API",
    {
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
