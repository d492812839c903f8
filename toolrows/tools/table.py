"""What a harness's table is made of, and the entries that need no function of their own."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Literal, cast

from msgspec import Struct
from msgspec.structs import replace

from toolrows.data.values import first_string, obj, objects, string
from toolrows.model.actions import Action, Brief, Command, Plan, ProcessNews, Script, Shell, Shown, Step
from toolrows.model.calls import Call, Json, Outcome
from toolrows.model.file_events import FileEvent
from toolrows.text import paths, words

Rule = Callable[[Call], Action | None]  # None declines, and the next table or the generic rule applies

_TOOL_MENTION = re.compile(r"""\btools(?:\.(\w+)|\["([^"\n]{1,80})"\](?:\["([^"\n]{1,80})"\]|\.(\w+))?)\(""")


Endings = tuple[tuple[Outcome, re.Pattern[str]], ...]

_STEP_KEYS = ("content", "step", "text", "title", "description")
_NEVER = re.compile("(?!)")


class ToolTable(Struct, frozen=True, kw_only=True, eq=False):
    """A harness's tools, and the phrases in their results. Each phrase is matched at the start of a result."""

    rules: dict[str, Rule]
    # Tools whose names an application could well give its own, and the arguments that show them to be the harness's.
    everyday_names: dict[str, tuple[str, ...]] = {}
    endings: Endings = ()
    says_applied: re.Pattern[str] = _NEVER
    says_created: re.Pattern[str] = _NEVER
    says_never_started: re.Pattern[str] = _NEVER  # there is no such tool, or its arguments were refused
    closing_remark: re.Pattern[str] = _NEVER  # the last paragraph of a file's listing
    unwrap: Callable[[str], str] = str
    process_news: Callable[[Call], ProcessNews | None] = lambda call: None  # asked only for a summary
    # What a read or a command that succeeded shows of files, given its unwrapped result. Asked only for the net change.
    observed: Callable[[Call, Action, str], Iterable[FileEvent]] = lambda call, action, text: ()
    rewind_restores_files: bool = False
    shell_on_windows: Shell | None = None  # for a command that names none

    def with_shell(self, command: Command, folder: str | None) -> Command:
        if self.shell_on_windows and not command.shell and any(map(paths.is_windows, (folder, command.cwd))):
            return replace(command, shell=self.shell_on_windows)
        return command

    def lends(self, name: str, arguments: Any) -> bool:
        """Whether a call that is not known to be this harness's may be read by its rule."""
        return all(key in obj(arguments) for key in self.everyday_names.get(name, ()))


def endings(**phrases: str) -> Endings:
    """For each outcome, the pattern of a result that means it. They are tried in the order given."""
    return tuple((cast(Outcome, outcome), re.compile(pattern)) for outcome, pattern in phrases.items())


def argument(call: Call, *keys: str) -> str:
    """The first of these arguments that is text and not blank."""
    arguments = obj(call.arguments)
    for key in keys:
        if type(value := arguments.get(key)) is str and value.strip():
            return value
    return ""


class _Blanks:
    def __init__(self, arguments: Json) -> None:
        self.arguments = arguments

    def __getitem__(self, key: str) -> Any:
        value = self.arguments[key]
        if type(value) is list and value and all(type(item) is str for item in value):
            return ", ".join(value)
        if type(value) in (int, float) or string(value).strip():
            return value
        raise KeyError(key)


def filled(call: Call, *templates: str) -> str | None:
    """The first template whose `{argument}` blanks can all be filled."""
    for template in templates:
        try:
            return template.format_map(_Blanks(obj(call.arguments)))
        except KeyError:
            continue
    return None


def titled(verb: str, *subjects: str, bare: str | None = None, refers: str = "", **traits: Any) -> Rule:
    """A verb and the first subject that can be filled; else the `bare` title; else it declines.

    `traits` are fields of the action.
    """

    def rule(call: Call) -> Action | None:
        subject = filled(call, *subjects) if subjects else ""
        if subject is None:
            if bare is None:
                return None
            return Action(bare, **traits)
        return Action(verb, subject, refers=filled(call, refers) if refers else None, **traits)

    return rule


search_text = titled("Search:", "{pattern}", style="code", kind="search", icon="search")
find_files = titled("Find files:", "{pattern}", style="code", kind="search", icon="search")


def command(line: str, cwd: str = "", timed_out: bool = False, shell: Shell | None = None, **traits: Any) -> Action:
    content = Command(line, cwd or None, timed_out, shell=shell)
    return Action("", line, style="command", kind="shell", icon="terminal", content=content, **traits)


def shell_of(call: Call) -> Shell | None:
    """For a tool that is named after its shell."""
    return "powershell" if call.tool.lower() == "powershell" else None


def plan(verb: str, key: str) -> Rule:
    def rule(call: Call) -> Action:
        steps = tuple(
            Step(
                first_string(*map(step.get, _STEP_KEYS)),
                "completed" if step.get("completed") is True else string(step.get("status")),
            )
            for step in objects(obj(call.arguments).get(key))
        )
        if not steps:
            return Action(verb, icon="checklist")
        return Action(
            f"{verb}:", _progress(steps), icon="checklist", content=Plan(steps, argument(call, "explanation"))
        )

    return rule


def _progress(steps: tuple[Step, ...]) -> str:
    """The task in hand, or else the next one, or else the last."""
    done = sum(step.status == "completed" for step in steps)
    in_hand = [step for step in steps if step.status in ("in_progress", "in-progress", "inProgress")]
    to_come = [step for step in steps if step.status not in ("completed", "cancelled")]
    named = (in_hand or to_come or steps[-1:])[0]
    return f"{named.text} ({done} of {len(steps)} done)".lstrip()


def sub_agent(task: str) -> Action:
    verb = "Sub-agent:" if task else "Run sub-agent"
    return Action(verb, task, kind="agent", icon="robot", content=Brief())


def script(source: str, **traits: Any) -> Action:
    """Until its inner calls are known, a script is titled by the tools that its source names."""
    names = dict.fromkeys(found[found.lastindex or 0] for found in _TOOL_MENTION.finditer(source))
    subject = ", ".join(words.label(name.rpartition("__")[2]) for name in names)
    style: Literal["text", "command"] = "text" if subject else "command"
    return Action(
        "Script:", subject or source, style=style, kind="script", icon="code", content=Script(source), **traits
    )


def questions(call: Call) -> Action | None:
    asked = objects(obj(call.arguments).get("questions"))
    if not asked:
        return None
    lines = []
    for item in asked:
        lines += [f"**{string(item.get('question')).strip()}**", ""]
        for option in objects(item.get("options")):
            lines.append("- " + ": ".join(filter(None, (string(option.get(k)) for k in ("label", "description")))))
        lines.append("")
    more = f" (+{len(asked) - 1} more)" if len(asked) > 1 else ""
    return Action("Ask:", string(asked[0].get("question")) + more, icon="question", content=Shown("\n".join(lines)))


def between(text: str, opening: str, closing: str) -> str | None:
    """What lies between the first `opening` and the last `closing`."""
    start, end = text.find(opening), text.rfind(closing)
    if 0 <= start < end:
        return text[start + len(opening) : end]
    return None
