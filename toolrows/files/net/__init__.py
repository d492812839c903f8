"""The net change: from each file's history to what is different at the end."""

from toolrows.files.net import exactness, renames
from toolrows.model.net import NetChange, Origin
from toolrows.model.session import Session


def net_change(session: Session) -> NetChange:
    history = session.history.get()
    keys = {step.key for file in history.files for step in file.steps}
    origins = {row.key: Origin(row, turn.prompt) for turn in session.turns for row in turn.rows if row.key in keys}
    changes = [change for file in renames.by_path(history.files) if (change := exactness.change(file, origins))]
    changes.sort(key=lambda change: change.path)
    return NetChange(changes, ran_commands=bool(history.command_turns))
