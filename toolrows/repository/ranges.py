"""Which two states of the repository are compared."""

import math
import re
from itertools import count

from msgspec import Struct

from toolrows.errors import Error
from toolrows.model.session import Session
from toolrows.repository.git import Refusal, Repository

_HASH = re.compile(r"[0-9a-f]{7,64}")
_STAGED = ("--cached", "--staged")
_COMMITS_AT_ONCE = 1_000
_DEEPEN = "this is a shallow clone, and `git fetch --unshallow` gets the rest"


class Range(Struct, frozen=True, kw_only=True):
    base: str | None  # a commit; None is the empty start of the repository
    tip: str | None = None  # None is the working tree, or the index
    staged: bool = False
    with_untracked: bool = False
    description: str


def named(repository: Repository, text: str) -> Range:
    """A range as `git diff` takes it: `A..B`, `A...B`, `A B`, `A`, or `--cached`."""
    words = [word for word in text.split() if word not in _STAGED]
    staged = len(words) < len(text.split())
    if any(word.startswith("-") for word in words):
        raise Error(f"{text} is an option, and --git takes a range such as main...HEAD")
    if staged and not words and repository.commit_named("HEAD") is None:
        return Range(base=None, staged=True, description=f"nothing, as there is no commit, to the index ({text})")
    try:
        found = repository.lines("rev-parse", "--revs-only", *(words or ["HEAD"]), "--")
    except Refusal:
        found = []
    excluded = [name[1:] for name in found if name.startswith("^")]
    included = [name for name in found if _HASH.fullmatch(name)]
    ends = [repository.commit_named(name) for name in ([excluded[0], *included[:1]] if excluded else included)]
    has_no_merge_base = "..." in text and not excluded
    if len(ends) not in (1, 2) or None in ends or has_no_merge_base or (staged and len(ends) > 1):
        hint = f"; {_DEEPEN}" if repository.is_shallow else ""
        raise Error(f"git has no range {text} in this repository{hint}")
    base, tip = (*ends, None)[:2]
    if tip:
        end = short(tip)
    else:
        end = "the index" if staged else "the working tree's tracked files"
    return Range(base=base, tip=tip, staged=staged, description=f"{short(base)} to {end} ({text})")


def since_start(repository: Repository, session: Session) -> Range:
    """The working tree, against the commit at which the session began."""
    # This hash is all that ever goes from a transcript to git's command line.
    if _HASH.fullmatch(session.commit or "") and (base := repository.commit_named(session.commit or "")):
        start = f"{short(base)}, where the session began,"
    elif session.started is None:
        raise Error("the session records no commit and no time to start from; give a range, as in --git HEAD")
    elif base := _last_commit_before(repository, session.started / 1000):
        start = f"{short(base)}, the last commit before the session,"
    elif repository.is_shallow:
        raise Error(f"no commit here is older than the session; {_DEEPEN}")
    else:
        start = "nothing, as the session is older than every commit,"
    return Range(base=base, with_untracked=True, description=f"{start} to the working tree")


def _last_commit_before(repository: Repository, seconds: float) -> str | None:
    if repository.commit_named("HEAD") is None:
        return None
    for skipped in count(0, _COMMITS_AT_ONCE):
        window = (f"--skip={skipped}", f"--max-count={_COMMITS_AT_ONCE}")
        lines = repository.lines("rev-list", "--first-parent", "--timestamp", *window, "HEAD", "--")
        for committed, commit in map(str.split, lines):
            if int(committed) <= math.floor(seconds):
                return commit
        if len(lines) < _COMMITS_AT_ONCE:
            break
    return None


def short(commit: str | None) -> str:
    return (commit or "")[:7]
