"""Finds the MCP server in a tool's name, and spells its tag."""

import re
from collections.abc import Iterable
from functools import lru_cache

from toolrows.harnesses.registry import HARNESSES
from toolrows.model.calls import Call

_HOSTS = {harness.own_server: harness.name for harness in HARNESSES if harness.own_server}
_QUALIFIED = re.compile(r"([A-Za-z0-9]+(?:[_-][A-Za-z0-9]+)*)__([A-Za-z0-9].*)", re.DOTALL)
_KNOWN = "GitHub GitLab Linear Slack Jira Confluence Notion Figma Sentry PagerDuty Glean Databricks"
BRANDS = {brand.lower(): brand for brand in _KNOWN.split()}


def identify(call: Call) -> tuple[str | None, str]:
    """The server, if any, and the tool's own name."""
    if not call.server:
        return _split(call.tool)
    name = call.name or call.tool
    if call.server in _HOSTS:
        return _split(name)
    return (call.server, name)


def split_by_server(tool: str, servers: Iterable[str], separator: str) -> tuple[str | None, str | None]:
    """The server with the longest name that starts the tool's, and the rest."""
    for server in sorted(servers, key=len, reverse=True):
        prefix = re.sub(r"[^\w-]", "_", server) + separator
        if tool.startswith(prefix):
            return server, tool.removeprefix(prefix)
    return None, None


def owner(call: Call) -> str:
    """The harness whose tool this is: the one that recorded the call, unless the call went to another's own server."""
    return _HOSTS.get(call.server or call.tool.removeprefix("mcp__").partition("__")[0], call.harness)


@lru_cache(maxsize=4096)
def _split(tool: str) -> tuple[str | None, str]:
    found = _QUALIFIED.fullmatch(tool.removeprefix("mcp__"))
    if found and found[1] in _HOSTS:
        inner = _QUALIFIED.fullmatch(found[2])
        if inner:
            return (inner[1], inner[2])
        return (None, found[2])
    if found:
        return (found[1], found[2])
    return (None, tool)


def tag(server: str) -> str:
    return BRANDS.get(server.lower(), server.lower())
