"""Tools that the model APIs define themselves."""

from toolrows import limits
from toolrows.data.values import dig, objects, string
from toolrows.diffs import compare, patches
from toolrows.model.actions import Action, Brief, Script
from toolrows.model.calls import Call
from toolrows.tools.edits import changing, flagged_ok, patching, reading, replacing, writing
from toolrows.tools.table import ToolTable, argument, command, filled, script, titled

_OPERATIONS = {"create_file": "add", "delete_file": "delete", "update_file": "update"}


def _apply_patch(call: Call) -> Action | None:
    verb = _OPERATIONS.get(argument(call, "type"))
    path = argument(call, "path")
    if not verb or not path:
        return None
    body = "\n" + string(call.arguments.get("diff")).removesuffix("\n")
    return patching(
        [patches.section(verb, path, body, compare.Comparer(limits.ARGUMENT_DIFF_CELLS))], confirmed=flagged_ok(call)
    )


def _shell(call: Call) -> Action | None:
    if not filled(call, "{commands}"):
        return None
    return command("\n".join(call.arguments["commands"]))


def _hosted_shell(call: Call) -> Action | None:
    line = argument(call, "command")
    return command(line) if line else None


def _computer(call: Call) -> Action:
    steps = [string(step.get("type")) for step in objects(dig(call.arguments, "actions"))]
    subject = ", ".join(steps) or argument(call, "action", "type")
    return Action("Use computer:" if subject else "Use computer", subject)


def _advisor(call: Call) -> Action | None:
    """Anthropic's takes no arguments, unlike an application's tool of that name."""
    if call.arguments:
        return None
    return Action("Ask the advisor", icon="question", content=Brief())


def _program(call: Call) -> Action | None:
    source = argument(call, "code")
    return script(source) if source else None


def _text_editor(call: Call) -> Action | None:
    verb = argument(call, "command")
    path = argument(call, "path")
    if verb == "view":
        return reading("path")(call)
    if verb == "create" and path:
        return writing(call, path, confirmed=flagged_ok(call), key="file_text")
    if not path:
        return None
    file = replacing(path, [call.arguments], old="old_str", new="new_str")
    return changing("Edit", path, [file], confirmed=flagged_ok(call))


def _run_code(call: Call) -> Action | None:
    source = argument(call, "code")
    if not source:
        return None
    language = argument(call, "language").lower() or "python"
    return Action("Run code:", source, style="command", kind="script", icon="code", content=Script(source, language))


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
        "computer": _computer,
        "program": _program,
        "bash_code_execution": _hosted_shell,
        "text_editor_code_execution": _text_editor,
        "advisor": _advisor,
        "tool_search_tool_regex": titled("Find tools:", "{pattern}", "{query}", icon="search"),
        "tool_search_tool_bm25": titled("Find tools:", "{query}", icon="search"),
    },
    everyday_names={"program": ("code",)},
)
