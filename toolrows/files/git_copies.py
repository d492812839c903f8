"""When git last took a copy of each file. That is what `git restore` or `git reset --hard` brings back."""

from toolrows.files import reach
from toolrows.model.file_events import Cause


class GitCopies:
    def __init__(self) -> None:
        self._staged: dict[str, int] = {}  # the moment, by file or folder, since the last commit
        self._committed: dict[str, int] = {}

    def stage(self, path: str, moment: int) -> None:
        if reach.is_glob(path):  # better to keep work that was thrown away than to hide some that was not
            path = reach.fixed_folder(path) or "."
        self._staged[path] = moment

    def commit(self) -> None:
        self._committed.update(self._staged)
        self._staged.clear()

    def last_taken(self, path: str, thrown_away: Cause) -> int:
        """0 if the copy is from before the session."""
        places = (path, *reach.parents(path), ".")
        copies = [self._committed, self._staged] if thrown_away == "unstaged" else [self._committed]
        return max(moments.get(place, 0) for moments in copies for place in places)
