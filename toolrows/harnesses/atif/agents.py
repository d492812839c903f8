"""What each of Harbor's converters keeps of its agent's own records, and where."""

from msgspec.structs import replace

from toolrows.data.values import dig, integer, obj, parsed, string
from toolrows.harnesses.claude import results as claude_results
from toolrows.harnesses.claude.background import Background
from toolrows.harnesses.claude.prompts import Prompts
from toolrows.harnesses.claude.user import SUMMARY_OPENING, UserText
from toolrows.harnesses.codex import scripts, wrappers
from toolrows.harnesses.codex.conversation import Conversation, Position
from toolrows.harnesses.copilot import calls as copilot_calls
from toolrows.harnesses.gemini import parts as gemini_parts
from toolrows.harnesses.registry import HARNESSES
from toolrows.model.calls import Call, Image, Json, Result
from toolrows.reading.transcript import Transcript


class Agent:
    """An agent of which nothing is known beyond the format itself and, if it has one, its harness's table."""

    def __init__(self, transcript: Transcript, harness: str) -> None:
        self.transcript = transcript
        self.harness = harness
        self.begin()

    def begin(self) -> None:
        """Sets up its own state."""

    def owner(self, step: Json) -> Call | None:
        """The call whose sub-agent took this step, where those are in the same list."""
        return None

    def add_user_text(self, text: str, images: tuple[Image, ...], *, at: float | None, into: Call | None) -> None:
        if text.strip() or images:
            self.transcript.add_prompt(text, at=at, images=images, into=into)

    def model_spoke(self) -> None:
        """Called before each of the agent's steps."""

    def is_call(self, call: Call) -> bool:
        """False for one that a converter made up to hold a stray result."""
        return True

    def add_call(self, call: Call, *, into: Call | None) -> None:
        call.harness = self.harness
        self.transcript.add(call, into=into)

    def answer(self, call: Call, result: Result, extra: Json) -> None:
        """`extra` is all that the converter added about the call. Several put its error flag there."""
        if type(flag := extra.get("is_error")) is bool:
            result = replace(result, is_error=flag, state=None)
        elif extra.get("error"):
            result = replace(result, is_error=True, state=None)
        self.transcript.answer(call, result)

    def close(self) -> None:
        """Called after the last step."""


class _ClaudeCode(Agent):
    _FAILURE_MARK = "[error] tool reported failure"

    def begin(self) -> None:
        self._prompts = Prompts(self.transcript)
        self._user = UserText(self.transcript, self._prompts, Background(self.transcript))
        self._sub_agents: dict[str, Call] = {}  # by agent id
        self._tasks: dict[str, Call] = {}  # the latest call that gave each

    def owner(self, step: Json) -> Call | None:
        extra = obj(step.get("extra"))
        if not extra.get("is_sidechain"):
            return None
        agent = string(extra.get("agent_id"))
        # A sub-agent that never returned has no id on its call, but its first step is the task that it was given.
        by_task = self._tasks.get(string(step.get("message"))) if step.get("source") == "user" else None
        if by_task and (not agent or agent not in self._sub_agents):
            self._sub_agents[agent] = by_task
        return self._sub_agents.get(agent) or self.transcript.last_call(("Agent", "Task"))

    def add_user_text(self, text: str, images: tuple[Image, ...], *, at: float | None, into: Call | None) -> None:
        if images:
            super().add_user_text(text, images, at=at, into=into)
        else:
            self._user.read({"timestamp": at, "isCompactSummary": text.startswith(SUMMARY_OPENING)}, text, into)

    def model_spoke(self) -> None:
        self._prompts.model_spoke()

    def add_call(self, call: Call, *, into: Call | None) -> None:
        super().add_call(call, into=into)
        if task := string(dig(call.arguments, "prompt")):
            self._tasks[task] = call

    def answer(self, call: Call, result: Result, extra: Json) -> None:
        """The result's own text repeats the output and appends metadata, so the original is better."""
        kept = obj(extra.get("tool_result_metadata") or extra.get("metadata"))
        details = obj(kept.get("tool_use_result"))
        if block := obj(kept.get("raw_tool_result")):
            result = claude_results.result_of(self.transcript, {"toolUseResult": details}, block, at=None)
        elif result.text.endswith(self._FAILURE_MARK):
            result = Result(result.text.removesuffix(self._FAILURE_MARK).rstrip("\n"), is_error=True)
        elif type(flag := extra.get("tool_result_is_error")) is bool:
            result = Result(result.text, images=result.images, is_error=flag)
        self.transcript.answer(call, result)
        if agent := string(details.get("agentId")):
            self._sub_agents[agent] = call

    def close(self) -> None:
        self._prompts.end_command()


class _Codex(Agent):
    _PATCH_APPLIED = "Success. Updated the following files"

    def add_user_text(self, text: str, images: tuple[Image, ...], *, at: float | None, into: Call | None) -> None:
        conversation = Conversation(Position(transcript=self.transcript, parent=into, at=at))
        conversation.read_user_item(text, images)
        conversation.confirm_prompt()

    def is_call(self, call: Call) -> bool:
        """What a script says before it ends comes as the same call again, without its source."""
        return bool(call.tool != scripts.TOOL or call.arguments or not self.transcript.find_call(call.id))

    def add_call(self, call: Call, *, into: Call | None) -> None:
        if call.tool in (scripts.TOOL, "apply_patch"):  # their text had to be put in an object
            call.arguments = string(dig(call.arguments, "input")) or call.arguments
        super().add_call(call, into=into)

    def answer(self, call: Call, result: Result, extra: Json) -> None:
        if (code := wrappers.known_exit_code(integer(dig(extra, "metadata", "exit_code")))) is not None:
            # Older releases wrap a result in JSON, which the converter takes apart.
            is_patch = call.tool == "apply_patch"
            result = replace(result, is_error=code != 0, exit_code=None if is_patch else code, state=None)
        elif wrappers.without_header(wrappers.without_header(result.text)).startswith(self._PATCH_APPLIED):
            header = wrappers.HEADER.match(result.text)
            if header and not header["code"] and not header["process"]:  # a patch sent through the shell has two
                result = replace(result, is_error=False)
        self.transcript.answer(call, result)
        if call.tool == scripts.TOOL:
            self._add_inner_calls(call, result)

    def _add_inner_calls(self, call: Call, result: Result) -> None:
        """A script's calls are gone, but its source and what it printed can bring them back."""
        header = wrappers.HEADER.match(result.text)
        if not header or header["script"] not in ("completed", "failed"):
            return
        from toolrows.harnesses.codex.script_calls import lifted_calls  # only now is the parser worth loading

        # What it printed was joined into one text. Only an error, and results in JSON, can be told apart again.
        text, mark, error = result.text[header.end() :].partition(wrappers.SCRIPT_ERROR)
        lines = list(filter(None, text.split("\n")))
        is_all_json = all(line.startswith("{") and line.endswith("}") for line in lines)
        printed = lines if is_all_json else [text]
        if mark:
            printed.append(mark + error)
        for inner in lifted_calls(call, printed, completed=header["script"] == "completed", recorded=[]):
            super().add_call(inner, into=call)


class _CopilotCli(Agent):
    def owner(self, step: Json) -> Call | None:
        if string(dig(step, "extra", "source")).startswith("agent-"):  # a sub-agent's task
            return self.transcript.last_call(("task",))
        return self.transcript.find_call(string(dig(step, "extra", "parentToolCallId")))

    def add_call(self, call: Call, *, into: Call | None) -> None:
        if call.tool == "apply_patch":  # its text had to be put in an object
            call.arguments = string(dig(call.arguments, "value")) or call.arguments
        super().add_call(call, into=into)

    def answer(self, call: Call, result: Result, extra: Json) -> None:
        """The event is put together again. Its result's other fields follow the text, as a line of JSON."""
        if "success" not in extra:
            super().answer(call, result, extra)
            return
        text, _, last_line = result.text.rpartition("\n")
        fields = obj(parsed(last_line))
        if ("detailedContent" if extra["success"] else "code") not in fields:
            text = result.text
            fields = {}
        if extra["success"]:
            event = extra | {"result": fields | {"content": text}}
        else:
            event = extra | {"error": fields | {"message": text}}
        self.transcript.answer(call, copilot_calls.result_of(event, call.tool, at=None))


class _GeminiCli(Agent):
    def add_user_text(self, text: str, images: tuple[Image, ...], *, at: float | None, into: Call | None) -> None:
        gemini_parts.add_user_text(self.transcript, text, images=images, at=at, into=into)

    def answer(self, call: Call, result: Result, extra: Json) -> None:
        """Error texts are dropped, so any text that is left is the result of a call that did not fail."""
        if result.text and not result.state:
            result = Result(result.text, images=result.images, is_error=False)
        else:
            result = Result("", images=result.images, state="no_output")
        self.transcript.answer(call, result)


_KNOWN = {"claude": _ClaudeCode, "codex": _Codex, "copilot": _CopilotCli, "gemini": _GeminiCli}


def by_name(name: str, transcript: Transcript) -> Agent:
    """Harbor spells a name as `claude-code` or `gemini-cli`."""
    spelled = name.lower().replace("-", " ")
    harness = next((one.name for one in HARNESSES if spelled in (one.name, one.label.lower())), "atif")
    return _KNOWN.get(harness, Agent)(transcript, harness)
