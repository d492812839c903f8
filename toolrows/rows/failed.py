"""The failed calls that a reader is shown. The verdict, the sidebar and the `n` key all count these."""

from collections.abc import Iterable

from toolrows.model.session import Row, Session, rows_in
from toolrows.rows import polls


def in_session(session: Session) -> list[Row]:
    return among(row for turn in session.turns for row in rows_in(polls.gathered(turn.items)))


def among(rows: Iterable[Row]) -> list[Row]:
    """Each failure once. `rows` are in order, with their polls gathered under them."""
    found = []
    reported = set()  # the keys of the commands whose failure has been found
    for row in rows:
        if not row.failed or _only_passes_on(row):
            continue
        command = row.origin if row.origin and row.exit_code else row.key
        if command not in reported:
            reported.add(command)
            found.append(row)
    return found


def _only_passes_on(row: Row) -> bool:
    """Whether a script ended on the error that its last call threw. That call is the failure."""
    inner = row.children
    if row.action.kind != "script" or not inner or not inner[-1].failed:
        return False
    thrown = inner[-1].call.output
    return bool(thrown and (row.call.output or "").endswith(thrown))
