"""A host application's own tools and brands."""

from collections.abc import Callable
from string import Formatter
from typing import Any, get_args

from msgspec import Struct

from toolrows.data.values import plain
from toolrows.errors import Error
from toolrows.harnesses import names
from toolrows.model.actions import Action, Icon, Shown
from toolrows.model.calls import Call
from toolrows.tools.table import filled


class _Tool(Struct):
    title: str | Callable[[Any], str | None] | None
    icon: Icon | None
    view: Callable[[Any, str | None], Any] | None


TOOLS: dict[tuple[str | None, str], _Tool] = {}


def register(
    tool: str | None = None,
    *,
    title: str | Callable[[Any], str | None] | None = None,
    icon: Icon | None = None,
    view: Callable[[Any, str | None], Any] | None = None,
    server: str | None = None,
    brand: str | None = None,
) -> None:
    """Teaches toolrows one of your tools, or the spelling of an MCP server's tag.

    `title` is a template such as `"Deploy {service}"`, or a function of the arguments. `view` is a function of the
    arguments and the output: a mapping or list that it returns shows as fields, and text as Markdown. Where either
    gives None, the generic rule applies. With `server`, only that server's tool is meant; `brand` spells its tag.
    """
    if icon is not None and icon not in get_args(Icon):
        raise Error(f"unknown icon {icon!r}; choose from {', '.join(get_args(Icon))}")
    if tool is None and brand is None:
        raise Error("register needs a tool's name, or a brand")
    if brand is not None:
        names.BRANDS[(server or brand).lower()] = brand
    if tool is not None:
        TOOLS[server and server.lower(), tool] = _Tool(title, icon, view)


def describe(call: Call, server: str | None, name: str) -> Action | None:
    tool = TOOLS.get((server and server.lower(), name)) or TOOLS.get((None, call.tool))
    if tool is None:
        return None
    action = Action(icon=tool.icon or ("plug" if server else "wrench"))
    if callable(tool.title):
        action.verb, _, action.subject = (tool.title(call.arguments) or "").partition(" ")
    elif tool.title and (title := filled(call, tool.title)):
        lead = next(iter(Formatter().parse(tool.title)))[0]
        action.verb = lead if lead == title else lead.rpartition(" ")[0]
        action.subject = title[len(action.verb) :].strip()
    if tool.view and (value := tool.view(call.arguments, call.output)) is not None:
        action.content = Shown(plain(value), covers_result=True)
    return action
