"""A host application's own tools and brands."""

import re
from collections.abc import Callable, Mapping
from string import Formatter
from typing import Any, get_args

from msgspec import Struct
from msgspec.structs import replace

from toolrows.data.values import obj, plain
from toolrows.errors import Error
from toolrows.harnesses import names
from toolrows.harnesses.registry import HARNESSES
from toolrows.model.actions import Action, Icon, Shown
from toolrows.model.calls import Call
from toolrows.tools.table import filled

_DOUBT = re.compile(
    r"(?i)\b(?:error|fail\w*|cannot|can't|could ?n[o']t|unable|not|no|denied|refused|invalid|missing)\b"
)
_DOUBT_CHARS = 200


class Tool(Struct, frozen=True, kw_only=True):
    title: str | Callable[[Any], str | None] | None = None
    icon: Icon | None = None
    view: Callable[[Any, str | None], Any] | None = None
    like: str | None = None
    keys: dict[str, str] = {}

    def as_built_in(self, call: Call) -> Call:
        """The call as the tool that this one is like would have had it."""
        own = obj(call.arguments)
        arguments = {key: value for key, value in own.items() if key not in self.keys}
        arguments |= {theirs: own[ours] for theirs, ours in self.keys.items() if ours in own}
        stand_in = replace(call, tool=self.like, arguments=arguments, harness="", server=None, evidence=None)
        # No table knows this tool's words for success, so without a flag it is enough that they raise no doubt.
        if call.is_error is None and call.output is not None and not _DOUBT.search(call.output, 0, _DOUBT_CHARS):
            stand_in.is_error = False
        return stand_in

    def adjust(self, action: Action, call: Call) -> None:
        """Changes only what was registered. A function that raises changes nothing, and the card says so."""
        action.icon = self.icon or action.icon
        for what, step in (("title", self._retitle), ("view", self._show)):
            try:
                step(action, call)
            except Exception as error:
                remark = f"The {what} registered for this tool raised {type(error).__name__}: {error}"
                action.note = "\n".join(filter(None, (action.note, remark)))

    def _retitle(self, action: Action, call: Call) -> None:
        if callable(self.title):
            title = self.title(call.arguments) or ""
            verb = title.partition(" ")[0]
        elif self.title and (title := filled(call, self.title) or ""):
            lead = next(iter(Formatter().parse(self.title)))[0]
            verb = lead if lead == title else lead.rpartition(" ")[0]
        else:
            return
        subject = title[len(verb) :].strip()
        if title and subject != action.subject:
            action.subject = subject
            action.style = "text"
        if title:
            action.verb = verb

    def _show(self, action: Action, call: Call) -> None:
        if self.view and (value := self.view(call.arguments, call.output)) is not None:
            action.content = Shown(plain(value), covers_result=True)


TOOLS: dict[tuple[str | None, str], Tool] = {}


def register(
    tool: str | None = None,
    *,
    title: str | Callable[[Any], str | None] | None = None,
    icon: Icon | None = None,
    view: Callable[[Any, str | None], Any] | None = None,
    like: str | None = None,
    keys: Mapping[str, str] | None = None,
    server: str | None = None,
    brand: str | None = None,
) -> None:
    """Teaches toolrows one of your tools, or the spelling of an MCP server's tag.

    `title` is a template such as `"Deploy {service}"`, or a function of the arguments. `view` is a function of the
    arguments and the output: a mapping or list that it returns shows as fields, and text as Markdown. Where either
    gives None, the usual title or card stays. `like` names a built-in tool, such as `Edit`, `Bash` or `Read`, to read
    yours as, and `keys` maps that tool's argument names to yours. With `server`, only that server's tool is meant;
    `brand` spells its tag. What is left out stays as an earlier `register` had it.
    """
    if icon is not None and icon not in get_args(Icon):
        raise Error(f"unknown icon {icon!r}; choose from {', '.join(get_args(Icon))}")
    if tool is None and brand is None:
        raise Error("register needs a tool's name, or a brand")
    if like is not None and not any(like in harness.tools().rules for harness in HARNESSES):
        raise Error(f"no built-in tool is called {like!r}; some are Edit, Write, Read, Bash and Grep")
    place = (server and server.lower(), tool or "")
    earlier = TOOLS.get(place, Tool())
    if keys and like is None and earlier.like is None:
        raise Error("keys needs like, the tool whose argument names they are")
    if brand is not None:
        names.BRANDS[(server or brand).lower()] = brand
    if tool is not None:
        given = {"title": title, "icon": icon, "view": view, "like": like, "keys": None if keys is None else dict(keys)}
        TOOLS[place] = replace(earlier, **{name: value for name, value in given.items() if value is not None})


def find(call: Call, server: str | None, name: str) -> Tool | None:
    return TOOLS.get((server and server.lower(), name)) or TOOLS.get((None, call.tool))
