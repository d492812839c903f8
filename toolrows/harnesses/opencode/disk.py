"""What OpenCode 1.x measured on the disk: the files that each step changed, and each prompt's net change."""

from msgspec import Struct

from toolrows.data.values import dig, obj, objects, string
from toolrows.diffs import compare, edit_events, patches
from toolrows.model.calls import Call, Json
from toolrows.model.changes import FileDiff, Measurement, Version
from toolrows.model.deferred import Deferred
from toolrows.reading.transcript import Transcript
from toolrows.text import paths

_ONLY_LOOK = frozenset("glob grep list lsp question read skill todoread todowrite webfetch websearch".split())
_EDIT = frozenset("apply_patch edit multiedit patch write".split())
_NOT_TEXT = "\ufffd"


class _Step(Struct):
    """One message of the model's."""

    calls: dict[str, Call] = {}
    changed: list[str] = []
    is_finished: bool = False
    has_more_to_come: bool = False


class _Work(Struct):
    """All that was done for one prompt."""

    steps: dict[str, _Step] = {}
    diffs: list[Json] = []
    root: str = ""  # the folder that the diffs' paths are from
    has_snapshots: bool = False  # OpenCode takes them only in a git repository


class _Share(Struct):
    """The part of a prompt's measures that goes with one call."""

    changed: list[str] = []
    undone: list[str] = []
    is_shared: bool = False
    is_complete: bool = False
    before: list[Json] = []
    after: list[Json] = []


_NO_SHARE = _Share()


class Disk:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._work: dict[str, _Work] = {}  # by the id of the prompt
        self._stale: dict[str, _Work] = {}
        self._shares: dict[str, _Share] = {}  # as last given, by the key of the call

    def read_info(self, info: Json) -> None:
        if info.get("role") == "user":
            self._changing(string(info.get("id"))).diffs = objects(dig(info, "summary", "diffs"))
        elif root := string(dig(info, "path", "root")):
            self._changing(string(info.get("parentID"))).root = root

    def read_part(self, part: Json, message_id: str, *, asked: str, call: Call | None = None) -> None:
        work = self._changing(asked)
        work.has_snapshots |= bool(part.get("snapshot"))
        step = work.steps.setdefault(message_id, _Step())
        if call:
            step.calls[call.key] = call
        elif part.get("type") == "step-finish":
            step.is_finished = True
            step.has_more_to_come = part.get("reason") == "tool-calls"
        elif type(names := part.get("files")) is list:
            step.changed = list(dict.fromkeys([*step.changed, *map(string, names)]))

    def _changing(self, prompt_id: str) -> _Work:
        self._stale[prompt_id] = self._work.setdefault(prompt_id, _Work())
        return self._stale[prompt_id]

    def flush(self) -> None:
        for work in self._stale.values():
            self._measure(work)
        self._stale.clear()

    def _measure(self, work: _Work) -> None:
        steps = list(work.steps.values())
        first = next((call for step in steps for call in step.calls.values()), None)
        last = _last_covered(steps)
        net = {paths.join(work.root, string(diff.get("file"))) for diff in work.diffs} if last else set()
        is_covered = bool(net) or (last is not None and work.has_snapshots and not any(step.changed for step in steps))
        for step in steps:
            blamed, is_shared = _blamed(step)
            for call in step.calls.values():
                share = _Share(before=work.diffs if call is first else [], after=work.diffs if call is last else [])
                share.is_complete = is_covered and step.is_finished and (call is blamed or not step.changed)
                share.is_complete &= call.tool not in _ONLY_LOOK and call.tool not in _EDIT
                if call is blamed and step.changed:
                    share.changed = [path for path in step.changed if path in net or not net or not step.is_finished]
                    share.undone = sorted(set(step.changed).difference(share.changed))
                    share.is_shared = is_shared
                    share.is_complete &= not share.undone
                if share != self._shares.get(call.key, _NO_SHARE):
                    self._shares[call.key] = share
                    call.measured = _measurement(share, work.root)
                    self._transcript.mark_changed(call)


def _measurement(share: _Share, root: str) -> Measurement:
    return Measurement(
        changed=tuple(FileDiff(path, "written") for path in share.changed),
        undone=tuple(share.undone),
        is_shared=share.is_shared,
        is_complete=share.is_complete,
        before=Deferred(lambda: _versions(share.before, root, is_new=False)) if share.before else None,
        after=Deferred(lambda: _versions(share.after, root, is_new=True)) if share.after else None,
    )


def _last_covered(steps: list[_Step]) -> Call | None:
    """The last call whose work is surely in the prompt's diffs. They are brought up to date some time after a step."""
    finished = [step for step in steps if step.is_finished]
    if finished and finished[-1].changed and finished[-1].has_more_to_come:
        return None
    calls = next((step.calls for step in reversed(finished) if step.calls), {})
    return max(reversed(calls.values()), key=lambda call: call.ended or 0, default=None)


def _blamed(step: _Step) -> tuple[Call | None, bool]:
    """The call that is told what its step changed, and whether another may be the cause.

    A step's edits speak for themselves, and so do the calls of a sub-agent.
    """
    acting = [call for call in step.calls.values() if call.tool not in _ONLY_LOOK]
    if any(call.tool in _EDIT or call.tool == "task" for call in acting):
        return None, False
    last = max(reversed(acting or step.calls.values()), key=lambda call: call.ended or 0, default=None)
    return last, len(acting) != 1


def _versions(diffs: list[Json], root: str, *, is_new: bool) -> list[Version]:
    versions = []
    for diff in diffs:
        name = string(diff.get("file"))
        text = _changed_text(obj(diff), is_new=is_new)
        if text is None or name[:1] in ('"', ""):  # git quotes a name with unusual characters
            continue
        is_absent = diff.get("status") == ("deleted" if is_new else "added")
        if text or "status" in diff:  # without that, an empty file looks like none
            versions.append(Version(paths.join(root.rstrip("/"), name), None if is_absent else text))
    return versions


def _changed_text(diff: Json, *, is_new: bool) -> str | None:
    """One side of a diff. None if the sides are the same or not whole, or if the file is binary."""
    if "patch" not in diff:
        old, new = string(diff.get("before")), string(diff.get("after"))
        if old == new or _NOT_TEXT in old + new:
            return None
        return new if is_new else old
    hunks = tuple(patches.hunks(string(diff["patch"])))
    is_whole_file = len(hunks) == 1 and (hunks[0].old_start or 0) <= 1
    if not is_whole_file or not any(compare.count(hunks)) or _NOT_TEXT in hunks[0].text:
        return None
    return edit_events.new_side(hunks) if is_new else edit_events.old_side(hunks)
