"""What runners print when they pass or fail, for runs whose exit code is hidden. Each pattern starts a line."""

import re
from functools import cache
from typing import NamedTuple

from toolrows.model.findings import CheckKind


class Family(NamedTuple):
    kind: CheckKind | None  # the kind of task that may have run it; None for any
    passed: str
    failed: str
    final: bool = False  # `passed` comes once and covers the whole run, so it holds even if other lines are missing


_SOME = r"[1-9]\d*"
_PLACE = r"[^\s:]{1,300}\.\w{1,5}:\d+(?::\d+)?:"
_COMPILER_ERROR = rf"{_PLACE} (?:fatal )?error\b|ninja: build stopped|collect2: error|error(?:\[E\d+\])?: "
_NO_OTHERS = r"(?:, \d+ (?:skipped|deselected|xfailed|xpassed|warnings?|subtests passed|rerun))*"

FAMILIES = {
    "pytest": Family(
        "test",
        rf"(?:=+ )?\d+ passed{_NO_OTHERS} in [\d.]+ ?s",
        r"(?:=+ )?(?:\d+ \w+, )*\d+ (?:failed|errors?)(?:, .{0,200})? in [\d.]+ ?s|(?:FAILED|ERROR) \S+\.py"
        r"|(?:=+ )?no tests ran|FAIL Required test coverage|ERROR: (?:usage|file or directory|Coverage failure)"
        r"|!+ (?:Interrupted|KeyboardInterrupt)|ImportError while loading conftest",
        final=True,
    ),
    "unittest": Family(
        "test",
        rf"Ran {_SOME} tests? in .{{0,20}}\n+OK\b",
        r"FAILED \((?:failures|errors)=|(?:FAIL|ERROR): test",
        final=True,
    ),
    "tox": Family(
        "test", r"congratulations :\)|nox > Session \S+ was successful", r"evaluation failed :\(|nox > .{0,99} failed"
    ),
    "mypy": Family(
        "types", r"Success: no issues found", rf"Found {_SOME} errors? in \d+ file|{_PLACE} error:", final=True
    ),
    "pyright": Family("types", r"0 errors, \d+ warnings?,", rf"{_SOME} errors?, \d+ warnings?,", final=True),
    "ruff": Family(
        "lint",
        r"All checks passed!|Found \d+ errors? \(\d+ fixed, 0 remaining\)",
        rf"Found {_SOME} (?:errors?\.|diagnostics?$|errors? \(\d+ fixed, {_SOME} remaining)|ruff failed",
        final=True,
    ),
    "formatter": Family(
        "lint",
        r"\d+ files? (?:already formatted|would be left unchanged)|All matched files use Prettier",
        r"[Ww]ould reformat|\d+ files? would be reformatted|\[warn\] Code style issues|Diff in \S+",
        final=True,
    ),
    "pre-commit": Family("lint", r".{1,80}\.{3}Passed$", r".{1,80}\.{3}Failed$"),
    "jest": Family(
        "test",
        r"Tests: +(?:\d+ (?:skipped|todo), )*\d+ passed, \d+ total",
        r"(?:Tests|Test Suites|Snapshots): +\d+ failed|FAIL +\S+\.[jt]sx?|Jest: .{0,80}threshold",
    ),
    "vitest": Family(
        "test",
        r"Tests +\d+ passed(?: \| \d+ (?:skipped|todo))* \(",
        r"(?:Tests|Test Files) +\d+ failed|Errors +\d+ error|FAIL +\S+\.[jt]sx?|ERROR: Coverage|No test files found",
    ),
    "mocha": Family(
        "test",
        r"\d+ (?:passing|passed) \(\d|\d+ tests? passed$|✔ +All specs passed|\d+ specs?, 0 failures",
        rf"{_SOME} (?:failing|failed|tests? failed)$|✖ +\d+ of \d+ failed|\d+ specs?, {_SOME} failures?",
    ),
    "node": Family("test", r"[#ℹ] fail 0\n[#ℹ] cancelled 0", rf"[#ℹ] (?:fail|cancelled) {_SOME}|✖ failing tests"),
    "bun": Family("test", r"0 fail$", rf"{_SOME} (?:fail|errors?)$|\(fail\) "),
    "deno": Family(
        "test", r"ok \| \d+ passed.{0,40}\| 0 failed", r"FAILED \| \d+ passed|error: Test failed", final=True
    ),
    "tsc": Family(
        "types",
        r"(?:svelte-check f|F)ound 0 errors",
        rf"(?:\S.{{0,300}}?[:-] )?error TS\d+|svelte-check found {_SOME} error|Found {_SOME} errors? in ",
    ),
    "eslint": Family(
        "lint",
        r"✖ \d+ problems? \(0 errors|✔ No ESLint warnings or errors|Found \d+ warnings? and 0 errors",
        rf"✖ \d+ problems? \({_SOME} error|\d+:\d+ +[Ee]rror\b|ESLint found too many|Oops! Something went wrong"
        rf"|Found \d+ warnings? and {_SOME} error",
    ),
    "biome": Family(
        "lint", r"Checked \d+ files? in \S+ (?:No fixes|Fixed)", rf"Found {_SOME} errors?\.|× Some \w+ were emitted"
    ),
    "bundler": Family(
        "build",
        r"✓ built in \d|webpack .{0,20}compiled successfully",
        r"error during build|(?:> )?Build error occurred|Failed to compile|(?:✗ |x )?Build failed|ERROR in \S"
        r"|webpack .{0,20}compiled with \d+ error",
    ),
    "go": Family("test", r"ok +\t?\S+\s+(?:[\d.]+s|\(cached\))", r"FAIL(?:$|\t| +\S+ +[\d\[])|--- FAIL: |panic: "),
    "golangci": Family("lint", r"0 issues\.", rf"{_SOME} issues?:|{_PLACE}? .{{1,500}} \(\w+\)$|Error: ", final=True),
    "cargo test": Family(
        "test",
        r"test result: ok\.|Summary \[.{0,20}\] +\d+ tests? run: \d+ passed(?:, \d+ skipped)?$",
        r"test result: FAILED|error(?:\[E\d+\])?: |test \S+ \.\.\. FAILED",
    ),
    "cargo": Family("build", r"Finished .{1,80} target\(s\) in ", r"error(?:\[E\d+\])?: ", final=True),
    "maven": Family(
        None,
        r"\[INFO\] BUILD SUCCESS",
        r"\[INFO\] BUILD FAILURE|\[ERROR\] (?:Failed to execute goal|There are test failures)"
        rf"|(?:\[ERROR\] )?Tests run: \d+, Failures: (?:{_SOME}|0, Errors: {_SOME})",
        final=True,
    ),
    "gradle": Family(None, r"BUILD SUCCESSFUL", r"BUILD FAILED|FAILURE: Build", final=True),
    "dotnet": Family("build", r"Build succeeded", r"Build (?:FAILED|failed)|.{1,300}: error [A-Z]+\d+", final=True),
    "dotnet test": Family(
        "test",
        r"Passed! +- Failed: +0|Test Run Successful|Test summary: total: \d+, failed: 0",
        rf"Failed! +- Failed|Test Run Failed|Test summary: total: \d+, failed: {_SOME}|.{{1,300}}: error [A-Z]+\d+",
    ),
    "rspec": Family(
        "test",
        r"(?:\d+ (?:examples?|tests?|doctests?|propert\w+), )+0 failures(?:, \d+ (?:pending|skipped|excluded))*$",
        rf"(?:\d+ (?:examples?|tests?|doctests?), )+(?:{_SOME} failures?|0 failures, \d+ (?:errors?|invalid))",
    ),
    "minitest": Family(
        "test",
        r"\d+ runs, \d+ assertions, 0 failures, 0 errors",
        rf"\d+ runs, \d+ assertions, (?:{_SOME} failures|0 failures, {_SOME} errors)",
        final=True,
    ),
    "rubocop": Family(
        "lint",
        r"\d+ files? inspected, no offenses",
        r"\d+ files? inspected, \d+ offenses? detected(?!.*corrected)",
        final=True,
    ),
    "phpunit": Family(
        "test", r"OK \(\d+ tests?|Tests: +\d+ passed \(", r"FAILURES!|ERRORS!|Tests: +\d+ failed", final=True
    ),
    "phpstan": Family(
        "lint", r"\[OK\] No errors|No errors found!", r"\[ERROR\] Found \d+ error|FOUND \d+ ERROR", final=True
    ),
    "swift": Family(
        None,
        r"\*\* (?:BUILD|TEST) SUCCEEDED \*\*|Executed \d+ tests?, with 0 failures|✔ Test run with .{1,40} passed",
        rf"\*\* (?:BUILD|TEST) FAILED|Executed \d+ tests?, with {_SOME} failure|✘ Test run|{_PLACE} error: ",
    ),
    "dart": Family(
        None,
        r"(?:[\d:]+ \+\d+(?: ~\d+)?: )?All tests passed!|No issues found!",
        r".{0,40}Some tests failed|error [•-] ",
        final=True,
    ),
    "ctest": Family(
        "test",
        r"100% tests passed, 0 tests failed",
        rf"\d+% tests passed, {_SOME} tests? failed|Fail: +{_SOME}",
        final=True,
    ),
    "bazel": Family(
        None,
        r"INFO: Build completed successfully",
        r"(?:FAILED|ERROR): Build did NOT|INFO: Build completed, \d+ tests? FAILED",
    ),
    "compiler": Family("build", "", _COMPILER_ERROR),
    "located": Family("lint", "", rf"{_PLACE} (?!warning|note)\S"),
    "plain": Family(None, "", ""),
}
# These also fit lines that harmless tools print, so they count only for their own runners.
_TOO_COMMON = ("located", "golangci", "compiler", "cargo", "cargo test", "bun")
_IN_TASKS = (
    rf"{_PLACE} (?:fatal )?error\b|error\[E\d+\]: |error: (?:could not compile|test failed)|test result: FAILED"
    rf"|{_SOME} issues?:|{_SOME} fail$"
)
# What a task runner, or the shell, adds after a failure.
_GAVE_UP = (
    r"npm (?:error|ERR!) |ELIFECYCLE|ERR_PNPM_|error Command failed with|error: script \".{1,80}\" exited"
    r"|g?make(?:\[\d+\])?: \*\*\* |error: [Rr]ecipe .{1,80} failed|(?:mise )?ERROR +task failed|task: Failed to run"
    r"|rake aborted!|ERROR +run failed|Segmentation fault|Killed$"
)
# A runner of several tasks puts the task's name before each line, and a file reader the line's number.
_LEAD = re.compile(
    r"^(?: *\d+[→\t])?(?:\[(?!INFO|ERROR|OK|warn)[\w:.@/-]+\] "
    r"|[\w@/.-]+[ :](?:test|lint|build|typecheck|check)\S*: )?[ \t]*",
    re.M,
)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(f"^(?:{pattern})" if pattern else "(?!)", re.MULTILINE)


def bare(output: str) -> str:
    """The output as the patterns expect it, with nothing before each line's own text."""
    return _LEAD.sub("", output)


def failure(family: str, text: str) -> bool:
    """With no family, the failure of any runner counts."""
    if family:
        return bool(_compiled(FAMILIES[family].failed).search(text))
    distinct = [lines.failed for name, lines in FAMILIES.items() if lines.failed and name not in _TOO_COMMON]
    return bool(_compiled("|".join([*distinct, _IN_TASKS])).search(text))


def failure_of_kind(kind: CheckKind, text: str) -> bool:
    fitting = [name for name, lines in FAMILIES.items() if lines.kind == kind and name not in _TOO_COMMON]
    return bool(_compiled("|".join(FAMILIES[name].failed for name in fitting)).search(text))


def lacks_counts_above(text: str) -> bool:
    """Jest, Vitest and Playwright count what failed above the line that counts the tests that passed."""
    return bool(re.match(r"Tests:? +\d.{0,80}(?:total|\(\d+\))$|\d+ passed \(", text, re.MULTILINE))


def gave_up(text: str) -> bool:
    return bool(_compiled(_GAVE_UP).search(text))


def passes(family: str, kind: CheckKind, text: str) -> list[int]:
    """Where each line that tells of a pass ends. With no family, any runner that suits the kind counts."""
    if family:
        pattern = FAMILIES[family].passed
    else:
        # A task named `check` or `lint` is often the tests and the types too.
        kinds = [kind, None]
        if kind == "lint":
            kinds += ["test", "types"]
        pattern = "|".join(lines.passed for lines in FAMILIES.values() if lines.passed and lines.kind in kinds)
    return [found.end() for found in _compiled(pattern).finditer(text)]
