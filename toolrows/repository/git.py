"""Runs git in the current repository, only to read it."""

import os
import subprocess
from pathlib import Path

from toolrows import limits
from toolrows.errors import Error

# Without these, git may write its index, start a program that a setting names, or change the form of its output.
_SETTINGS = (
    "core.fsmonitor=false",
    "core.quotePath=false",
    f"core.bigFileThreshold={limits.GIT_FILE_BYTES}",
    "diff.autoRefreshIndex=false",
    "diff.relative=false",
    "diff.suppressBlankEmpty=false",
)
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1", "GIT_NO_LAZY_FETCH": "1", "GIT_DIFF_OPTS": ""}


class Refusal(Error):
    """git ran, and said no."""


class Repository:
    """The one that the current folder is in."""

    def __init__(self) -> None:
        self.root = Path.cwd()
        try:
            root, shallow = self.lines("rev-parse", "--show-toplevel", "--is-shallow-repository")
        except Refusal as refusal:
            raise Error(f"git cannot be used in this folder: {refusal}") from None
        self.root = Path(root)
        self.is_shallow = shallow == "true"

    def run(self, *arguments: str) -> bytes:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        try:
            done = subprocess.run(
                ["git", *settings, *arguments],
                cwd=self.root,
                env=os.environ | _ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=False,
            )
        except FileNotFoundError:
            raise Error("this needs git, which is not on the PATH") from None
        if done.returncode:
            first_line = done.stderr.decode(errors="replace").partition("\n")[0]
            raise Refusal(first_line.removeprefix("fatal: "))
        return done.stdout

    def lines(self, *arguments: str) -> list[str]:
        return os.fsdecode(self.run(*arguments)).split("\n")[:-1]

    def commit_named(self, name: str) -> str | None:
        """Its whole hash, if the repository has it."""
        try:
            return self.lines("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")[0]
        except Refusal:
            return None

    def time_of(self, commit: str) -> int:
        """When it was committed, in epoch seconds."""
        return int(self.lines("rev-list", "--max-count=1", "--timestamp", commit, "--")[0].split()[0])


def unquoted(name: bytes) -> str:
    """git puts a name with odd characters in quotes, with the escapes of C."""
    if name.startswith(b'"'):
        name = name[1:-1].decode("unicode_escape").encode("latin-1")
    return os.fsdecode(name)
