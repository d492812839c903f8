"""What each call means for the verdict. The verdict on any span of calls follows from this alone.

It is concluded from unmasked text and saved with the session, so neither masking nor reopening can change it.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from toolrows.model.verbatim import Key

CheckKind = Literal["test", "lint", "types", "build"]
CheckResult = Literal["passed", "failed", "unknown"]
EffectKind = Literal["commit", "push", "pull_request", "delete", "discard", "install", "publish", "outside_write"]
DeliveryKind = Literal["commit", "push", "pull_request"]
Excuse = Literal["empty", "lookup", "unstarted", "declined", "cancelled"]
Link = Annotated[str, Meta(pattern="^https?://")]


class CheckRun(Struct, frozen=True, kw_only=True, omit_defaults=True):
    check: int  # the runs of one check have the same number
    kind: CheckKind
    text: str
    folder: str | None = None  # from the workspace; None if it is the workspace
    result: CheckResult
    shown_by: Annotated[tuple[Key, ...], Meta(min_length=1)]  # the calls with its output; the last showed its end
    cause: str = ""  # why it failed
    changed_after: bool = False  # a later command of the same line changed files
    breadth: int = 0  # of two runs, the one that checks more of the project has the higher number
    covered_by: Key | None = None  # unless it passed: the first later call by which all that it checks had passed


class Effect(Struct, frozen=True, kw_only=True, omit_defaults=True):
    kind: EffectKind
    text: str
    link: Link | None = None
    commit: str | None = None  # a commit's hash, as short as it was printed
    temporary: bool = False  # it touched only a folder for temporary files


class FailedDelivery(Struct, frozen=True, kw_only=True, omit_defaults=True):
    kind: DeliveryKind
    cause: str
    resolved_by: Key | None = None  # the first later call in which one of its kind succeeded


class Failure(Struct, frozen=True, kw_only=True, omit_defaults=True):
    cause: str
    resolved_by: Key | None = None  # the later call that did what this one could not


class Findings(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Those of one call. A session has them in the order in which its calls ended."""

    key: Key
    runs: tuple[CheckRun, ...] = ()
    effects: tuple[Effect, ...] = ()
    undelivered: tuple[FailedDelivery, ...] = ()
    failure: Failure | None = None
    excuse: Excuse | None = None  # it went wrong, but was no failure of the work
    changes_work: bool = False  # it changed a file that a check could depend on
