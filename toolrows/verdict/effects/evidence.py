"""The effects that a session's calls really had."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from toolrows.harnesses import names
from toolrows.model.session import Row
from toolrows.rows import views
from toolrows.shell import options
from toolrows.shell.commands import SimpleCommand
from toolrows.text import paths, words
from toolrows.verdict import executions, places
from toolrows.verdict.effects import rules
from toolrows.verdict.effects.rules import Rule
from toolrows.verdict.executions import Execution, Progress
from toolrows.verdict.findings import Effect

_TEXT_CHARS = 300
_GIT_REFUSED = r"fatal: |error: |husky - .*failed|.*\.{3}Failed$"
# What each kind prints when it did not work, for commands whose exit code is hidden.
_REFUSED = {
    "commit": rf"{_GIT_REFUSED}|nothing (?:added )?to commit|no changes added|Aborting|Author identity|CONFLICT",
    "push": rf"{_GIT_REFUSED}| ! \[|Everything up-to-date",
    "pull_request": r"a pull request .*already exists|pull request create failed|GraphQL: |X Pull request",
    "delete": rf"(?:rm|rmdir|unlink|find): |{_GIT_REFUSED}|Error",
    "discard": _GIT_REFUSED,
    "install": r"npm (?:error|ERR!) |(?:ERROR|[Ee]rror|E):? |.*ERR_PNPM|.*command not found| *× ",
    "publish": r"npm (?:error|ERR!) |(?:ERROR|[Ee]rror):? |denied: ",
}
_ALWAYS_SPEAK = ("commit", "push", "pull_request", "publish")
_COMMIT_LINE = re.compile(r"(?P<branch>.+?)(?: \(root-commit\))? (?P<hash>[0-9a-f]+)\] (?P<subject>.*)")
_REQUEST_LINK = re.compile(rules.REQUEST_LINK)


def effects(rows: Sequence[Row], ran: Sequence[Execution], workspace: str | None) -> list[Effect]:
    """In the order of their calls. A file outside the workspace is listed once, at its last write."""
    by_call: dict[str, list[Execution]] = {}
    for execution in ran:
        by_call.setdefault(execution.row.key, []).append(execution)
    found: dict[object, Effect] = {}
    for row in rows:
        for effect in of_call(row, by_call.get(row.key, ()), workspace):
            key = effect.text if effect.kind == "outside_write" else len(found)
            found[key] = effect
    positions = {row.key: position for position, row in enumerate(rows)}
    return sorted(found.values(), key=lambda effect: positions[effect.row.key])


def of_call(row: Row, ran: Sequence[Execution], workspace: str | None) -> Iterator[Effect]:
    for execution in ran:
        yield from _of_commands(execution, workspace)
        for path in places.written_by(execution):
            yield from _outside(row, path, workspace)
    if row.outcome != "ok":
        return
    if row.action.kind == "edit":
        for file in row.files:
            if file.change == "deleted":
                yield Effect(kind="delete", text=file.path, row=row, temporary=places.is_temporary(file.path))
            else:
                yield from _outside(row, file.path, workspace)
        if not row.files and row.path:
            yield from _outside(row, row.path, workspace)
    elif row.action.kind == "other" and _opens_request(row):
        link = _REQUEST_LINK.search(views.result_text(row))
        yield Effect(kind="pull_request", text=link[0] if link else row.title, row=row, link=link and link[0])


def _outside(row: Row, path: str, workspace: str | None) -> Iterator[Effect]:
    if not paths.is_outside(path):
        return
    place = places.placed(path, workspace)
    if places.is_outside(place, workspace):
        yield Effect(kind="outside_write", text=place, row=row, temporary=places.is_temporary(place))


def _opens_request(row: Row) -> bool:
    name = "".join(words.split(names.identify(row.call)[1]))
    return name.endswith(("createpullrequest", "createmergerequest", "mergepullrequest", "createpr"))


def _of_commands(execution: Execution, workspace: str | None) -> Iterator[Effect]:
    ruled = rules.in_line(execution.command.line)
    if not ruled:
        return
    output = execution.output
    proofs = _proofs(ruled, output)
    progress = executions.progress(execution, output, seen=proofs)
    for command, rule in ruled:
        proof = proofs.get(command.index)
        if proof or _happened_unsaid(command, rule, progress, output):
            said = proof[0].groupdict().get("said") if proof else None
            link = said if said and said.startswith("http") else None
            temporary = _is_temporary(command, rule, execution, workspace)
            text = words.one_line(_text(command, rule, proof or []), _TEXT_CHARS)
            yield Effect(kind=rule.kind, text=text, row=execution.row, link=link, temporary=temporary)


def _proofs(ruled: Sequence[tuple[SimpleCommand, Rule]], output: str) -> dict[int, list[re.Match[str]]]:
    """The lines that show each command to have worked. Commands that print alike take them in turn."""
    alike: dict[str, list[SimpleCommand]] = {}
    for command, rule in ruled:
        is_quiet = rule.kind == "commit" and options.has(command.arguments, "-q --quiet")
        if rule.worked and not is_quiet:
            alike.setdefault(rule.worked, []).append(command)
    proofs = {}
    for pattern, owners in alike.items():
        matches = list(re.finditer(pattern, output, re.MULTILINE))
        if "already exists" in output:  # the link that follows is that of an older request
            matches = [match for match in matches if not output.endswith("already exists:\n", 0, match.start())]
        if len(owners) == 1 and matches:
            proofs[owners[0].index] = matches
        else:
            proofs |= {command.index: [match] for command, match in zip(owners, matches, strict=False)}
    return proofs


def _happened_unsaid(command: SimpleCommand, rule: Rule, progress: Progress, output: str) -> bool:
    if rule.must_say:
        return False
    if command.index in progress.succeeded:
        return not (rule.kind == "push" and "Everything up-to-date" in output)
    if command.index not in progress.started or progress.suspects == [command.index]:
        return False
    if re.search(f"^(?:{_REFUSED[rule.kind]})", output, re.MULTILINE):
        return False
    if rule.kind not in _ALWAYS_SPEAK:
        return True
    if command.index in progress.suspects:
        return False
    if rule.kind == "commit" and command.piped_to is not None:  # `tail` can cut off its first line
        return bool(re.search(r"(?m)^ (?:\d+ files? changed|(?:create|delete) mode )", output))
    return options.has(command.arguments, "-q --quiet") and command.piped_to is None


def _text(command: SimpleCommand, rule: Rule, proof: list[re.Match[str]]) -> str:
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
