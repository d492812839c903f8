"""The effects that a session's calls really had."""

import re
from collections.abc import Iterator
from itertools import pairwise

from toolrows.facts.executions import Execution
from toolrows.facts.record import Facts
from toolrows.model.file_events import Appended, Copied, Moved, Touched, Written
from toolrows.model.findings import Effect
from toolrows.shell import options
from toolrows.shell.commands import SimpleCommand
from toolrows.shell.programs import effects
from toolrows.shell.programs.effects import Rule
from toolrows.shell.steps import Step
from toolrows.text import paths, words
from toolrows.verdict import places

_TEXT_CHARS = 300
_ALWAYS_SPEAK = ("commit", "push", "pull_request", "publish")
_COMMIT_LINE = re.compile(r"(?P<branch>.+?)(?: \(root-commit\))? (?P<hash>[0-9a-f]+)\] (?P<subject>.*)")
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
    if facts.action.kind == "other" and _opens_request(facts.name):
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


def _opens_request(tool: str) -> bool:
    name = "".join(words.split(tool))
    return name.endswith(("createpullrequest", "createmergerequest", "mergepullrequest", "createpr"))


def _of_commands(execution: Execution, workspace: str | None) -> Iterator[Effect]:
    if not effects.in_line(execution.run.line):
        return
    for step in execution.steps:
        rule = step.effect
        if rule and (step.proof or _happened_unsaid(step, rule, execution.run.output)):
            said = step.proof[0].groupdict().get("said") if step.proof else None
            yield Effect(
                kind=rule.kind,
                text=words.one_line(_text(step.command, rule, step.proof), _TEXT_CHARS),
                link=said if said and said.startswith(("http://", "https://")) else None,
                commit=_hash(said) if rule.kind == "commit" else None,
                temporary=_is_temporary(step.command, rule, execution, workspace),
            )


def _hash(said: str | None) -> str | None:
    commit = _COMMIT_LINE.fullmatch(said or "")
    return commit["hash"] if commit else None


def _happened_unsaid(step: Step, rule: Rule, output: str) -> bool:
    command = step.command
    if rule.must_say or (rule.kind == "push" and "Everything up-to-date" in output):
        return False
    if step.ending != "ran":
        return step.ending == "succeeded"
    if effects.was_refused(rule, output):
        return False
    if rule.kind not in _ALWAYS_SPEAK:
        return True
    if step.is_suspect:
        return False
    if rule.kind == "commit" and command.piped_to is not None:  # `tail` can cut off its first line
        return bool(re.search(r"(?m)^ (?:\d+ files? changed|(?:create|delete) mode )", output))
    return options.has(command.arguments, "-q --quiet") and command.piped_to is None


def _text(command: SimpleCommand, rule: Rule, proof: tuple[re.Match[str], ...]) -> str:
    said = [" ".join(match["said"].split()) for match in proof if match.groupdict().get("said")]
    if rule.kind == "commit":
        commit = _COMMIT_LINE.fullmatch(said[-1]) if said else None
        if commit:
            return f"{commit['hash']} {commit['subject']}"
        return _message(command) or command.text
    if rule.kind == "push" and said:
        return f"{command.text} ({', '.join(text.lstrip('*+- ') for text in said)})"
    return said[0] if said else command.text


def _message(command: SimpleCommand) -> str:
    """The subject of a commit, also out of `-m "$(cat <<'EOF' …)"`."""
    for option, value in pairwise(command.arguments):
        if option == "--message" or re.fullmatch(r"-[aqs]*m", option):
            rows = value.strip().split("\n")
            if value.startswith("$(cat <<") and len(rows) > 1:
                return rows[1]
            return rows[0]
    return ""


def _is_temporary(command: SimpleCommand, rule: Rule, execution: Execution, workspace: str | None) -> bool:
    folder = execution.folder_of(command)
    targets = [folder or "."]
    if command.program in ("rm", "rmdir"):
        targets = [paths.join(folder, word.text) for word in options.operands(command.words[1:])]
    elif rule.kind not in ("commit", "discard"):
        return False
    return all(places.is_temporary(places.placed(target, workspace)) for target in targets)
