"""ATIF, the Agent Trajectory Interchange Format, which Harbor writes for the agents that it evaluates."""

from collections.abc import Iterable
from pathlib import Path

from toolrows.data.values import first_object, obj, string
from toolrows.harnesses.harness import Format, Harness, deferred
from toolrows.model.calls import Json

USUAL_NAME = "trajectory.json"
_FURTHER_DOCUMENTS = ("trajectory.cont-", "trajectory.summarization-")
_HARBOR_RECORDS = ("config.json", "lock.json", "result.json", "job.log", "trial.log", "artifacts", "verifier")


def is_trajectory(record: Json) -> bool:
    """The version is optional."""
    if string(record.get("schema_version")).startswith("ATIF-"):
        return "steps" in record
    return "name" in obj(record.get("agent")) and "source" in first_object(record.get("steps"))


def _is_companion(path: Path) -> bool:
    """Harbor's records of a job or a trial, a trajectory's further documents, and the agent's own copy of the run."""
    if path.name in _HARBOR_RECORDS:
        return any((path.parent / mark).is_file() for mark in ("job.log", "trial.log", f"agent/{USUAL_NAME}"))
    if path.name != USUAL_NAME and (path.name.startswith(_FURTHER_DOCUMENTS) or path.parent.name == "agent"):
        return path.with_name(USUAL_NAME).is_file()
    return False


def _related_files(path: Path, session: str) -> Iterable[Path]:
    from toolrows.harnesses.atif import folders

    return folders.documents_named_in(path)


HARNESS = Harness(
    name="atif",
    label="ATIF trajectory",
    formats=(Format(recognises=is_trajectory, reader=deferred("atif.reader", "AtifReader")),),
    tools=deferred("atif.tools", "TABLE"),
    is_companion=_is_companion,
    related_files=_related_files,
)
