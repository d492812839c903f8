"""The tools of Terminus, Harbor's own agent, which types into a terminal. Other agents' are in their own tables."""

from toolrows.model.actions import Action, Command, ProcessNews
from toolrows.model.calls import Call
from toolrows.tools.table import ToolTable, argument, command, titled

_SCREEN_HEADINGS = ("New Terminal Output:\n", "Current Terminal Screen:\n")


def _type(call: Call) -> Action | None:
    if "keystrokes" not in call.arguments:
        return None
    keys = argument(call, "keystrokes")
    if not keys:
        action = Action("Wait for the terminal", icon="timer", content=Command("", prompt=">"))
    elif keys.endswith("\n"):
        action = command(keys.removesuffix("\n"))
    else:
        action = Action("Type:", keys, style="code", icon="terminal", content=Command(keys, prompt=">"))
    for heading in _SCREEN_HEADINGS:
        if call.output and call.output.startswith(heading):
            action.text = call.output.removeprefix(heading)
    return action


TABLE = ToolTable(
    rules={"bash_command": _type, "mark_task_complete": titled("Mark task as complete", icon="checklist")},
    # The result is the screen after a fixed wait, so the command is not known to have ended.
    process_news=lambda call: ProcessNews(goes_on=True),
)
