"""`toolrows.sessions`, and the record that `list` prints."""

import os
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from toolrows import api
from toolrows.data import values
from toolrows.finding import dates
from toolrows.finding.catalogue import Catalogue, Found, usual_places
from toolrows.finding.projects import Project
from toolrows.model.calls import Json
from toolrows.model.session import Session
from toolrows.redaction import chosen


def record(found: Found) -> Json:
    return {
        "id": values.encodable(found.id),
        "harness": found.harness,
        "path": values.encodable(str(found.path)),
        "title": found.title,
        "workspace": found.workspace,
        "modified": datetime.fromtimestamp(found.modified, UTC).astimezone().isoformat(timespec="seconds"),
    }


class ListedSession(dict[str, Any]):
    """A line of `toolrows list --json`. Its keys are attributes too."""

    def __init__(self, found: Found) -> None:
        super().__init__(record(found))
        self._found = found

    def __getattr__(self, name: str) -> Any:
        if name in self:
            return self[name]
        raise AttributeError(name)

    def load(self, *, redact: bool = True, hide: Iterable[str] = ()) -> Session:
        """Reads it, as `toolrows.load` does."""
        return api.read_all(self._found.source(), chosen.with_texts(redact, hide))


def sessions(project: str | os.PathLike[str] | None = None, since: dates.When | None = None) -> list[ListedSession]:
    """The sessions on this machine, newest first. Little of each is read until its `load` is called.

    `project` is a folder, which inside a git repository stands for all of it. `since` keeps the sessions that were
    active from then on: a date, a time, a `timedelta`, or text such as `7d` or `2026-03-01`.
    """
    wanted = None if project is None else Project(Path(project))
    catalogue = Catalogue(usual_places(), wanted)
    if since is not None:
        catalogue.since = dates.moment(since)
    return [ListedSession(found) for found in catalogue.sessions()]
