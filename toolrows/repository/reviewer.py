"""`--git`: a reviewer under which a session's changes are git's."""

import posixpath
from functools import partial

from msgspec.structs import replace

from toolrows.errors import Error
from toolrows.model.net import NetChange
from toolrows.model.session import Reviewer, Session
from toolrows.redaction import sharing
from toolrows.repository import comparison, differences, ranges
from toolrows.repository.git import Repository
from toolrows.repository.sessions import Sessions
from toolrows.text import paths
from toolrows.verdict.reviewer import REVIEWER


def reviewer(range_text: str, *, is_live: bool = False) -> Reviewer:
    """Without a range, each session is compared from its own start.

    A live view has nowhere to fail. Where git cannot answer, it has the transcript's change, and says why.
    """
    repository = Repository()
    if range_text:
        ranges.named(repository, range_text)  # so that a bad one is refused at once
    net_change = partial(_or_transcripts if is_live else _net_change, repository, range_text)
    return replace(REVIEWER, net_change=net_change, stage_changes=None)


def _net_change(repository: Repository, range_text: str, session: Session) -> NetChange:
    if session.filtered:  # git knows no turns or calls
        return REVIEWER.net_change(session)
    if range_text:
        compared = ranges.named(repository, range_text)
    else:
        compared = ranges.since_start(repository, session)
    found = differences.over(repository, compared)
    sessions = Sessions([session], repository, [session.concealer] if session.concealer else [])
    changes = comparison.net_change(repository, compared, found, sessions)
    workspace = session.workspace or ""
    folder = paths.relative(sharing.real_path(workspace, session.home), str(repository.root)).replace("\\", "/")
    if folder not in ("", ".") and not paths.is_outside(folder):  # the session ran in a folder of the repository
        for position, file in enumerate(changes):
            absolute = paths.join(workspace, posixpath.relpath(file.path, folder))
            changes[position] = replace(file, from_workspace=paths.relative(absolute, workspace))
    return changes


def _or_transcripts(repository: Repository, range_text: str, session: Session) -> NetChange:
    try:
        return _net_change(repository, range_text, session)
    except Error as error:
        changes = REVIEWER.net_change(session)
        changes.notes.append(f"From the transcript, not from git: {error}.")
        return changes
