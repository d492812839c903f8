"""A rollout's calls. Most are in it twice, as the model's item and as an event, in either order, and are merged."""

import re
from bisect import bisect_right

from msgspec.structs import replace

from toolrows.data.values import dig, objects, string
from toolrows.harnesses.apis import items
from toolrows.harnesses.codex import command_line, scripts, wrappers
from toolrows.harnesses.codex.conversation import Position
from toolrows.harnesses.codex.evidence import CodexEvidence
from toolrows.model.calls import Call, Json, Result

_CLOCK_SKEW_MS = 5
_SAME_WRITE_MS = 2
_TYPED_RESULT = re.compile(r"Exit code: (-?\d{1,9})\nDuration: (\d{1,9}(?:\.\d+)?) seconds\nOutput:\n")


class Calls:
    def __init__(self, here: Position) -> None:
        self.here = here
        self.transcript = here.transcript
        self._scripts: list[Call] = []
        self._running: dict[str, tuple[Call, list[str]]] = {}  # by cell: a script, and what it has printed so far
        self._lifted: dict[str, list[Call]] = {}  # by script: commands whose events may still come

    def add_item(self, item: Json, call: Call) -> None:
        parent = self.here.parent
        known = self.transcript.find_call(call.id)
        if known and (known.tool, known.arguments) == (call.tool, call.arguments):
            # Some providers use one id again and again, so a call that comes after the result is another one.
            is_open = known.output is None or CodexEvidence.of(known).from_event
            if is_open or (self.here.at or 0) <= (known.at or 0):
                return
        if known and CodexEvidence.of(known).from_event and known.parent == (parent and parent.key):
            known.tool = call.tool  # its event came first
            known.arguments = call.arguments
            self.transcript.mark_changed(known)
            return
        if (namespace := string(item.get("namespace"))).startswith("mcp__"):
            call.server = namespace.removeprefix("mcp__").strip("_").rpartition("__")[2]
            call.name = call.tool
        call.at = self.here.at
        call.cwd = self.here.cwd
        self.transcript.add(call, into=parent)
        if result := items.own_result(item):
            self.transcript.answer(call, result)
        if call.tool == scripts.TOOL:
            self._scripts.append(call)

    def add_output(self, item: Json, result: Result) -> Call | None:
        """Returns the call, if this is its first result."""
        transcript = self.transcript
        call_id = items.answered_id(item)
        call = transcript.find_call(call_id)
        if call is None:
            transcript.add_result(call_id, Result(result.text, images=result.images))
        elif "name" in item and call.tool == scripts.TOOL:  # a script's notify(), not its result
            transcript.add_message("notice", "Message from a script", at=self.here.at, into=call, detail=result.text)
        elif call.output is None:
            transcript.answer(call, Result(result.text, images=result.images, ended=self._end_of(call)))
            if call.tool in (scripts.TOOL, scripts.WAIT_TOOL):
                self._follow_script(call, item)
            return call
        elif CodexEvidence.of(call).from_event:  # its event came first, so only the output is replaced
            from_event = call.output
            call.output = result.text
            call.images = result.images or call.images
            call.ended = self._end_of(call)
            call.evidence = replace(CodexEvidence.of(call), from_event=False)
            _keep_fuller(call, from_event)
            transcript.mark_changed(call)
        return None

    def add_event(self, told: Call, *, started: float | None) -> None:
        call = self.transcript.find_call(told.id)
        at = self.here.at
        if call is None:
            told.at = started or (at and at - (told.duration_ms or 0))
            told.ended = at
            told.cwd = self.here.cwd
            if told.id.startswith(scripts.INNER_ID):
                parent = self.script_at(told.at)
            else:
                parent = self.here.parent
            call = self._lifted_twin(told, parent)
            if call is None:
                self.transcript.add(told, into=parent)
                return
        answered = call.output is not None and not CodexEvidence.of(call).from_event
        process = CodexEvidence.of(call).process
        if not answered:
            self.transcript.answer(call, Result(told.output or "", images=told.images, ended=at))
        call.evidence = replace(CodexEvidence.of(told), from_event=not answered, process=process)
        call.server = told.server or call.server
        call.name = told.name or call.name
        call.exit_code = told.exit_code
        call.state = told.state
        call.duration_ms = told.duration_ms
        # An interrupted command can exit with 0 later. With no flag, the result's "aborted by user" still decides.
        call.is_error = told.is_error or (None if told.exit_code is not None else False)
        _keep_fuller(call, told.output if answered else None)
        self.transcript.mark_changed(call)

    def add_typed(self, command: str, result: str) -> None:
        """A command that the user ran."""
        last = self.transcript.last_entry(self.here.parent)
        if isinstance(last, Call) and last.by_user:
            argv = command_line.as_given(last)
            if type(argv) is list and argv[-1:] == [command]:
                return  # its event came first
        call = Call("", "exec_command", {"cmd": command}, at=self.here.at, by_user=True, output=result, is_error=False)
        if status := _TYPED_RESULT.match(result):
            call.output = result[status.end() :]
            call.exit_code = int(status[1])
            call.duration_ms = float(status[2]) * 1000
        self.transcript.add(call, into=self.here.parent)

    def script_at(self, moment: float | None) -> Call | None:
        """No id links a call to its script, so it is the last one begun by that moment, or else the latest."""
        if not self._scripts:
            return self.here.parent
        if moment and (begun := bisect_right(self._scripts, moment + _CLOCK_SKEW_MS, key=lambda one: one.at or 0)):
            return self._scripts[begun - 1]
        return self._scripts[-1]

    def _end_of(self, call: Call) -> float | None:
        """Some releases write a call and its output together afterwards, so that their times say nothing."""
        at = self.here.at
        if at and call.at and at - call.at > _SAME_WRITE_MS:
            return at
        return None

    def _follow_script(self, call: Call, item: Json) -> None:
        """A script that is still running hands over the rest of its text in the results of `wait` calls."""
        blocks = [string(block["text"]) for block in objects(item.get("output")) if "text" in block]
        first, *texts = blocks or [call.output or ""]
        header = wrappers.HEADER.match(first)
        script, printed = self._running.pop(str(dig(call.arguments, "cell_id")), (call, []))
        if not header or not header["script"] or script.tool != scripts.TOOL:
            return
        printed += [first[header.end() :], *texts] if header.end() < len(first) else texts
        if cell := scripts.running_cell(first):
            self._running[cell] = script, printed
        else:
            self._lift(script, printed, completed=header["script"] == "completed")

    def _lift(self, script: Call, printed: list[str], *, completed: bool) -> None:
        recorded = [entry for entry in self.transcript.children.get(script.key, ()) if isinstance(entry, Call)]
        if not scripts.may_lack_events(string(script.arguments), recorded):
            return
        from toolrows.harnesses.codex.script_calls import lifted_calls  # only now is the parser worth loading

        for call in lifted_calls(script, printed, completed=completed, recorded=recorded):
            self.transcript.add(call, into=script)
            if scripts.family_of(call.tool) == "shell":
                self._lifted.setdefault(script.key, []).append(call)
        self.transcript.mark_changed(script)

    def _lifted_twin(self, told: Call, script: Call | None) -> Call | None:
        """The event of a command that outlived its script comes after the script was read."""
        waiting = self._lifted.get(script.key, []) if script else []
        for position, call in enumerate(waiting):
            if command_line.line_of(call) == command_line.line_of(told):
                call.id = told.id
                call.notes = ()
                return waiting.pop(position)
        return None


def _keep_fuller(call: Call, from_event: str | None) -> None:
    """A command's event has the output that its result cut, or that came after the result."""
    is_command = call.server is None and not CodexEvidence.of(call).is_patch
    if from_event and is_command and not (call.output or "").endswith(from_event):
        call.full_output = from_event
