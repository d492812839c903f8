"""How Claude Code's calls ended."""

from toolrows.data.content import flatten
from toolrows.data.values import first_object, number, obj, objects, string
from toolrows.harnesses.claude import evidence
from toolrows.model.calls import Call, Json, Outcome, Result
from toolrows.reading.transcript import Transcript


def details_of(record: Json) -> Json:
    return obj(record.get("toolUseResult") or record.get("tool_use_result"))


def result_of(transcript: Transcript, record: Json, block: Json, *, at: float | None) -> Result:
    details = details_of(record)
    text, images = flatten(block.get("content"))
    failed = block.get("is_error") is True
    return Result(
        text,
        images=images,
        is_error=failed,
        state=_stopped(record) if failed else None,
        ended=at,
        duration_ms=number(details.get("totalDurationMs") or details.get("durationMs")),
        evidence=evidence.read(details, transcript.snapshots) if details else None,
    )


def _stopped(record: Json) -> Outcome | None:
    """An interrupted call is also marked as rejected, so how it ended is tested first."""
    meta = first_object(record.get("tool_result_meta"))
    ended = string(record.get("toolCallEnded") or meta.get("call_ended"))
    denial = string(record.get("toolDenialKind") or meta.get("non_execution_kind"))
    if ended.startswith(("stopped", "end_unknown")) or denial in ("cancelled", "interrupted"):
        return "cancelled"
    return "declined" if denial else None


def apply_denials(transcript: Transcript, record: Json) -> None:
    """The `result` record lists the calls that were refused. With `--output-format json` it is their only trace."""
    for denial in objects(record.get("permission_denials")):
        call_id = string(denial.get("tool_use_id"))
        call = transcript.find_call(call_id)
        if call is None:
            transcript.add(
                Call(call_id, string(denial.get("tool_name")), obj(denial.get("tool_input")), state="declined")
            )
        elif call.is_error and call.state is None:
            call.state = "declined"
            transcript.mark_changed(call)
