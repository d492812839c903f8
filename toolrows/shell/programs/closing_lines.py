"""What runners print when they pass, fail or find no tests. Each pattern starts a line."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from toolrows.model.findings import CheckKind


class Family(NamedTuple):
    kind: CheckKind | None  # the kind of task that may have run it; None for any
    passed: str = ""
    failed: str = ""
    signs: str = ""  # of a failure, but a test may log them too, so a later `passed` outranks them
    empty: str = ""  # no test ran; a line that also fits `passed` is then no pass
    always: tuple[str, ...] = ()  # every failure prints lines like these, so a `grep` that keeps one would show it
    final: bool = False  # `passed` comes once and covers the whole run, so it holds even if other lines are missing
    by_test: bool = False  # it may have no line for the whole run, so any line that is missing can be a failure
    silent: bool = False  # it can pass without a word, as can any that has no `passed`
    terse: bool = False  # a failure never ends on a blank line
    common: bool = False  # harmless tools print its `failed` and `signs` too, so they do not count in a task


_SOME = r"[1-9]\d*"
_PLACE = r"[^\s:]{1,300}\.\w{1,6}:\d+(?::\d+)?:"
_GO_ERROR = r"(?:vet: )?\S{1,300}\.go:\d+:\d+: (?!warning|note)\S|vet: \S"
_RUST_ERROR = r"error(?:\[E\d+\])?: "
_PYTEST_COUNTS = r"(?:\d+ (?:skipped|deselected|xfailed|xpassed|warnings?|subtests passed|rerun))"

FAMILIES = {
    "pytest": Family(
        "test",
        passed=rf"(?:=+ )?\d+ (?:passed|xfailed)(?:, {_PYTEST_COUNTS})* in [\d.]+ ?s|[sxX]*+\.[.sxX]*+ +\[100%\]\s*\Z",
        failed=r"(?:=+ )?(?:\d+ \w+, )*\d+ (?:failed|errors?)(?:, .{0,200})? in [\d.]+ ?s|(?:=+ )?no tests ran"
        r"|(?:=+ )?\d+ deselected(?:, \d+ warnings?)? in |FAIL Required test coverage|ERROR: Coverage failure"
        r"|!+ (?:Interrupted|KeyboardInterrupt)|ImportError while loading conftest"
        r"|(?:\S+\.py )?[.sxXE]*+F[.sxXEF]*+ +\[ *\d+%\]",
        signs=r"(?:FAILED|ERROR) \S+\.py|INTERNALERROR>|=+ (?:FAILURES|ERRORS) ="
        r"",
        empty=rf"(?:=+ )?(?:no tests ran|\d+ (?:skipped|deselected)(?:, {_PYTEST_COUNTS})* in )|s+ +\[100%\]\s*\Z",
        final=True,
    ),
    "unittest": Family(
        "test",
        passed=r"(?:Ran \d+ tests? in .{0,20}\n+|\A)OK(?: \(.{1,80}\))?$",
        failed=r"FAILED \((?:failures|errors|unexpected successes)=|NO TESTS RAN",
        signs=r"(?:FAIL|ERROR): (?:test|setUp)",
        empty=r"Ran 0 tests in |NO TESTS RAN",
        final=True,
    ),
    "tox": Family(
        "test",
        passed=r"congratulations :\)|nox > Session \S+ was successful",
        failed=r"evaluation failed :\(|nox > .{0,99} failed",
    ),
    "mypy": Family(
        "types",
        passed=r"Success: no issues found",
        failed=rf"Found {_SOME} errors? in \d+ files?(?: \(|$)|\S+\.pyi?(?::\d+){{0,2}}: error:",
        final=True,
    ),
    "pyright": Family(
        "types",
        passed=r"0 errors, \d+ warnings?,",
        failed=rf"{_SOME} errors?, \d+ warnings?,|\S+\.pyi?:\d+:\d+ - error:",
        final=True,
    ),
    "ruff": Family(
        "lint",
        passed=r"All checks passed!|Found \d+ errors? \(\d+ fixed, 0 remaining\)",
        failed=rf"Found {_SOME} (?:errors?\.|errors? \(\d+ fixed, {_SOME} remaining)|ruff failed"
        rf"|\[\*\] \d+ fixable|No fixes available|[A-Z]{{1,5}}\d{{3,4}} .{{1,300}}\n--> "
        rf"|{_PLACE} [A-Z]{{1,5}}\d{{3,4}} ",
        final=True,
    ),
    "ty": Family(
        "types",
        passed=r"All checks passed!|INFO 0 errors",
        failed=rf"error\[[a-z-]+\]|INFO {_SOME} errors?|ERROR .{{1,300}} \[[a-z-]+\]$",
        final=True,
    ),
    "pylint": Family(
        "lint",
        passed=r"Your code has been rated at 10\.00/10",
        failed=rf"{_PLACE} [CRWEF]\d{{4}}: |\*+ Module \S",
    ),
    "bandit": Family("lint", passed=r"No issues identified\.", failed=r">> Issue: \[", final=True),
    "black": Family(
        "lint",
        passed=r"\d+ files? (?:already formatted|would be left unchanged\.)$",
        failed=r"[Ww]ould reformat|.{0,80}\d+ files? would (?:be reformatted|fail to reformat)|Oh no! "
        r"|error: (?:cannot (?:format|parse)|Failed to parse)",
        final=True,
    ),
    "prettier": Family(
        "lint",
        passed=r"All matched files use Prettier",
        failed=r"\[warn\] Code style issues|Error occurred when checking code style"
        r"|\S+: SyntaxError: .{0,200}\(\d+:\d+\)",
        final=True,
    ),
    "formatter": Family(
        "lint",
        failed=r"Diff in \S+|error: Found \d+ not formatted|\*\* \(Mix\) mix format failed|.{1,300}: error WHITESPACE"
        r"|ERROR: .{1,300} Imports are incorrectly sorted",
    ),
    "pre-commit": Family("lint", passed=r".{1,80}\.{3}Passed$", failed=r".{1,80}\.{3}Failed$", always=("...Failed",)),
    "jest": Family(
        "test",
        passed=r"Tests: +(?:\d+ (?:skipped|todo), )*\d+ passed, \d+ total",
        failed=r"(?:Tests|Test Suites|Snapshots): +\d+ failed|Jest: .{0,80}threshold"
        r"|No tests found, exiting with code 1"
        r"|Pattern: .{0,300} - 0 matches",
        signs=r"FAIL +\S+\.[cm]?[jt]sx?",
        empty=r"No tests found|Pattern: .{0,300} - 0 matches|Tests: +(?:\d+ (?:skipped|todo), )*\d+ total",
        always=("FAIL x", "Test Suites: 1 failed, 1 total"),
    ),
    "vitest": Family(
        "test",
        passed=r"Tests +\d+ passed(?: \| \d+ (?:skipped|todo|expected fail))* \(",
        failed=r"(?:Tests|Test Files) +\d+ failed|Errors +\d+ error|ERROR: Coverage for"
        r"|No test files found, exiting with code 1",
        signs=r"FAIL +(?:\|?[\w-]+\|? +)?\S+\.[cm]?[jt]sx?",
        empty=r"No test files found|Tests +\d+ (?:skipped|todo)(?: \| \d+ todo)? \(",
        always=(" FAIL  x", " Test Files  1 failed (1)"),
    ),
    "mocha": Family(
        "test",
        passed=r"\d+ passing \(\d|✔ +All specs passed",
        failed=rf"{_SOME} failing$|✖ +\d+ of \d+ failed|Exception during run:",
        signs=r"at Context\.<anonymous> ",
        empty=r"0 passing \(",
        always=("  1 failing",),
    ),
    "playwright": Family(
        "test",
        passed=r"\d+ passed \(\d",
        failed=rf"{_SOME} (?:failed|interrupted)$|Error: No tests found",
        empty=r"Error: No tests found",
        always=("  1 failed",),
    ),
    "ava": Family(
        "test",
        passed=r"\d+ tests? passed$",
        failed=rf"{_SOME} (?:tests? failed|uncaught exceptions?|unhandled rejections?)$",
        always=("  1 test failed",),
    ),
    "jasmine": Family(
        "test",
        passed=r"\d+ specs?, 0 failures|TOTAL: \d+ SUCCESS",
        failed=rf"\d+ specs?, {_SOME} failures?|TOTAL: \d+ FAILED",
        empty=r"No specs found|0 specs, ",
        final=True,
    ),
    "node": Family(
        "test",
        passed=r"[#ℹ] pass \d+\n[#ℹ] fail 0$",
        failed=rf"[#ℹ] (?:fail|cancelled) {_SOME}|✖ failing tests",
        signs=r"not ok \d+ (?!.*# TODO)",
        empty=r"[#ℹ] pass 0\n[#ℹ] fail 0",
        always=("# fail 1",),
    ),
    "tap": Family(
        "test",
        passed=r"ok \d+ |All tests successful|\d+ tests?, 0 failures",
        failed=rf"not ok \d+ (?!.*# TODO)|Result: FAIL|\d+ tests?, {_SOME} failures?",
        empty=r"1\.\.0$|Result: NOTESTS",
        always=("not ok 1 x",),
        by_test=True,
    ),
    "bun": Family(
        "test",
        passed=r"0 fail$",
        failed=rf"{_SOME} (?:fail|errors?)$",
        signs=r"\(fail\) ",
        empty=r"0 pass\n(?:\d+ (?:skip|todo|filtered out)\n)*0 fail$",
        always=(" 1 fail",),
        common=True,
    ),
    "deno": Family(
        "test",
        passed=r"ok \| \d+ passed.{0,40}\| 0 failed",
        failed=r"FAILED \| \d+ passed|error: (?:Test|Type checking) failed",
        empty=r"ok \| 0 passed",
        final=True,
    ),
    "deno lint": Family(
        "lint", passed=r"Checked \d+ files?$", failed=r"Found \d+ problems?|error(?:\[[\w-]+\])?: ", common=True
    ),
    "tsc": Family(
        "types",
        passed=r"(?:svelte-check f|F)ound 0 errors",
        failed=rf"(?:\S.{{0,300}}?[:-] )?error TS\d+|svelte-check found {_SOME} error|TS\d+ \[ERROR\]"
        rf"|Found {_SOME} errors? in (?!\d+ files?(?: \(|$))|error: Type checking failed",
        always=("(0,0): error TS0000: ",),
        silent=True,
        terse=True,
    ),
    "eslint": Family(
        "lint",
        passed=r"[✖⚠] \d+ problems? \(0 errors|✔ No ESLint warnings or errors",
        failed=rf"[✖⚠] \d+ problems? \({_SOME} error|\d+:\d+ +(?:[Ee]rror\b|✖)|ESLint found too many"
        r"|Oops! Something went wrong",
        silent=True,
        final=True,
    ),
    "oxlint": Family(
        "lint",
        passed=r"Found \d+ warnings? and 0 errors",
        failed=rf"Found \d+ warnings? and {_SOME} error|Exceeded maximum number of warnings",
        final=True,
    ),
    "biome": Family(
        "lint",
        passed=r"Checked \d+ files? in \S+ (?:No fixes|Fixed)",
        failed=rf"Found {_SOME} errors?\.|[×✖] Some \w+ were emitted",
        signs=r".{1,300} ━+\n+[×✖] ",
        always=("Found 1 error.",),
    ),
    "bundler": Family(
        "build",
        passed=r"✓ built in \d|webpack .{0,20}compiled (?:successfully|with \d+ warning)|[A-Z]{3} ⚡️ Build success"
        r"|[○ƒ●λ] +\((?:Static|Dynamic|SSG|Server)\) |(?:[\d:]+ \[build\] )?Complete!$",
        failed=r"error during build|(?:> )?Build error occurred|Failed to compile|(?:✗ |x )?Build failed|ERROR in \S"
        r"|webpack .{0,20}compiled with \d+ error|Next\.js build worker exited with code: [1-9]",
    ),
    "go": Family(
        "test",
        passed=r"ok +\t?\S+\s+(?:[\d.]+s|\(cached\))|DONE \d+ tests?(?:, \d+ skipped)? in |Test Suite Passed",
        failed=r"FAIL(?:$|\t| +\S+ +[\d\[])|DONE \d+ tests?, .{0,40}\d+ (?:failure|error)|Test Suite Failed",
        signs=rf"--- FAIL: |panic: |# \S+(?: \[\S+\])?\n(?:{_GO_ERROR})",
        empty=r"ok .{1,400} \[no tests to run\]|\? +\t?\S+\s+\[no test files\]|DONE 0 tests",
        always=("FAIL\tx\t0.0s",),
    ),
    "go build": Family(
        "build",
        failed=rf"{_GO_ERROR}|go: (?:updates to go\.mod needed|inconsistent vendoring)"
        rf"|.{{0,300}}import cycle not allowed",
        terse=True,
        common=True,
    ),
    "golangci": Family(
        "lint",
        passed=r"0 issues\.",
        failed=rf"{_SOME} issues?:|{_PLACE}? .{{1,500}} \(\w+\)$|\* \w+: {_SOME}$|Error: |level=error ",
        silent=True,
        final=True,
        common=True,
    ),
    "cargo test": Family(
        "test",
        passed=r"test result: ok\.|Summary \[.{0,20}\] +\d+ tests? run: \d+ passed(?: \(.{1,40}\))?(?:, \d+ skipped)?$",
        failed=r"test result: FAILED|error: (?:could not compile|(?:doc)?test (?:run )?failed|\d+ targets? failed)",
        signs=rf"{_RUST_ERROR}|test \S+ \.\.\. FAILED",
        empty=r"test result: ok\. 0 passed",
        always=("test result: FAILED. 0 passed; 1 failed",),
        common=True,
    ),
    "cargo": Family("build", passed=r"Finished .{1,80} target\(s\) in ", failed=_RUST_ERROR, final=True, common=True),
    "maven": Family(
        None,
        passed=r"\[INFO\] BUILD SUCCESS",
        failed=r"\[INFO\] BUILD FAILURE"
        r"|\[ERROR\] (?:Failed to execute goal|There are test failures|Re-run Maven|\[Help 1\])"
        rf"|(?:\[ERROR\] )?Tests run: \d+, Failures: (?:{_SOME}|0, Errors: {_SOME})|\[ERROR\] COMPILATION ERROR",
        final=True,
    ),
    "gradle": Family(None, passed=r"BUILD SUCCESSFUL", failed=r"BUILD FAILED|FAILURE: Build", final=True),
    "dotnet": Family(
        "build",
        passed=r"Build succeeded|0 Error\(s\)",
        failed=rf"Build (?:FAILED|failed)|.{{1,300}}: error (?!TS)[A-Z]+\d+|{_SOME} Error\(s\)",
        final=True,
    ),
    "dotnet test": Family(
        "test",
        passed=r"Passed! +- Failed: +0|Test Run Successful|Test summary: total: \d+, failed: 0",
        failed=rf"Failed! +- Failed|Test Run Failed|Test summary: total: \d+, failed: {_SOME}"
        r"|.{1,300}: error (?!TS)[A-Z]+\d+",
        empty=r"No test (?:matches the given|is available)|Test summary: total: 0,",
    ),
    "rspec": Family(
        "test",
        passed=r"(?:\d+ (?:examples?|tests?|doctests?|propert\w+), )+0 failures"
        r"(?:, \d+ (?:pending|skipped|excluded)| \(\d+ excluded\))*$",
        failed=rf"(?:\d+ (?:examples?|tests?|doctests?), )+(?:{_SOME} failures?|0 failures, \d+ (?:errors?|invalid))"
        r"|Failed examples:|rspec '?\./\S+ # |== Compilation error in ",
        empty=r"0 (?:examples|tests), 0 failures(?!, \d+ error)",
        always=("1 example, 1 failure",),
    ),
    "minitest": Family(
        "test",
        passed=r"\d+ (?:runs|tests), \d+ assertions, 0 failures, 0 errors",
        failed=rf"\d+ (?:runs|tests), \d+ assertions, (?:{_SOME} failures|0 failures, {_SOME} errors)",
        empty=r"0 (?:runs|tests), 0 assertions",
        final=True,
    ),
    "rubocop": Family(
        "lint",
        passed=r"\d+ files? inspected, (?:no offenses"
        r"|(?P<found>\d+) offenses? detected, (?P=found) offenses? corrected)",
        failed=rf"\d+ files? inspected, \d+ offenses? detected(?!.*corrected)|{_PLACE} [CWEF]: (?!\[Corrected)",
        final=True,
    ),
    "phpunit": Family(
        "test",
        passed=r"OK \(\d+ tests?|OK, but "
        r"|Tests: +(?:\d+ (?:skipped|todos?|risky|incomplete|deprecated), )*\d+ passed(?: \(|$)",
        failed=r"FAILURES!|ERRORS!|Tests: +\d+ failed|Tests: \d+, Assertions: \d+, (?:Errors|Failures): ",
        empty=r"No tests executed!",
        final=True,
    ),
    "phpstan": Family(
        "lint",
        passed=r"\[OK\] No errors|No errors found!",
        failed=rf"\[ERROR\] Found \d+ error|FOUND {_SOME} ERROR|{_SOME} errors? found$",
        final=True,
    ),
    "swift": Family(
        None,
        passed=r"\*\* (?:BUILD|TEST) SUCCEEDED \*\*|Executed \d+ tests?, with (?:\d+ tests? skipped and )?0 failures"
        r"|\S+ +Test run with .{1,40} passed",
        failed=rf"\*\* (?:BUILD|TEST) FAILED|Executed \d+ tests?, with (?:\d+ tests? skipped and )?{_SOME} failure"
        r"|\S+ +Test run with .{1,40} failed|\S+\.swift:\d+(?::\d+)?: error: |The following build commands failed",
        empty=r"Executed 0 tests|\S+ +Test run with 0 tests",
    ),
    "swift build": Family(
        "build", passed=r"Build (?:of .{1,80} )?complete!", failed=rf"(?:{_PLACE} )?error: ", final=True, common=True
    ),
    "dart": Family(
        None,
        passed=r"(?:[\d:]+ \+\d+(?: ~\d+)?: )?All tests passed!|No issues found!",
        failed=r".{0,40}Some tests failed|error [•-] ",
        empty=r"No tests (?:ran|match)|.{0,40}All tests skipped",
        final=True,
    ),
    "ctest": Family(
        "test",
        passed=r"100% tests passed|Fail: +0$",
        failed=rf"\d+% tests passed, {_SOME} tests? failed|(?:Fail|Timeout): +{_SOME}|The following tests FAILED"
        r'|Errors while running CTest|Use "--rerun-failed',
        empty=r"No tests (?:were found|defined)",
        final=True,
    ),
    "bazel": Family(
        None,
        passed=r"INFO: Build completed successfully|Executed \d+ out of \d+ tests?: \d+ tests? pass(?:es)?\.$",
        failed=r"(?:FAILED|ERROR): Build did NOT|INFO: Build completed, \d+ tests? FAILED"
        r"|Executed \d+ out of .{0,99} fails? (?:locally|to build)",
    ),
    "shellcheck": Family("lint", failed=r"\^[-^]* SC\d+|https://www\.shellcheck\.net/wiki/SC\d+"),
    "compiler": Family(
        "build",
        failed=rf"{_PLACE} (?:fatal )?error\b|ninja: build stopped|(?:collect2|clang|cc1\w*): (?:fatal )?error"
        rf"|{_RUST_ERROR}"
        rf"|{_SOME} errors?(?: generated\.)?$|(?:Sorry: )?(?:Syntax|Indentation|Tab)Error: ",
        terse=True,
        common=True,
    ),
    "located": Family(
        "lint",
        failed=rf"{_PLACE}? (?!\[?warning|note)\S|\d+:\d+ +error\b",
        common=True,
    ),
    "flake8": Family("lint", failed=rf"\S{{1,300}}:\d+:\d+: \S|{_PLACE} \S+ ==> ", terse=True, common=True),
    "plain": Family(None),
}
# The lines of the `common` families that are distinct enough to count in a task.
_IN_TASKS = (
    rf"{_PLACE} (?:fatal )?error\b|error\[E\d+\]: |error: (?:could not compile|test failed)|test result: FAILED"
    rf"|{_SOME} issues?:|{_SOME} fail$|vet: \S+\.go:"
)
# What a task runner, or the shell, adds after a failure.
_GAVE_UP = (
    r"npm (?:error|ERR!) |\[?ELIFECYCLE|(?:\[|Error: )?ERR_PNPM_|error Command failed with"
    r"|error: script \".{1,80}\" exited"
    r"|info Visit https://yarnpkg\.com/en/docs/cli/run|g?make(?:\[\d+\])?: (?:\*\*\* |Target .{1,80} not remade)"
    r"|error: [Rr]ecipe .{1,80} failed|(?:mise )?ERROR +task failed|task: Failed to run|rake aborted!"
    r"|Exited with code [1-9]|ERROR +run failed|Script .{1,300} returned with error code"
    r"|NX +Running targets? .{1,200} failed"
    r"|(?:\S+: line \d+: +\d+ )?(?:Segmentation fault|Killed(?:$| {2}))"
)
# What launchers and runners print whether or not all is well.
_CHATTER = (
    r"$|[>$] \S|# [\w.-]+/\S+$|go: downloading |\? +\t?\S+\s+\[no test files\]|PASS$|npm (?:warn|WARN|notice)\b"
    r"|Debugger attached|Waiting for the debugger|\(node:\d+\) |\(Use `node |yarn run v|(?:✨ +)?Done in \d"
    r"|Checking formatting|Check (?:file:|\S+$)|Found \d+ warnings?\."
    r"|(?:Installed|Uninstalled|Resolved) \d+ packages? in"
)
# A runner of several tasks puts the task's name before each line, and a file reader the line's number.
# A task runner puts the name of a task before each of its lines.
_LABEL = r"\[(?!INFO|ERROR|OK|warn|ELIFECYCLE|ERR_)[\w:.@/-]+\] |[\w@/.-]+[ :](?:test|lint|build|typecheck|check)\S*: "
_LEAD = re.compile(rf"^(?: *\d+[→\t])?(?:{_LABEL})?[ \t\u2009]*", re.M)
_TROUBLE = re.compile(
    r"(?i)(?<!\b0 )(?<!no )(?<![\w/.=-])(?:errors?|fail\w*|fatal|exception|traceback|panic|usage|not found"
    r"|no such|cannot|could not|does not|denied|aborted|report bugs)(?![\w/-]|\.\w|:? +0\b)"
)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(f"^(?:{pattern})" if pattern else "(?!)", re.MULTILINE)


def _lines(pattern: str, text: str) -> dict[int, str]:
    """The lines on which the matches end, by the place where each begins."""
    found = {}
    for match in _matches(pattern, text):
        start = text.rfind("\n", 0, match.start() + len(match[0].rstrip())) + 1
        end = text.find("\n", start)
        found[start] = text[start:] if end < 0 else text[start:end]
    return found


def _matches(pattern: str, text: str) -> Iterator[re.Match[str]]:
    """As `finditer`, which would try at every character and not only where a line starts."""
    if not pattern:
        return
    match_at = _compiled(pattern).match
    end = 0
    for start in _line_starts(text):
        if start >= end and (match := match_at(text, start)):
            end = match.end()
            yield match


@lru_cache(maxsize=1)  # one output is asked about many families in turn
def _line_starts(text: str) -> list[int]:
    return [0, *(line_end.end() for line_end in re.finditer("\n", text))]


def bare(output: str) -> str:
    """The output as the patterns expect it, with nothing before each line's own text."""
    return _LEAD.sub("", output)


def without_labels(output: str) -> str:
    return re.sub(rf"(?m)^(?:{_LABEL})", "", output)


def suiting(kind: CheckKind) -> list[str]:
    """The families that a task of this kind is likely to run. One named `check` or `lint` is often all of them."""
    kinds = (kind, None, "test", "types") if kind == "lint" else (kind, None)
    return [name for name, family in FAMILIES.items() if family.kind in kinds]


def passes(families: Iterable[str], text: str) -> dict[int, str]:
    found: dict[int, str] = {}
    for name in families:
        if lines := _lines(FAMILIES[name].passed, text):
            empty = _lines(FAMILIES[name].empty, text)
            found |= {start: line for start, line in lines.items() if start not in empty}
    return found


def empties(families: Iterable[str], text: str) -> dict[int, str]:
    return _lines(_any_of(FAMILIES[name].empty for name in families), text)


def failures(families: Iterable[str], text: str) -> dict[int, str]:
    return _lines(_any_of(FAMILIES[name].failed for name in families), text)


def signs(families: Iterable[str], text: str) -> dict[int, str]:
    return _lines(_any_of(FAMILIES[name].signs for name in families), text)


def distinct(families: Iterable[str] = FAMILIES) -> list[str]:
    return [name for name in families if not FAMILIES[name].common]


def task_failures(text: str) -> dict[int, str]:
    """A task may have run anything, so the failure of any runner counts."""
    return failures(distinct(), text) | _lines(_IN_TASKS, text)


def giving_up(text: str) -> dict[int, str]:
    return _lines(_GAVE_UP, text)


def lacks_counts_above(text: str) -> bool:
    """Jest, Vitest, Playwright and `deno lint` count what failed above the line that looks like a pass."""
    return bool(re.match(r"Tests:? +\d.{0,80}(?:total|\(\d+\))$|\d+ passed \(|Checked \d+ files?$", text, re.MULTILINE))


def is_progress(line: str) -> bool:
    """The dots of `pytest -qq` are a pass only if nothing follows them."""
    return line.rstrip().endswith("[100%]")


def signs_off(text: str) -> bool:
    """Yarn 1 ends on this line, and only after a script that worked."""
    return bool(re.fullmatch(r"(?:✨ +)?Done in [\d.]+s\.", text.rstrip().rpartition("\n")[2]))


def go_packages(word: str, text: str) -> set[str]:
    """The packages that Go reports with this word, `ok` or `FAIL`."""
    return set(re.findall(rf"^{word} *\t(\S+)(?!.*no tests to run)\s", text, re.MULTILINE))


def is_chatter(line: str) -> bool:
    return bool(_compiled(_CHATTER).match(line))


def hints_at_trouble(text: str) -> bool:
    """Whether any program at all may be complaining. It is too loose to show a failure, but it spoils a pass."""
    return bool(_TROUBLE.search(text) or _compiled(rf"{_PLACE} (?!warning|note)").search(text))


def _any_of(patterns: Iterable[str]) -> str:
    return "|".join(filter(None, patterns))
