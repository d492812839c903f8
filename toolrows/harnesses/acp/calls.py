"""Brings the transcript's call up to date with what the protocol has said about it."""

import re
from collections.abc import Iterable

from toolrows.data import content
from toolrows.data.values import arguments_of, compact, integer, string
from toolrows.diffs.snapshots import Snapshots
from toolrows.harnesses import names
from toolrows.harnesses.acp import actions, edits
from toolrows.harnesses.acp.agents import Agent, Tool
from toolrows.harnesses.acp.toolcall import ToolCall
from toolrows.harnesses.registry import BY_NAME
from toolrows.model.actions import Described
from toolrows.model.calls import Call, Evidence, Image, Outcome, Result
from toolrows.reading.transcript import Transcript

# `rawOutput` is any JSON, but agents agree on these spellings.
_EXIT_CODES = ("_meta.terminal_exit.exit_code", "rawOutput.exit_code", "rawOutput.exitCode")
_TEXTS = ("rawOutput.content", "rawOutput.output", "rawOutput.message", "rawOutput.error.message", "rawOutput.error")
_FENCED = re.compile(r"(`{3,})\w*\n(.*)\n\1\n?", re.DOTALL)


def refresh(transcript: Transcript, call: Call, told: ToolCall, agent: Agent, servers: Iterable[str]) -> None:
    tool = _tool(told, agent, servers)
    call.tool = tool.name
    call.server = tool.server or None
    call.arguments = arguments_of(told.fields.get("rawInput") if tool.arguments is None else tool.arguments)
    call.harness = agent.harness or transcript.harness
    call.at = told.started
    text, images = _output(told, agent)
    if told.finished:
        result = Result(
            text,
            images=images,
            is_error=told.failed or bool(told.signal),
            state=_ending(told, agent, text),
            exit_code=_exit_code(told),
            ended=told.ended,
        )
        transcript.answer(call, result)
        if told.signal:
            transcript.add_note(call, f"Ended by signal {told.signal}.")
    else:
        call.full_output = text or None
        call.state = told.stopped or call.state
    call.unapproved = call.state == "cancelled" and (told.unapproved or bool(agent.unapproved.match(text)))
    call.evidence = _evidence(call, told, agent, transcript.snapshots)
    transcript.mark_changed(call)


def _tool(told: ToolCall, agent: Agent, servers: Iterable[str]) -> Tool:
    tool = agent.tool(told) or Tool(string(told.find("name")) or actions.name_in(told.first_title) or told.kind)
    if agent.server_separator and not tool.server:
        server, name = names.split_by_server(tool.name, servers, agent.server_separator)
        if name is not None:
            return tool._replace(name=name, server=server)
    return tool


def _output(told: ToolCall, agent: Agent) -> tuple[str, tuple[Image, ...]]:
    text, images = content.flatten(told.blocks, "\n")
    if (better := told.find(*agent.output)) is not None:
        text, own_images = content.flatten(better)
        return text, own_images or images
    if printed := "".join(told.printed) or (told.terminal and told.terminal.output):
        return printed, images
    if told.kind in ("execute", "read") and not told.failed and told.find("rawOutput") is None:
        fenced = _FENCED.fullmatch(text)  # for an editor that shows content as Markdown
        if fenced:
            text = fenced[2]
    if text or images:
        return text, images
    found = told.find(*_TEXTS)
    if found is not None:
        return content.flatten(found)
    raw = told.find("rawOutput")
    if type(raw) is dict:
        return ("" if raw.keys() <= {"exit_code", "exitCode", "metadata"} else compact(raw)), ()
    return content.flatten(raw)


def _exit_code(told: ToolCall) -> int | None:
    if told.terminal and told.terminal.exit_code is not None:
        return told.terminal.exit_code
    return integer(told.find(*_EXIT_CODES))


def _ending(told: ToolCall, agent: Agent, text: str) -> Outcome | None:
    """No status means a refusal or an interruption. The client's lines say so, or else the agent's words."""
    if told.stopped == "cancelled" and told.kind == "edit" and not told.failed:
        return None  # too late: the file has changed
    if told.stopped:
        return told.stopped
    if told.failed and agent.declined.match(text):
        return "declined"
    if (told.failed or agent.titles_are_commands) and agent.cancelled.match(text):
        return "cancelled"
    return agent.ending(told)


def _evidence(call: Call, told: ToolCall, agent: Agent, snapshots: Snapshots) -> Evidence | None:
    if call.server or call.tool.startswith("mcp__"):
        if call.arguments:
            return None
        return Described(actions.mcp(call, told))
    has_rule = agent.harness and call.tool in BY_NAME[agent.harness].tools().rules
    if has_rule and not edits.knows_more_than_table(call, told, agent):
        if not told.finished:
            return None
        return agent.evidence(told, snapshots)
    return Described(actions.describe(call, told, agent))
