"""Which later pass covers a run that did not pass."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from toolrows.shell.commands import SimpleCommand
from toolrows.shell.programs import banners, checks, closing_lines, scopes
from toolrows.shell.programs.checks import Runner
from toolrows.shell.programs.families import FAMILIES
from toolrows.shell.programs.scopes import Scope, Target
from toolrows.text import paths

# A run that found no tests to run is made good by any that ran some.
_SOME_TESTS = Scope(tool="any tests", family="", kind="test", folder=".", targets=frozenset())
_SCRIPT_ENDING = re.compile(r"\.[cm]?[jt]sx?$")  # a failure is often put right by renaming `a.ts` to `a.tsx`

Need = tuple[frozenset[Scope], ...]  # it is met when all the scopes of one of these sets have passed


class Attempt(Struct, kw_only=True, dict=True):
    """One run of a check, with all that can tell what it covered."""

    command: SimpleCommand
    runner: Runner
    folder: str
    workspace: str | None
    output: str
    known_steps: Sequence[Scope] = ()  # of a task: the checks that this run or an earlier one announced

    @cached_property
    def scopes(self) -> list[Scope]:
        return [self.placed(scope) for scope in scopes.of(self.command, self.runner, self.folder)]

    def placed(self, scope: Scope) -> Scope:
        targets = [target._replace(path=paths.relative(target.path, self.workspace)) for target in scope.targets]
        return replace(scope, folder=paths.relative(scope.folder, self.workspace), targets=frozenset(targets))

    @cached_property
    def text(self) -> str:
        return closing_lines.bare(self.output)

    @property
    def breadth(self) -> int:
        scope = self.scopes[0]
        if scope.names:
            return 0
        is_whole = Target(".") in scope.targets and not scope.limits
        return 2 if is_whole and (self.runner.family or checks.runs_at_least_the_usual(self.runner)) else 1

    def names(self, path: str) -> bool:
        name = posixpath.basename(path)
        return (
            name != "."
            and name in self.output
            and bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", self.output))
        )


def announced(attempt: Attempt) -> list[Scope]:
    """The checks that a task said it was running."""
    if attempt.runner.family not in ("", "tox"):
        return []
    found = []
    for script in banners.scripts(attempt.command.program, attempt.output):
        for command in script:
            if command.folder is not None and not command.conditional and (runner := checks.recognise(command)):
                folder = paths.join(attempt.scopes[0].folder, command.folder or ".")
                found += scopes.of(command, runner, folder)
    return list(dict.fromkeys(found))


def _need_of(attempt: Attempt) -> Need:
    """What has to pass for its failure to be over: the same check, or for a task, the steps that failed in it."""
    ways = [_each_target(attempt.scopes)]
    families = [attempt.runner.family] if attempt.runner.family else FAMILIES
    failed = [name for name in families if _has_failed(name, attempt.text)]
    if attempt.runner.kind == "test" and _found_no_tests(failed, attempt.text):
        ways.append(frozenset([_SOME_TESTS]))
    if failed_steps := [step for step in attempt.known_steps if step.family in failed]:
        ways.append(_each_target(failed_steps))
    elif not attempt.runner.family:
        ways += _guessed_steps(attempt, failed)
    return tuple(filter(None, ways))


def _each_target(whole: Iterable[Scope]) -> frozenset[Scope]:
    """Several passes can cover a run between them."""
    return frozenset(replace(scope, targets=frozenset([target])) for scope in whole for target in scope.targets)


def _guessed_steps(attempt: Attempt, failed: Sequence[str]) -> list[frozenset[Scope]]:
    """For a task that did not say what it ran, by the words of its failure."""
    if not checks.runs_only_the_usual(attempt.runner):
        return [frozenset(map(_go_package, closing_lines.go_packages("FAIL", attempt.text)))]
    telling = closing_lines.task_failures(attempt.text).keys()
    sure = [
        name
        for name in failed
        if name in closing_lines.distinct() or telling & closing_lines.failures([name], attempt.text).keys()
    ]
    return [_each_target([_as_family(attempt, name)]) for name in sure if FAMILIES[name].passed]


def _go_package(name: str) -> Scope:
    return replace(_SOME_TESTS, tool=f"package {name}")


class Cover:
    """Takes a session's runs in order, each with its place in that order."""

    def __init__(self) -> None:
        self._needs: dict[int, list[Need]] = {}
        self._waiting: dict[Scope, list[int]] = {}
        self._passed_at: dict[tuple[int, Scope], int] = {}

    def wait(self, place: int, attempts: Sequence[Attempt]) -> None:
        needs = self._needs[place] = [_need_of(attempt) for attempt in attempts]
        for scope in {scope for need in needs for way in need for scope in way}:
            self._waiting.setdefault(scope, []).append(place)

    def passed(self, place: int, attempt: Attempt) -> None:
        if not self._waiting:
            return
        proven = set(_proven(attempt))
        for narrow in [each for each in self._waiting if any(_covers(wide, each, attempt) for wide in proven)]:
            for waiting in self._waiting.pop(narrow):
                self._passed_at[waiting, narrow] = place

    def found_for(self, place: int) -> int | None:
        """The place of the pass by which the run was wholly covered."""
        met = []
        for need in self._needs.get(place, ()):
            ways = [way for way in need if all((place, scope) in self._passed_at for scope in way)]
            if not ways:
                return None
            met.append(min(max(self._passed_at[place, scope] for scope in way) for way in ways))
        return max(met, default=None)


def _has_failed(family: str, text: str) -> bool:
    return bool(closing_lines.failures([family], text) or closing_lines.signs([family], text))


def _found_no_tests(failed: Sequence[str], text: str) -> bool:
    # Go lists its packages without tests beside those that fail.
    return bool(closing_lines.empties([name for name in failed if name not in ("go", "cargo test")], text))


def _as_family(attempt: Attempt, family: str) -> Scope:
    return attempt.placed(scopes.as_family(attempt.command, attempt.runner, attempt.folder, family))


def _proven(attempt: Attempt) -> Iterator[Scope]:
    if attempt.runner.kind == "test":
        yield _SOME_TESTS
    own = attempt.scopes[0]
    steps = [replace(step, machine=own.machine, extras=step.extras | own.extras) for step in attempt.known_steps]
    for scope in (*attempt.scopes, *steps):
        yield scope
        yield from (replace(scope, tool=tool, family="") for tool in scopes.includes(scope.tool))
    if not any(scope.names or scope.limits for scope in (own, *steps)):
        yield from map(_go_package, closing_lines.go_packages("ok", attempt.text))
    if attempt.runner.family:
        return
    for task in banners.tasks(attempt.output):
        yield replace(own, tool=f"{attempt.runner.tool} {task}")
    told = {step.family for step in steps}
    yield from (_as_family(attempt, family) for family in _families_seen(attempt.text) - told)


def _families_seen(text: str) -> set[str]:
    """A closing line that two families share counts for the first."""
    by_line = {line: name for name in reversed(FAMILIES) for line in closing_lines.passes([name], text)}
    has_go_parts = "[no test files]" in text  # a `tail` may have left only these
    return {*by_line.values(), *(["go"] if has_go_parts else [])}


def _covers(wide: Scope, narrow: Scope, attempt: Attempt) -> bool:
    if wide.tool and narrow.tool:
        is_same_runner = wide.tool == narrow.tool
    else:
        is_same_runner = (wide.family, wide.kind) == (narrow.family, narrow.kind)
    if not is_same_runner or wide.machine != narrow.machine:
        return False
    if not (wide.limits <= narrow.limits and _has_names(wide.names, narrow.names)):
        return False
    has_extras = narrow.extras <= wide.extras
    if not wide.tool and not (has_extras and checks.runs_at_least_the_usual(attempt.runner)):
        # What such a task left out is not known, so it counts only for the paths that its output names.
        if not all(attempt.names(target.path) for target in narrow.targets):
            return False
    elif not has_extras:
        return False
    return all(any(_reaches(target, each, wide, narrow, attempt) for target in wide.targets) for each in narrow.targets)


def _has_names(wide: frozenset[str], narrow: Iterable[str]) -> bool:
    if not wide:
        return True
    return bool(narrow) and all(any(part in name for part in wide) for name in narrow)


def _reaches(target: Target, wanted: Target, wide: Scope, narrow: Scope, attempt: Attempt) -> bool:
    if not target.is_deep:
        is_own_file = wanted.path.endswith(".go") and (posixpath.dirname(wanted.path) or ".") == target.path
        return wanted == target or is_own_file
    if not _is_within(wanted.path, target.path):
        return _SCRIPT_ENDING.sub("", wanted.path) == _SCRIPT_ENDING.sub("", target.path)
    # A run from a folder further up may not enter this one, which can be a project of its own.
    is_from_above = narrow.folder != target.path and _is_within(narrow.folder, target.path)
    if is_from_above and narrow.folder != wide.folder:
        return wide.spans_projects or attempt.names(narrow.folder)
    return True


def _is_within(path: str, folder: str) -> bool:
    if folder == ".":
        return not paths.is_outside(path) and not path.startswith("…")
    return path == folder or path.startswith(folder + "/")
