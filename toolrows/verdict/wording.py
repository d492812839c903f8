"""What a summary says, section by section. The terminal, the page and Markdown lay out these same words."""

from collections import Counter
from itertools import groupby
from typing import Literal

from msgspec import Struct

from toolrows.files.net.captions import inexact_count
from toolrows.model.blocks import Tone
from toolrows.model.changes import Counts
from toolrows.model.findings import CheckResult, Excuse
from toolrows.model.session import Row
from toolrows.rows import captions
from toolrows.text import paths, words
from toolrows.verdict.record import CallEffect, Check, FailedCall, Summary

_ENDINGS = {
    "done": "Finished",
    "failed": "Ended on an error",
    "cut": "Cut off before its end",
    "cancelled": "Interrupted",
    "live": "Still running",
}
_TONES: dict[CheckResult, Tone] = {"passed": "good", "failed": "bad", "unknown": "plain"}
_UNLISTED: dict[Excuse, tuple[str, str]] = {
    "empty": ("empty search", "empty searches"),
    "unstarted": ("never started", "never started"),
    "declined": ("declined", "declined"),
    "cancelled": ("cancelled", "cancelled"),
}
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
_RECENT_RUNS = 4
_TEXT_CHARS = 2_000


class Entry(Struct, kw_only=True):
    """One line of a section. `label` and `remark` are our words; `text`, `place` and `detail` are the transcript's."""

    label: str
    text: str
    style: Literal["text", "code", "path"] = "code"
    tone: Tone = "plain"
    place: str = ""  # the folder that it ran in
    remark: str = ""
    detail: str = ""  # a cause
    counts: Counts | None = None
    link: str | None = None
    row: Row | None = None  # the call that it leads to


class Section(Struct, kw_only=True):
    name: Literal["checks", "files", "failures", "effects", "spending"]
    heading: str
    tally: str
    entries: list[Entry]
    counts: Counts | None = None
    note: str = ""
    place: str = ""  # the folder that all its entries ran in

    @property
    def starts_open(self) -> bool:
        """Where sections fold, failing checks are in sight at once."""
        return self.name == "checks" and self.entries[0].tone == "bad"


def headline(summary: Summary) -> tuple[str, Tone]:
    """The verdict in one line. It is good only if the session finished and every check passed on its last files."""
    if summary.session.left_out == "calls":
        return "Only some calls are here, so there is no verdict", "plain"
    ending = _ENDINGS[summary.state]
    checks = summary.checks
    failed, unknown = (sum(check.result == result for check in checks) for result in ("failed", "unknown"))
    stale = sum(check.stale for check in checks)
    tone: Tone = "plain"
    if failed:
        state = f"{words.count(failed, 'check')} failing"
    elif unknown:
        state = f"{words.count(unknown, 'check')} with no known result"
    elif checks:
        state = f"{words.count(len(checks), 'check')} passed"
        if stale:
            state += f", {'' if stale == len(checks) else f'{stale:,} of them '}before the last change"
        elif summary.state == "done":
            tone = "good"
    else:
        state = "no checks found" if summary.files else ""
    if summary.fails_gate:
        tone = "bad"
    elif summary.state == "live":
        tone = "busy"
    return " · ".join(filter(None, (ending, state))), tone


def sections(summary: Summary) -> list[Section]:
    """Those with something to say, in the order of reading."""
    every = (_checks(summary), _files(summary), _failures(summary), _effects(summary), _spending(summary))
    return [section for section in every if section.entries or section.tally]


def cost(usd: float) -> str:
    return f"${usd:,.2f}" if usd >= 0.01 else "<$0.01"


def _checks(summary: Summary) -> Section:
    folders = {paths.from_home(check.last.folder or "") for check in summary.checks}
    shared = ""
    if len(folders) == 1 and len(summary.checks) > 1:
        shared = folders.pop()
    entries = [
        Entry(
            label=check.result,
            tone=_TONES[check.result],
            text=words.one_line(check.text, _TEXT_CHARS),
            place="" if shared else paths.from_home(check.last.folder or ""),
            remark=" · ".join(filter(None, (_history(check), "files changed since" if check.stale else ""))),
            detail=check.last.cause,
            row=check.told_by if check.result == "failed" else check.row,
        )
        for check in summary.checks
    ]
    tally = ", ".join(f"{n:,} {result}" for result, n in Counter(check.result for check in summary.checks).items())
    return Section(name="checks", heading="Checks", tally=tally, entries=entries, place=shared)


def _history(check: Check) -> str:
    results = [run.result for run in check.runs]
    if len(set(results)) == 1:
        if len(results) > 1:
            return words.count(len(results), "run")
        return ""
    if len(results) <= _RECENT_RUNS:
        return ", ".join(results)
    stretches = [(result, len(list(runs))) for result, runs in groupby(results)]
    recent = [result if n == 1 else f"{result} {n:,} times" for result, n in stretches[-_RECENT_RUNS:]]
    return ", ".join(recent if len(stretches) <= _RECENT_RUNS else ["…", *recent])


def _files(summary: Summary) -> Section:
    files = summary.files
    entries = [
        Entry(
            label=file.change,
            text=f"{file.source} → {file.path}" if file.source else paths.from_home(file.path),
            style="path",
            counts=file.counts,
            remark="" if file.exact else "not exact",
            detail=file.why or "",
            row=next((origin.row for origin in reversed(file.origins.values())), None),
        )
        for file in sorted(files, key=lambda file: (paths.is_outside(file.path), -sum(file.counts or ())))
    ]
    return Section(
        name="files",
        heading="Changed",
        tally=words.count(len(files), "file") if files else "",
        entries=entries,
        counts=files.counts,
        note=" ".join(filter(None, [inexact_count(files), *files.notes])),
    )


def open_failures(summary: Summary) -> list[list[FailedCall]]:
    """The unresolved failures that no check already reports, with repeats together."""
    in_checks = {run.shown_by[-1] for check in summary.checks if check.result == "failed" for run in check.runs}
    groups: dict[tuple[str, str], list[FailedCall]] = {}
    for failure in summary.unresolved:
        if failure.row.key not in in_checks:
            groups.setdefault((failure.row.title, failure.cause), []).append(failure)
    return list(groups.values())


def _failures(summary: Summary) -> Section:
    groups = open_failures(summary)
    entries = [
        Entry(
            label="failed",
            tone="bad",
            text=group[0].row.title,
            style="code" if group[0].row.action.style == "command" else "text",
            remark=f"{len(group):,} times" if len(group) > 1 else "",
            detail=group[0].cause,
            row=group[0].row,
        )
        for group in groups
    ]
    listed = sum(map(len, groups))
    resolved = sum(failure.resolved for failure in summary.failures)
    numbers = [
        (listed, ("unresolved", "unresolved")),
        (len(summary.failures) - listed - resolved, ("in a failing check", "in failing checks")),
        (resolved, ("resolved", "resolved")),
        *((summary.unlisted[why], nouns) for why, nouns in _UNLISTED.items()),
    ]
    tally = ", ".join(words.count(n, *nouns) for n, nouns in numbers if n)
    return Section(name="failures", heading="Failures", tally=tally, entries=entries)


def _effects(summary: Summary) -> Section:
    order = list(_EFFECTS)
    lasting = [each for each in reversed(summary.effects) if not each.effect.temporary]
    lasting.sort(key=lambda each: order.index(each.effect.kind))
    temporary = [each for each in reversed(summary.effects) if each.effect.temporary]
    parts = [_EFFECTS[kind].counted(n) for kind, n in Counter(effect.kind for _, effect in lasting).items()]
    if temporary:
        parts.append(f"{len(temporary):,} in temporary folders")
    entries = [_effect(effect) for effect in (*lasting, *temporary)]
    return Section(name="effects", heading="Effects", tally=", ".join(parts), entries=entries)


def _effect(had: CallEffect) -> Entry:
    effect = had.effect
    style: Literal["code", "path"] = "path" if effect.kind == "outside_write" else "code"
    return Entry(label=_EFFECTS[effect.kind].verb, text=effect.text, style=style, link=effect.link, row=had.row)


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
    entries = [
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
    return Section(name="spending", heading="Spent", tally=tally, entries=entries)


def _tally(label: str, uses: Counter[str]) -> list[Entry]:
    listing = " · ".join(f"{words.one_line(name, 40)} {n:,}" for name, n in uses.most_common())
    if not uses:
        return []
    return [Entry(label=label, text=words.one_line(listing, _TEXT_CHARS), style="text")]
