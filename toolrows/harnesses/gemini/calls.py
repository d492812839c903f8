"""A message's `toolCalls`. Each is written again as it gets on."""

from toolrows.data import content
from toolrows.data.values import arguments_of, compact, dig, first_object, obj, parsed, string
from toolrows.harnesses.gemini import evidence, parts, tools
from toolrows.model.actions import Described
from toolrows.model.calls import Call, Json, Outcome, Result
from toolrows.reading.transcript import Transcript


def update(transcript: Transcript, stored: Json, *, at: float | None, into: Call | None) -> Call:
    """Adds the call, or brings it up to date."""
    call = Call(string(stored.get("id")), string(stored.get("name")), arguments_of(stored.get("args")), at=at)
    known = transcript.find_call(call.id)
    is_same_tool = known is not None and known.tool == call.tool and known.parent == (into and into.key)
    if known and is_same_tool and (known.output is None or known.arguments == call.arguments):
        known.arguments = call.arguments  # the user can change an edit before accepting it
        call = known
    else:
        transcript.add(call, into=into)
    if labelled := parts.MCP_LABEL.fullmatch(string(stored.get("displayName"))):  # its name cannot be split safely
        call.name, call.server = labelled.groups()
    if stored.get("status") in ("success", "error", "cancelled") or stored.get("result"):
        answer(transcript, call, stored)
    transcript.mark_changed(call)
    return call


def answer(transcript: Transcript, call: Call, stored: Json) -> None:
    """No duration is given: a call's time is when its whole batch ended, after any wait for approval."""
    result = parts.listed(stored.get("result"))
    reply = next((obj(part["functionResponse"]) for part in result if "functionResponse" in part), {})
    response = obj(reply.get("response"))
    status = stored.get("status")
    pieces = [_error_text(response), content.flatten(response.get("output"))[0], parts.text_of(result)]
    if not response.keys() & {"error", "output"} and response:
        pieces.append(compact(response))
    text = "\n\n".join(filter(None, pieces))
    shown = stored.get("resultDisplay")
    transcript.answer(
        call,
        Result(
            text or (string(shown) if status == "error" else ""),
            images=parts.images_of(result) + parts.images_of(reply.get("parts")),
            is_error=status in ("error", "cancelled") or "error" in response,
            state=_stopped(text) if status == "cancelled" else None,
            evidence=evidence.read(call.tool, shown, transcript.snapshots),
        ),
    )
    if not call.server and tools.AGENT_REPORT.match(text) and call.tool not in tools.TABLE.rules:
        call.evidence = Described(tools.delegate(call))  # older releases make a tool of each agent


def _error_text(response: Json) -> str:
    """Of an MCP server's failure, its own words, which are inside JSON."""
    text = content.flatten(response.get("error"))[0]
    if text.startswith("MCP tool '"):
        inner = first_object(parsed(text.partition(" with response: ")[2]))
        answer = obj(dig(inner, "functionResponse", "response"))
        return content.flatten((obj(answer.get("error")) or answer).get("content"))[0] or text
    return text


def _stopped(text: str) -> Outcome:
    """Only the words tell a refusal from an interruption."""
    return next((outcome for outcome, wording in tools.TABLE.endings if wording.match(text)), "cancelled")
