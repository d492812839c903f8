"""The state of one OpenCode call, which is rewritten whole as the call goes on."""

from pathlib import Path

from toolrows.data import content, results
from toolrows.data.values import arguments_of, compact, dig, number, obj, objects, string
from toolrows.harnesses.opencode import evidence
from toolrows.model.calls import Call, Image, Json, Outcome, Result
from toolrows.reading import files
from toolrows.reading.transcript import Transcript
from toolrows.text import paths


def metadata_of(state: Json) -> Json:
    metadata = obj(state.get("metadata")) or obj(state.get("structured"))
    return obj(metadata.get("metadata")) or metadata  # one level further down in `opencode run`


def update(transcript: Transcript, call: Call, state: Json, times: Json, store: Path | None) -> None:
    metadata = metadata_of(state)
    status = state.get("status")
    call.at = number(times.get("start") or times.get("ran")) or call.at
    if status not in ("completed", "error"):
        if call.output is None:  # a snapshot that lags must not undo a result
            call.full_output = string(metadata.get("output")) or call.full_output
        return
    error = state.get("error") if status == "error" else None
    if status == "error":
        text = results.error_message(error)
        images: tuple[Image, ...] = ()
    else:
        text, images = _result(state, metadata)
    result = Result(
        text,
        images=images,
        is_error=status == "error",
        state=_stopped(string(dig(error, "type"))),
        ended=number(times.get("end") or times.get("completed")),
        evidence=evidence.read(metadata, transcript.snapshots),
    )
    transcript.answer(call, result)
    if store and (name := paths.split(string(metadata.get("outputPath")))[1]):
        folder = store.parent / "tool-output"
        call.full_output = files.spilled(folder, folder / name)
    if call.key not in transcript.children:
        _inner_calls(transcript, call, objects(metadata.get("toolCalls")))


def _stopped(error_type: str) -> Outcome | None:
    if error_type == "permission.rejected":
        return "declined"
    return "turn_failed" if error_type.startswith("provider.") else None


def _result(state: Json, metadata: Json) -> tuple[str, tuple[Image, ...]]:
    if "output" in state:
        return string(state["output"]), content.flatten(objects(state.get("attachments")))[1]
    text, images = content.flatten(state.get("content"))
    if not text and not images and (structured := obj(state.get("structured"))):
        if picture := content.image(string(metadata.get("mime")), string(metadata.get("content"))):
            return "", (picture,)
        return string(metadata.get("content")) or compact(structured), ()
    return text, images


def _inner_calls(transcript: Transcript, script: Call, made: list[Json]) -> None:
    for position, inner in enumerate(made, 1):
        name = string(inner.get("tool"))
        server, dot, tool = name.partition(".")
        call = Call(f"{script.id}/{position}", name, arguments_of(inner.get("input")), output="")
        call.server, call.name = (server, tool) if dot else (None, None)
        call.is_error = inner.get("status") == "error"
        if inner.get("status") not in ("completed", "error"):
            call.state = "no_output"
        call.notes = ("OpenCode keeps no output for a script's calls. What the script returned is in its own card.",)
        transcript.add(call, into=script)
