"""The net change: from each file's history to what is different at the end."""

from msgspec.structs import replace

from toolrows.files.net import exactness, origins, renames
from toolrows.model.net import NetChange
from toolrows.model.session import Session

_UNREAD = "may have been changed by a command that was too long to read"


def net_change(session: Session) -> NetChange:
    history = session.history.get()
    keys = {step.key for file in history.files for step in file.steps}
    calls = origins.of(session, keys)
    changes = [change for file in renames.by_path(history.files) if (change := exactness.change(file, calls))]
    if history.unread_turns:
        changes = [replace(change, why=change.why or _UNREAD, patch=None) for change in changes]
    changes = [replace(change, sessions=[session.id]) if change.calls else change for change in changes]
    changes.sort(key=lambda change: change.path)
    return NetChange(changes, ran_commands=bool(history.command_turns))
