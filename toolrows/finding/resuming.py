"""The command that goes on with a session."""

import os
import shlex

from toolrows import system
from toolrows.harnesses.registry import BY_NAME
from toolrows.model.session import Session


def resume_command(session: Session) -> str:
    """Empty if its harness has none, or if its id would be taken for an option or could not be shown as it is."""
    harness = BY_NAME.get(session.harness)
    if not (harness and harness.resume_command and session.id[:1].isalnum() and session.id.isprintable()):
        return ""
    command = f"{harness.resume_command} {shlex.quote(session.id)}"
    if _is_elsewhere(session.workspace or ""):
        return f"cd {shlex.quote(session.workspace or '')} && {command}"
    return command


def _is_elsewhere(workspace: str) -> bool:
    """A harness looks for a session among those of the folder that it is started in."""
    is_usable = workspace.isprintable() and system.is_local_path(workspace) and os.path.isdir(workspace)
    return is_usable and not os.path.samefile(workspace, os.curdir)
