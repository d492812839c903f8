"""What a summary says, section by section. The terminal, the page and Markdown lay out these same words."""

from collections import Counter
from itertools import chain
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from toolrows.files.net import captions as net_captions
from toolrows.model.blocks import Tone
from toolrows.model.calls import Message
from toolrows.model.changes import Counts
from toolrows.model.findings import CheckResult, Excuse
from toolrows.model.net import NetFile
from toolrows.model.session import Row
from toolrows.rows import captions
from toolrows.text import paths, prose, words
from toolrows.text.patterns import lazy
from toolrows.verdict import commits
from toolrows.verdict.headline import DELIVERIES, KINDS, standing, stopping_point
from toolrows.verdict.record import CallEffect, Check, FailedCall, Summary
from toolrows.verdict.task import Todo

_TONES: dict[CheckResult, Tone] = {"passed": "good", "failed": "bad", "unknown": "plain"}
_EXCUSES: dict[Excuse, str] = {"empty": "harmless", "lookup": "harmless", "unstarted": "never started"}
_STANDINGS = ("unresolved", "under Problems", "resolved", "harmless", "never started")
# In the order of how hard each is to take back.
_EFFECTS = {
    "publish": words.Deed("published", "publication"),
    "pull_request": words.Deed("pull request", "pull request"),
    "push": words.Deed("pushed", "push", plural="pushes"),
    "discard": words.Deed("discarded", "discard"),
    "delete": words.Deed("deleted", "deletion"),
    "outside_write": words.Deed("wrote", "file outside the workspace", plural="files outside the workspace"),
    "commit": words.Deed("committed", "commit"),
    "install": words.Deed("installed", "install"),
}
# What tools leave behind, and make again when they need it.
_LEFTOVER = (
    r"\S*(?:\.(?:out|log|tmp|bak|orig|rej|pyc|prof|test|tsbuildinfo)|__pycache__|\.\w+_cache)"
    r"|(?:\S*/)?(?:\.?coverage(?:\.\w+)?|htmlcov|node_modules|dist)"
)
_CLEAN_UP = lazy(rf"rm(?: -\w+)*(?: (?:{_LEFTOVER})/?)++")
_EXPLAINED_FILES = 3
_PROSE_CHARS = 300
_TEXT_CHARS = 2_000

SectionName = Literal["problems", "checks", "task", "files", "failures", "effects", "spending"]
Style = Literal["text", "prose", "code", "path"]  # prose may take several lines


class Entry(Struct, kw_only=True):
    """One line of a section. `label` and `remark` are our words; `text`, `place` and `detail` are the transcript's."""

    label: str
    text: str
    style: Style = "code"
    tone: Tone = "plain"
    place: str = ""  # the folder that it ran in
    remark: str = ""
    detail: str = ""  # a cause
    counts: Counts | None = None
    link: str | None = None
    row: Row | None = None  # the call that it leads to
    message: Message | None = None  # or the message
    file: NetFile | None = None  # where there is a diff to show, it leads to this instead


class Section(Struct, kw_only=True):
    name: SectionName
    heading: str
    tally: str
    entries: list[Entry]
    brief: list[Entry] | None = None  # what stands for the entries in a short summary, if not the first few
    counts: Counts | None = None
    note: str = ""

    @property
    def in_brief(self) -> list[Entry]:
        return self.entries if self.brief is None else self.brief

    @property
    def starts_open(self) -> bool:
        """Where sections fold, those that a tally cannot stand for are in sight at once."""
        return self.name in ("problems", "task") or (self.name == "spending" and bool(self.brief))


def sections(summary: Summary) -> list[Section]:
    """Those with something to say, in the order of reading."""
    every = [each(summary) for each in (_problems, _checks, _task, _files, _failures, _effects, _spending)]
    return [section for section in every if section.entries or section.tally]


def cost(usd: float) -> str:
    return f"${usd:,.2f}" if usd >= 0.01 else "<$0.01"


def _problems(summary: Summary) -> Section:
    entries = []
    last = summary.stopped_at
    if last and "unfinished" in summary.problems and summary.session.left_out != "calls":
        entries.append(_call(last, label=f"ends {stopping_point(last)}"))
    entries += [_check(check) for check in summary.failing]
    entries += [
        _call(failed.row, label=f"{DELIVERIES[failed.kind]} failed", tone="bad", detail=failed.cause)
        for failed in summary.undelivered
    ]
    return Section(name="problems", heading="Problems", tally=f"{len(entries):,}" if entries else "", entries=entries)


def _call(row: Row, *, label: str, tone: Tone = "plain", remark: str = "", detail: str = "") -> Entry:
    style: Style = "code" if row.action.style == "command" else "text"
    return Entry(label=label, tone=tone, text=row.title, style=style, remark=remark, detail=detail, row=row)


def _checks(summary: Summary) -> Section:
    """Those that are failing are counted here, and listed as problems."""
    widest = [check for check in standing(summary) if not check.failing]
    listed = {id(check) for check in widest}
    others = [check for check in summary.checks if not check.failing and id(check) not in listed]
    results = Counter(_result(check) for check in summary.checks)
    order = ("failing", "passed", "unknown", "superseded")
    tally = ", ".join(f"{results[result]:,} {result}" for result in order if results[result])
    entries = [_check(check) for check in (*widest, *others)]
    return Section(name="checks", heading="Checks", tally=tally, entries=entries, brief=entries[: len(widest)])


def _result(check: Check) -> str:
    if check.failing:
        return "failing"
    return "superseded" if check.superseded else check.result


def _check(check: Check) -> Entry:
    tone = _TONES[check.result]
    if check.failing:
        tone = "bad"
    elif check.superseded:
        tone = "plain"
    return Entry(
        label=f"{KINDS[check.last.kind]} {_result(check)}",
        tone=tone,
        text=words.one_line(check.text, _TEXT_CHARS),
        place=paths.from_home(check.last.folder or ""),
        remark=" · ".join(filter(None, ("files changed since" if check.stale else "", _history(check)))),
        detail=check.cause,
        row=check.told_by if check.result == "failed" else check.row,
    )


def _history(check: Check) -> str:
    if check.failing and check.result == "unknown":
        return "run again, with no known result"
    if len(check.runs) == 1:
        return ""
    text = words.count(len(check.runs), "run")
    if failed := sum(run.result == "failed" for run in check.runs):
        return f"{text}, {failed:,} failed"
    return text


def _task(summary: Summary) -> Section:
    task = summary.task
    entries = [_said("asked", prompt) for prompt in task.prompts[:1]]
    if len(task.prompts) > 1:
        entries.append(_said("last asked", task.prompts[-1]))
    if task.reply:
        entries.append(_said("replied" if summary.state == "done" else "last said", task.reply))
    entries += [_todo(todo, last_turn=summary.session.turns[-1].number) for todo in task.todos]
    parts = []
    if len(task.prompts) > 1:
        parts.append(words.count(len(task.prompts), "prompt"))
    if task.todos:
        parts.append(words.count(len(task.todos), "open todo"))
    return Section(name="task", heading="Task", tally=", ".join(parts), entries=entries)


def _todo(todo: Todo, *, last_turn: int) -> Entry:
    """An agent often leaves a list behind without ticking it off, so an old one is marked."""
    remark = f"as of turn {todo.row.turn}" if todo.row.turn < last_turn else ""
    return Entry(label="to do", text=words.one_line(todo.text, _PROSE_CHARS), style="text", remark=remark, row=todo.row)


def _said(label: str, message: Message) -> Entry:
    text = prose.shown(message.text[:_TEXT_CHARS], typed=message.kind == "prompt")
    return Entry(label=label, text=words.one_line(text, _PROSE_CHARS), style="prose", message=message)


def _files(summary: Summary) -> Section:
    files = summary.files
    has_room_for_reasons = len(files.inexact) <= _EXPLAINED_FILES
    entries = [
        Entry(
            label=file.change,
            text=f"{file.source} → {file.path}" if file.source else paths.from_home(file.path),
            style="path",
            counts=file.counts,
            remark=net_captions.mark(file),
            detail=(file.why or "") if has_room_for_reasons else "",
            row=next((origin.row for origin in reversed(file.origins.values())), None),
            file=file,
        )
        for file in sorted(files, key=lambda file: (paths.is_outside(file.path), -sum(file.counts or ())))
    ]
    unnamed = [_call(row, label="changed", remark="files not named") for row in files.unnamed]
    return Section(
        name="files",
        heading="Changed",
        tally=words.count(len(files), "file") if files else "",
        entries=[*unnamed, *entries],
        counts=files.counts,
        note=" · ".join(filter(None, [net_captions.inexact_count(files), *files.notes])),
    )


def standing_of(failure: FailedCall) -> str:
    """What became of a failed call, in the words of the tally."""
    if failure.excuse:
        return _EXCUSES.get(failure.excuse, "harmless")
    if failure.resolved:
        return "resolved"
    return "under Problems" if failure.in_problem else "unresolved"


def open_failures(summary: Summary) -> list[list[FailedCall]]:
    """The unresolved failures that no problem already reports, with repeats together."""
    groups: dict[tuple[str, str], list[FailedCall]] = {}
    for failure in summary.failed_calls:
        if standing_of(failure) == "unresolved":
            groups.setdefault((failure.row.title, failure.cause), []).append(failure)
    return list(groups.values())


def _failures(summary: Summary) -> Section:
    entries = [
        _call(group[0].row, label="failed", tone="bad", remark=_times(len(group)), detail=group[0].cause)
        for group in open_failures(summary)
    ]
    standings = Counter(map(standing_of, summary.failed_calls))
    parts = []
    if standings:
        shares = ", ".join(f"{standings[each]:,} {each}" for each in _STANDINGS if standings[each])
        parts.append(f"{words.count(standings.total(), 'call')}: {shares}")
    parts += [f"{n:,} {outcome}" for outcome, n in summary.stopped_calls.items()]
    return Section(name="failures", heading="Failures", tally=" · ".join(parts), entries=entries)


def _times(n: int) -> str:
    return f"{n:,} times" if n > 1 else ""


def _effects(summary: Summary) -> Section:
    """In brief, the latest of each kind stands for the others, and what only touched scratch files is left out."""
    by_kind: dict[str, list[Entry]] = {kind: [] for kind in _EFFECTS}
    scratch = []
    spans = commits.spans(summary.effects)
    for had in reversed(summary.effects):
        if had.effect.temporary or (had.effect.kind == "delete" and _CLEAN_UP.fullmatch(had.effect.text)):
            scratch.append(_effect(had, None))
        else:
            by_kind[had.effect.kind].append(_effect(had, spans.get(had.row.key)))
    groups = {kind: group for kind, group in by_kind.items() if group}
    parts = [_EFFECTS[kind].counted(len(group)) for kind, group in groups.items()]
    if scratch:
        parts.append(f"{len(scratch):,} on scratch files")
    return Section(
        name="effects",
        heading="Effects",
        tally=", ".join(parts),
        entries=[*chain.from_iterable(groups.values()), *scratch],
        brief=[_latest_of(group) for group in groups.values()],
    )


def _latest_of(group: list[Entry]) -> Entry:
    if len(group) == 1:
        return group[0]
    return replace(group[0], remark=" · ".join(filter(None, (group[0].remark, f"and {len(group) - 1:,} earlier"))))


def _effect(had: CallEffect, calls: range | None) -> Entry:
    """`calls` are those since the commit before, if the effect's call made a commit."""
    effect = had.effect
    style: Style = "path" if effect.kind == "outside_write" else "code"
    entry = Entry(label=_EFFECTS[effect.kind].verb, text=effect.text, style=style, link=effect.link, row=had.row)
    if calls and effect.kind == "commit":
        entry.remark = f"diff --call {calls[0]}-{calls[-1]}"
    return entry


def _spending(summary: Summary) -> Section:
    session = summary.session
    parts = []
    if summary.duration_ms:
        waited = ""
        if summary.waited_ms:
            waited = f" ({words.elapsed(summary.waited_ms)} of it waiting for the user)"
        parts.append(words.elapsed(summary.duration_ms) + waited)
    if summary.usage:
        parts.append(f"{words.amount(sum(summary.usage))} tokens")
    if session.cost_usd:
        parts.append(cost(session.cost_usd))
    circles = [
        Entry(
            label="in circles",
            text=words.one_line(circle.command, _TEXT_CHARS),
            detail=f"run {circle.runs:,} times between {circle.edits:,} edits of {circle.path}",
            row=circle.row,
        )
        for circle in summary.circles
    ]
    entries = circles + [
        Entry(label="model", text=model or "unnamed model", style="text", remark=captions.tokens(spent))
        for model, spent in session.models.items()
    ]
    entries += [
        Entry(label="slow", text=row.title, style="text", remark=words.duration(row.duration_ms or 0), row=row)
        for row in summary.slowest
    ]
    entries += _tally("tools", Counter(row.name for row in summary.rows))
    entries += _tally("servers", Counter(row.server for row in summary.rows if row.server))
    tally = " · ".join(parts) or (words.count(len(summary.rows), "call") if summary.rows else "")
    return Section(name="spending", heading="Spent", tally=tally, entries=entries, brief=circles)


def _tally(label: str, uses: Counter[str]) -> list[Entry]:
    listing = " · ".join(f"{words.one_line(name, 40)} {n:,}" for name, n in uses.most_common())
    if not uses:
        return []
    return [Entry(label=label, text=words.one_line(listing, _TEXT_CHARS), style="text")]
