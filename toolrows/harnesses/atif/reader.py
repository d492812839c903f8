"""A trajectory, with the documents that go on from it and those of its sub-agents."""

from pathlib import Path

from msgspec import Struct

from toolrows import limits
from toolrows.data.values import dig, obj, objects, parsed, string
from toolrows.harnesses.atif import folders, is_trajectory
from toolrows.harnesses.atif.spending import Spending
from toolrows.harnesses.atif.steps import Steps
from toolrows.model.calls import Call, Json
from toolrows.reading import files, notices
from toolrows.reading.reader import Reader


class _Document(Struct, frozen=True):
    trajectory: Json
    path: Path | None  # the file that holds it


class AtifReader(Reader):
    harness = "atif"

    def begin(self) -> None:
        self._depth = 0  # of the sub-agent that is being read
        if self.path:
            self.transcript.claim(str(self.path.resolve()))

    def read(self, record: Json) -> None:
        transcript = self.transcript
        if not is_trajectory(record):
            transcript.warnings.unknown("record", record.get("type"))
            return
        notices.add_session_break(transcript)
        transcript.id = transcript.id or string(record.get("session_id")) or string(record.get("trajectory_id"))
        transcript.workspace = transcript.workspace or _workspace(record)
        self._spending = Spending(transcript)
        self._read_series(_Document(record, self.path), parent=None)

    def look_beside(self, path: Path) -> None:
        """Trials of one task have the same prompt."""
        transcript = self.transcript
        if trial := folders.trial_name(path):
            transcript.id = transcript.id or trial
            transcript.title = ": ".join(filter(None, (trial, transcript.opening())))

    def _read_series(self, first: _Document, *, parent: Call | None) -> None:
        document: _Document | None = first
        while document:
            self._read_steps(document, parent=parent, is_sequel=document is not first)
            if not self._depth:
                self._spending.add_totals(obj(document.trajectory.get("final_metrics")))
            name = string(document.trajectory.get("continued_trajectory_ref"))
            document = self._open(document, name) if name else None
            if name and document is None:
                self.transcript.warnings.add("the trajectory goes on in a file that is not with this one", where="")
                self.transcript.expect_more(not self._depth, parent)

    def _read_steps(self, document: _Document, *, parent: Call | None, is_sequel: bool) -> None:
        trajectory = document.trajectory
        # Never by `session_id`, which a sub-agent may share with its parent.
        children = objects(trajectory.get("subagent_trajectories"))
        embedded = {string(child.get("trajectory_id")) or f"#{place}": child for place, child in enumerate(children)}
        unread = dict(embedded)

        def follow(reference: Json, call: Call | None) -> None:
            child_id = string(reference.get("trajectory_id"))
            if child_id not in embedded:
                self._read_sub_agent(self._open(document, string(reference.get("trajectory_path"))), call)
            elif child_id in unread:
                self._read_sub_agent(_Document(unread.pop(child_id), document.path), call)

        steps = Steps(
            self.transcript, trajectory, path=document.path, parent=parent, spending=self._spending, follow=follow
        )
        steps.is_aside = bool(self._depth) and parent is None
        steps.resumes_turn = is_sequel
        for step in objects(trajectory.get("steps")):
            is_repeated = step.get("is_copied_context") and (is_sequel or self._depth)
            if not is_repeated:
                steps.read(step)
        steps.close()
        # A converter can leave out a reference. The result of the call that started the sub-agent may still name it.
        for child_id, child in unread.items():
            starter = next((call for call in steps.calls if f'"{child_id}"' in (call.output or "")), None)
            self._read_sub_agent(_Document(child, document.path), starter or parent)
            if steps.has_finished:
                self.transcript.expect_more(False)

    def _read_sub_agent(self, document: _Document | None, call: Call | None) -> None:
        if self._depth >= limits.SUB_AGENT_LEVELS:
            self.transcript.warnings.add(f"sub-agents nested over {limits.SUB_AGENT_LEVELS} deep are left out", "")
        elif document:
            self._depth += 1
            try:
                self._read_series(document, parent=call)
            finally:
                self._depth -= 1
        elif call:
            self.transcript.report_missing(call, files.NO_SUB_AGENT)
        else:
            self.transcript.warnings.add("a sub-agent's trajectory is not with this one", where="")

    def _open(self, naming: _Document, name: str) -> _Document | None:
        """Another file of the trajectory. One that was read already is given as empty."""
        path = folders.named_file(naming.path, name)
        if path is None:
            return None
        if not self.transcript.claim(str(path.resolve())):
            return _Document({}, path)
        trajectory = obj(parsed(files.spilled(path.parent, path) or ""))
        if not is_trajectory(trajectory):
            return None
        self.transcript.inputs.add(path)
        return _Document(trajectory, path)


def _workspace(trajectory: Json) -> str | None:
    """The format has no field for it. A converter lists every folder in no order, so the first step's is better."""
    extra = obj(dig(trajectory, "agent", "extra"))
    listed = extra.get("cwds") if type(extra.get("cwds")) is list else None
    of_steps = (dig(step, "extra", "cwd") for step in objects(trajectory.get("steps")))
    return next(filter(None, map(string, (extra.get("cwd"), *of_steps, *(listed or ())))), None)
