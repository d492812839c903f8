"""The session and the call that wrote each line of a file in the working tree."""

import os
from functools import cache
from itertools import groupby
from pathlib import Path

from msgspec import Struct

from toolrows.errors import Error, reason_for
from toolrows.model.calls import Json
from toolrows.model.history import MaskedLine
from toolrows.repository import commits, differences, matching
from toolrows.repository.git import Repository
from toolrows.repository.sessions import Sessions
from toolrows.repository.writings import Author, squeezed


class BlamedLine(Struct, frozen=True, kw_only=True):
    number: int
    text: str
    commit: str | None  # None if it is not committed yet
    author: Author | None

    def to_dict(self) -> Json:
        """The record that `toolrows blame --json` prints."""
        record: Json = {"line": self.number, "text": self.text, "commit": self.commit}
        record |= dict.fromkeys(("session", "harness", "call_id", "call_number", "turn", "reason"))
        if self.author:
            row = self.author.origin.row
            record |= {"session": self.author.session.id, "harness": self.author.session.harness}
            record |= {"call_id": row.id, "call_number": row.number, "turn": row.turn}
            record["reason"] = self.author.origin.reason
        return record


class BlamedFile:
    """Its `names` say which sessions are worth loading, before `lines` is asked with them."""

    def __init__(self, repository: Repository, given: str) -> None:
        whole = Path(os.path.abspath(given))
        whole = whole.parent.resolve() / whole.name
        if not whole.is_relative_to(repository.root):
            raise Error(f"{given} is outside this repository")
        if whole.is_dir():
            raise Error(f"{given} is a folder, and blame takes a file")
        self.path = whole.relative_to(repository.root).as_posix()
        try:
            content = differences.new_file(repository, self.path)
        except OSError as error:
            raise Error(f"{given}: {reason_for(error)}") from None
        if content.why:
            raise Error(f"{given}: {content.why}")
        self._repository = repository
        self._content = content
        self._commits = commits.of(repository, self.path)
        self.names = self._commits.names

    def lines(self, sessions: Sessions) -> list[BlamedLine]:
        sessions.learn_secrets([self._content])
        _, lines = sessions.masked((), self._content.after)
        committed = [self._commits.commits.get(index, commits.UNCOMMITTED) for index in range(len(lines))]
        writings = sessions.writings(self.names)
        if not writings.added:
            writings = sessions.under_another_name(lines) or writings
        if self._repository.is_shallow:  # its first commit is later than the lines in it, so their age proves nothing
            writings = writings.only_sure()

        @cache
        def lines_of(version: str | None) -> set[str | None]:
            text = self._repository.run("cat-file", "blob", version).decode(errors="replace") if version else ""
            return set(map(squeezed, text.split("\n")))

        def is_moved(index: int) -> bool:
            return squeezed(lines[index]) in lines_of(committed[index].previous)

        authors = matching.of_added(lines, [commit.seconds for commit in committed], writings, is_moved)
        texts = [line.text if isinstance(line, MaskedLine) else line or "" for line in lines]
        return [
            BlamedLine(number=index + 1, text=text.rstrip("\r\n"), commit=committed[index].hash, author=authors[index])
            for index, text in enumerate(texts)
        ]


def runs(lines: list[BlamedLine]) -> list[list[BlamedLine]]:
    """Neighbouring lines of one call. Those of no call are told apart by their commits."""
    return [list(run) for _, run in groupby(lines, key=lambda line: line.author or line.commit)]
