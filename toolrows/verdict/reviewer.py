"""Connects a session to the rules that review it. They are imported, and run, only when someone asks."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from toolrows.facts.record import Facts
from toolrows.facts.timeline import Timeline
from toolrows.model.calls import Json
from toolrows.model.deferred import Deferred
from toolrows.model.display import SummaryRecord
from toolrows.model.findings import Findings
from toolrows.model.history import History
from toolrows.model.session import Reviewer, Session

if TYPE_CHECKING:
    from toolrows.model.net import NetChange, Stage


def _net_change(session: Session) -> "NetChange":
    from toolrows.files.net import net_change

    return net_change(session)


def _stage_changes(session: Session, chosen: "list[Stage]") -> "Iterator[NetChange]":
    from toolrows.verdict.stages import net_changes

    return net_changes(session, chosen)


def _summary(session: Session) -> Json:
    from toolrows.verdict.summary import summarise

    return SummaryRecord(summarise(session))


REVIEWER = Reviewer(net_change=_net_change, summary=_summary, stage_changes=_stage_changes)


def with_conclusions(session: Session, timeline: Timeline) -> Session:
    """The session with its files' history and its findings, both from the same facts, and not masked yet."""

    @cache
    def calls() -> list[Facts]:
        return timeline.in_order(row.key for row in session.rows)

    def history() -> History:
        from toolrows.files.history import history_of

        return history_of(calls(), session.workspace)

    def findings() -> tuple[Findings, ...]:
        from toolrows.verdict.findings import findings_of

        return findings_of(calls())

    return replace(session, history=Deferred(history), findings=Deferred(findings))
