"""Omnigent's own tools. Their results are JSON records, with no error flag beside them."""

from toolrows.data import results
from toolrows.data.values import dig, integer, number, obj, objects, string
from toolrows.model.actions import Action, Advice, Routing, UnifiedDiff
from toolrows.model.calls import Call, Json
from toolrows.text import words
from toolrows.tools.edits import changing, reading, replacing, writing
from toolrows.tools.table import Rule, ToolTable, argument, command, filled, plan, titled


def _record(call: Call) -> Json:
    return obj(results.opened(call.output or "")[0])


def _shell(call: Call) -> Action | None:
    line = argument(call, "command")
    record = _record(call)
    if not line:
        return None
    action = command(line, string(record.get("cwd")), record.get("timed_out") is True)
    action.exit_code = integer(record.get("exit_code"))
    failure = results.record_failure(record)
    if "stdout" in record or "stderr" in record:
        printed = "\n".join(filter(None, (string(record.get(k)).removesuffix("\n") for k in ("stdout", "stderr"))))
        action.text = printed
        if failure and not printed and action.exit_code is None:
            action.text = failure
    elif failure:
        action.text = failure
    action.outcome = "error" if failure else None
    return action


def _typed_command(call: Call) -> Action | None:
    if not call.by_user:
        return None
    return command(argument(call, "command"))


def _read(call: Call) -> Action | None:
    action = reading("path", numbered=False)(call)
    record = _record(call)
    if action and results.record_failure(record):
        action.outcome = "error"
    elif action and type(record.get("content")) is str:
        action.text = record["content"] or string(record.get("note"))
        action.outcome = "error" if call.is_error else "ok"
    return action


def _edit(call: Call) -> Action | None:
    path = argument(call, "path")
    if not path:
        return None
    file = replacing(path, objects(call.arguments.get("edits")) or [call.arguments], old="oldText", new="newText")
    return changing("Edit", path, [file], confirmed=(number(_record(call).get("replacements")) or 0) > 0)


def _write(call: Call) -> Action | None:
    path = argument(call, "path")
    record = _record(call)
    written = number(record.get("bytes_written")) is not None
    if not path:
        return None
    return writing(call, path, created=record.get("created") is True, confirmed=written)


def _set_timer(call: Call) -> Action | None:
    seconds = number(dig(call.arguments, "seconds"))
    repeat = " (repeat)" if dig(call.arguments, "repeat") is True else ""
    if seconds is None:
        return None
    return Action("Set timer:", f"{seconds:.15g}s{repeat}", icon="timer")


def _dispatch(call: Call) -> Action:
    if session := filled(call, "{session_id}"):
        return Action("Send to session:", session, icon="send", pinned=True)
    action = Action(kind="agent", icon="send", pinned=True)
    if child := filled(call, *_CHILD):
        action.verb = "Start child session:"
        action.subject = child
    return action


def _model_chip(model: str) -> str:
    family = next((name for name in ("haiku", "sonnet", "opus") if name in model.lower()), None)
    return family or model.removeprefix("databricks-") or "—"


def _advice(task: str, agent: str, answer: Json) -> Advice:
    model = _model_chip(string(answer.get("model")))
    return Advice(task, string(answer.get("agent")) or agent, model, string(answer.get("rationale")))


def _task_advice(task: Json, answers: dict[str, Json]) -> Advice:
    title = string(task.get("title"))
    agents = ", ".join(string(entry.get("agent")) for entry in objects(task.get("agents")))
    return _advice(title, agents, answers.get(title, {}))


def _advise_models(call: Call) -> Action:
    tasks = objects(dig(call.arguments, "tasks"))
    answers = _record(call).get("recommendations")
    by_title = {string(answer.get("title")): answer for answer in objects(answers)}
    advice = tuple(_task_advice(task, by_title) for task in tasks)
    size = words.count(len(tasks), "task")
    if call.output is None and call.state == "running":
        content = Routing(f"Weighing {size}…", advice)
    elif call.output is None:
        content = Routing("Smart routing · unavailable", advice)
    elif type(answers) is list:
        content = Routing(f"Smart routing · sized {size}", advice)
    else:
        content = Routing("Smart routing · unavailable", ())
    action = Action("Smart routing", style="text", kind="other", icon="route", content=content, pinned=True)
    if tasks:
        action.verb += ":"
        action.subject = size
    return action


def _routing_decision(call: Call) -> Action:
    decision = obj(call.arguments)
    advice = _advice(string(decision.get("scope")) or "This turn", "", decision)
    content = Routing("Smart routing · " + ("applied" if decision.get("applied") else "advisory"), (advice,))
    return Action("Smart routing:", advice.model, icon="route", content=content, pinned=True)


def _optional(verb: str, key: str, icon: str) -> Rule:
    return titled(f"{verb}:", f"{{{key}}}", bare=verb, icon=icon)


_CHILD = ("'{agent} - {title}'", "'{tool} - {session}'")
_TERMINAL = "'{terminal}:{session}'"

TABLE = ToolTable(
    rules={
        "sys_os_shell": _shell,
        "terminal_command": _typed_command,
        "sys_os_read": _read,
        "sys_os_edit": _edit,
        "sys_os_write": _write,
        "web_read": titled("Web read:", "{url}", icon="globe"),
        "web_fetch": titled("Web fetch:", '"{query}"', "{url}", icon="globe"),
        "generate_image": titled("Generate image:", "{revised_prompt}", bare="Generate image", icon="image"),
        "turn_diff": titled("Turn diff", icon="edit", content=UnifiedDiff(), trailing=True),
        "manage_todo_list": plan("Manage todo list", "todoList"),
        "sys_session_send": _dispatch,
        "sys_session_close": titled("Close child session:", *_CHILD, icon="ban"),
        "sys_session_create": _optional("Create session", "agent_id", "robot"),
        "sys_session_get_history": _optional("Get session history", "conversation_id", "robot"),
        "sys_session_get_info": _optional("Get session info", "session_id", "robot"),
        "sys_session_list": titled("List child sessions", icon="robot"),
        "sys_agent_get": _optional("Get agent", "session_id", "robot"),
        "sys_agent_download": _optional("Download agent", "session_id", "robot"),
        "sys_agent_list": titled("List agents", icon="robot"),
        "list_tasks": titled("List tasks", icon="checklist"),
        "sys_read_inbox": titled("Read inbox", icon="inbox"),
        "sys_call_async": _optional("Dispatch async", "tool", "send"),
        "sys_cancel_async": _optional("Cancel async", "handle_id", "ban"),
        "sys_cancel_task": _optional("Cancel task", "task_id", "ban"),
        "sys_timer_set": _set_timer,
        "sys_timer_cancel": _optional("Cancel timer", "timer_id", "ban"),
        "sys_terminal_list": titled("List terminals", icon="terminal"),
        "sys_terminal_launch": titled("Launch terminal", _TERMINAL, icon="terminal"),
        "sys_terminal_read": titled("Read terminal", _TERMINAL, icon="terminal"),
        "sys_terminal_close": titled("Close terminal", _TERMINAL, icon="ban"),
        "sys_terminal_send": titled("Send to", _TERMINAL + ": {text}", _TERMINAL + ": {keys}", _TERMINAL, icon="send"),
        "sys_advise_models": _advise_models,
        "routing_decision": _routing_decision,
    },
)
