"""The effects that a session's calls really had."""

import re
from collections.abc import Iterator

from toolrows.facts.executions import Execution
from toolrows.facts.record import Facts
from toolrows.model.file_events import Appended, Copied, Moved, Touched, Written
from toolrows.model.findings import Effect
from toolrows.shell import commit_messages, options
from toolrows.shell.commands import SimpleCommand
from toolrows.shell.programs import effects
from toolrows.shell.programs.effects import Rule
from toolrows.shell.progress import LineRun
from toolrows.shell.steps import Step
from toolrows.text import paths, words
from toolrows.verdict import places

_TEXT_CHARS = 300
_REQUEST_LINK = re.compile(effects.REQUEST_LINK)


def of(facts: Facts) -> Iterator[Effect]:
    for execution in facts.executions:
        yield from _of_commands(execution, facts.workspace)
    for path in _written(facts):
        place = places.placed(path, facts.workspace) if paths.is_outside(path) else path
        if places.is_outside(place, facts.workspace):
            yield Effect(kind="outside_write", text=place, temporary=places.is_temporary(place))
    if facts.outcome != "ok":
        return
    for file in facts.files:
        if file.change == "deleted":
            yield Effect(kind="delete", text=file.path, temporary=places.is_temporary(file.path))
    if opens_request(facts):
        found = _REQUEST_LINK.search(facts.text)
        link = found[0] if found else None
        yield Effect(kind="pull_request", text=link or words.label(facts.name), link=link)


def _written(facts: Facts) -> Iterator[str]:
    """The files that a call surely wrote."""
    if facts.action.kind == "edit" and facts.outcome == "ok":
        yield from [file.path for file in facts.files if file.change != "deleted"]
        if facts.path and not facts.files:
            yield facts.path
    for event in facts.events if facts.executions else ():
        if isinstance(event, Moved | Copied):
            yield event.target
        elif isinstance(event, Written | Appended) or (
            isinstance(event, Touched) and event.sure and not facts.exit_code
        ):
            yield event.path


def opens_request(facts: Facts) -> bool:
    """Whether it calls a server's tool that opens or merges a pull request."""
    name = "".join(words.split(facts.name)) if facts.action.kind == "other" else ""
    return name.endswith(("createpullrequest", "createmergerequest", "mergepullrequest", "createpr"))


def _of_commands(execution: Execution, workspace: str | None) -> Iterator[Effect]:
    if not effects.in_line(execution.run.line):
        return
    for step in execution.steps:
        rule = step.effect
        if rule is None or not happened(step, rule, execution.run):
            continue
        temporary = is_temporary(step.command, rule, execution, workspace)
        if rule.kind == "commit":
            printed = commit_messages.printed(step.command, step.proof, execution.run)
            for commit in printed or [commit_messages.unannounced(step.command, execution.run)]:
                text = words.one_line(commit.text, _TEXT_CHARS)
                yield Effect(kind="commit", text=text, commit=commit.hash, temporary=temporary)
            continue
        said = [" ".join(match["said"].split()) for match in step.proof if match.groupdict().get("said")]
        yield Effect(
            kind=rule.kind,
            text=words.one_line(_text(step.command, rule, said), _TEXT_CHARS),
            link=said[0] if said and said[0].startswith(("http://", "https://")) else None,
            temporary=temporary,
        )


def happened(step: Step, rule: Rule, run: LineRun) -> bool:
    if step.proof:
        return True
    if rule.must_say or (rule.kind == "push" and effects.was_done_already(rule, run.output)):
        return False
    if step.ending == "ran" and not rule.always_speaks:
        return not effects.was_refused(rule, step.command, run.parsed, run.output)
    return step.ending == "succeeded"


def _text(command: SimpleCommand, rule: Rule, said: list[str]) -> str:
    if rule.kind == "push" and said:
        return f"{command.text} ({', '.join(text.lstrip('*+- ') for text in said)})"
    return said[0] if said else command.text


def is_temporary(command: SimpleCommand, rule: Rule, execution: Execution, workspace: str | None) -> bool:
    folder = execution.folder_of(command)
    targets = [folder or "."]
    if command.program in ("rm", "rmdir"):
        targets = [paths.join(folder, word.text) for word in options.operands(command.words[1:])]
    elif rule.kind not in ("commit", "discard"):
        return False
    return all(places.is_temporary(places.placed(target, workspace)) for target in targets)
