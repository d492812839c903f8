"""The net change: from each file's history to what is different at the end."""

from msgspec.structs import replace

from toolrows.files.net import exactness, origins, renames
from toolrows.model.net import NetChange, NetFile
from toolrows.model.session import Session

_UNREAD = "may have been changed by a command that was too long to read"


def net_change(session: Session) -> NetChange:
    history = session.history.get()
    keys = {step.key for file in history.files for step in file.steps}
    calls = origins.of(session, keys)
    changes = [change for file in renames.by_path(history.files) if (change := exactness.change(file, calls))]
    if history.unread_turns:
        changes = [_after_unread_command(change) for change in changes]
    changes = [replace(change, sessions=[session.id]) if change.calls else change for change in changes]
    changes.sort(key=lambda change: change.path)
    unnamed = set(history.unnamed)
    rows = [row for row in session.rows if row.key in unnamed]
    return NetChange(changes, ran_commands=bool(history.command_turns), unnamed=rows)


def _after_unread_command(change: NetFile) -> NetFile:
    if change.exact:
        return replace(change, why=_UNREAD, unconfirmed=True, patch=None)
    return change
