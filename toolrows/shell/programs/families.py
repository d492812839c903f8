"""What each family of runners prints when it passes, fails or finds no tests. Each pattern starts a line."""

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


SOME = r"[1-9]\d*"
PLACE = r"[^\s:]{1,300}\.\w{1,6}:\d+(?::\d+)?:"
_FIRST_LINE = r"(?<=\A\n)"  # an output is searched with a line end put before it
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
        signs=r"(?:FAILED|ERROR) \S+\.py|INTERNALERROR>|=+ (?:FAILURES|ERRORS) =",
        empty=rf"(?:=+ )?(?:no tests ran|\d+ (?:skipped|deselected)(?:, {_PYTEST_COUNTS})* in )|s+ +\[100%\]\s*\Z",
        final=True,
    ),
    "unittest": Family(
        "test",
        passed=rf"(?:Ran \d+ tests? in .{{0,20}}\n+|{_FIRST_LINE})OK(?: \(.{{1,80}}\))?$",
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
        failed=rf"Found {SOME} errors? in \d+ files?(?: \(|$)|\S+\.pyi?(?::\d+){{0,2}}: error:",
        final=True,
    ),
    "pyright": Family(
        "types",
        passed=r"0 errors, \d+ warnings?,",
        failed=rf"{SOME} errors?, \d+ warnings?,|\S+\.pyi?:\d+:\d+ - error:",
        final=True,
    ),
    "ruff": Family(
        "lint",
        passed=r"All checks passed!|Found \d+ errors? \(\d+ fixed, 0 remaining\)",
        failed=rf"Found {SOME} (?:errors?\.|errors? \(\d+ fixed, {SOME} remaining)|ruff failed"
        rf"|\[\*\] \d+ fixable|No fixes available|[A-Z]{{1,5}}\d{{3,4}} .{{1,300}}\n--> "
        rf"|{PLACE} [A-Z]{{1,5}}\d{{3,4}} ",
        final=True,
    ),
    "ty": Family(
        "types",
        passed=r"All checks passed!|INFO 0 errors",
        failed=rf"error\[[a-z-]+\]|INFO {SOME} errors?|ERROR .{{1,300}} \[[a-z-]+\]$",
        final=True,
    ),
    "pylint": Family(
        "lint",
        passed=r"Your code has been rated at 10\.00/10",
        failed=rf"{PLACE} [CRWEF]\d{{4}}: |\*+ Module \S",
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
        failed=rf"{SOME} failing$|✖ +\d+ of \d+ failed|Exception during run:",
        signs=r"at Context\.<anonymous> ",
        empty=r"0 passing \(",
        always=("  1 failing",),
    ),
    "playwright": Family(
        "test",
        passed=r"\d+ passed \(\d",
        failed=rf"{SOME} (?:failed|interrupted)$|Error: No tests found",
        empty=r"Error: No tests found",
        always=("  1 failed",),
    ),
    "ava": Family(
        "test",
        passed=r"\d+ tests? passed$",
        failed=rf"{SOME} (?:tests? failed|uncaught exceptions?|unhandled rejections?)$",
        always=("  1 test failed",),
    ),
    "jasmine": Family(
        "test",
        passed=r"\d+ specs?, 0 failures|TOTAL: \d+ SUCCESS",
        failed=rf"\d+ specs?, {SOME} failures?|TOTAL: \d+ FAILED",
        empty=r"No specs found|0 specs, ",
        final=True,
    ),
    "node": Family(
        "test",
        passed=r"[#ℹ] pass \d+\n[#ℹ] fail 0$",
        failed=rf"[#ℹ] (?:fail|cancelled) {SOME}|✖ failing tests",
        signs=r"not ok \d+ (?!.*# TODO)",
        empty=r"[#ℹ] pass 0\n[#ℹ] fail 0",
        always=("# fail 1",),
    ),
    "tap": Family(
        "test",
        passed=r"ok \d+ |All tests successful|\d+ tests?, 0 failures",
        failed=rf"not ok \d+ (?!.*# TODO)|Result: FAIL|\d+ tests?, {SOME} failures?",
        empty=r"1\.\.0$|Result: NOTESTS",
        always=("not ok 1 x",),
        by_test=True,
    ),
    "bun": Family(
        "test",
        passed=r"0 fail$",
        failed=rf"{SOME} (?:fail|errors?)$",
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
        failed=rf"(?:\S.{{0,300}}?[:-] )?error TS\d+|svelte-check found {SOME} error|TS\d+ \[ERROR\]"
        rf"|Found {SOME} errors? in (?!\d+ files?(?: \(|$))|error: Type checking failed",
        always=("(0,0): error TS0000: ",),
        silent=True,
        terse=True,
    ),
    "eslint": Family(
        "lint",
        passed=r"[✖⚠] \d+ problems? \(0 errors|✔ No ESLint warnings or errors",
        failed=rf"[✖⚠] \d+ problems? \({SOME} error|\d+:\d+ +(?:[Ee]rror\b|✖)|ESLint found too many"
        r"|Oops! Something went wrong",
        silent=True,
        final=True,
    ),
    "oxlint": Family(
        "lint",
        passed=r"Found \d+ warnings? and 0 errors",
        failed=rf"Found \d+ warnings? and {SOME} error|Exceeded maximum number of warnings",
        final=True,
    ),
    "biome": Family(
        "lint",
        passed=r"Checked \d+ files? in \S+ (?:No fixes|Fixed)",
        failed=rf"Found {SOME} errors?\.|[×✖] Some \w+ were emitted",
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
        failed=rf"{SOME} issues?:|{PLACE}? .{{1,500}} \(\w+\)$|\* \w+: {SOME}$|Error: |level=error ",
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
        rf"|(?:\[ERROR\] )?Tests run: \d+, Failures: (?:{SOME}|0, Errors: {SOME})|\[ERROR\] COMPILATION ERROR",
        final=True,
    ),
    "gradle": Family(None, passed=r"BUILD SUCCESSFUL", failed=r"BUILD FAILED|FAILURE: Build", final=True),
    "dotnet": Family(
        "build",
        passed=r"Build succeeded|0 Error\(s\)",
        failed=rf"Build (?:FAILED|failed)|.{{1,300}}: error (?!TS)[A-Z]+\d+|{SOME} Error\(s\)",
        final=True,
    ),
    "dotnet test": Family(
        "test",
        passed=r"Passed! +- Failed: +0|Test Run Successful|Test summary: total: \d+, failed: 0",
        failed=rf"Failed! +- Failed|Test Run Failed|Test summary: total: \d+, failed: {SOME}"
        r"|.{1,300}: error (?!TS)[A-Z]+\d+",
        empty=r"No test (?:matches the given|is available)|Test summary: total: 0,",
    ),
    "rspec": Family(
        "test",
        passed=r"(?:\d+ (?:examples?|tests?|doctests?|propert\w+), )+0 failures"
        r"(?:, \d+ (?:pending|skipped|excluded)| \(\d+ excluded\))*$",
        failed=rf"(?:\d+ (?:examples?|tests?|doctests?), )+(?:{SOME} failures?|0 failures, \d+ (?:errors?|invalid))"
        r"|Failed examples:|rspec '?\./\S+ # |== Compilation error in ",
        empty=r"0 (?:examples|tests), 0 failures(?!, \d+ error)",
        always=("1 example, 1 failure",),
    ),
    "minitest": Family(
        "test",
        passed=r"\d+ (?:runs|tests), \d+ assertions, 0 failures, 0 errors",
        failed=rf"\d+ (?:runs|tests), \d+ assertions, (?:{SOME} failures|0 failures, {SOME} errors)",
        empty=r"0 (?:runs|tests), 0 assertions",
        final=True,
    ),
    "rubocop": Family(
        "lint",
        passed=r"\d+ files? inspected, (?:no offenses"
        r"|(?P<found>\d+) offenses? detected, (?P=found) offenses? corrected)",
        failed=rf"\d+ files? inspected, \d+ offenses? detected(?!.*corrected)|{PLACE} [CWEF]: (?!\[Corrected)",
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
        failed=rf"\[ERROR\] Found \d+ error|FOUND {SOME} ERROR|{SOME} errors? found$",
        final=True,
    ),
    "swift": Family(
        None,
        passed=r"\*\* (?:BUILD|TEST) SUCCEEDED \*\*|Executed \d+ tests?, with (?:\d+ tests? skipped and )?0 failures"
        r"|\S+ +Test run with .{1,40} passed",
        failed=rf"\*\* (?:BUILD|TEST) FAILED|Executed \d+ tests?, with (?:\d+ tests? skipped and )?{SOME} failure"
        r"|\S+ +Test run with .{1,40} failed|\S+\.swift:\d+(?::\d+)?: error: |The following build commands failed",
        empty=r"Executed 0 tests|\S+ +Test run with 0 tests",
    ),
    "swift build": Family(
        "build", passed=r"Build (?:of .{1,80} )?complete!", failed=rf"(?:{PLACE} )?error: ", final=True, common=True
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
        failed=rf"\d+% tests passed, {SOME} tests? failed|(?:Fail|Timeout): +{SOME}|The following tests FAILED"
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
        failed=rf"{PLACE} (?:fatal )?error\b|ninja: build stopped|(?:collect2|clang|cc1\w*): (?:fatal )?error"
        rf"|{_RUST_ERROR}"
        rf"|{SOME} errors?(?: generated\.)?$|(?:Sorry: )?(?:Syntax|Indentation|Tab)Error: ",
        terse=True,
        common=True,
    ),
    "located": Family(
        "lint",
        failed=rf"{PLACE}? (?!\[?warning|note)\S|\d+:\d+ +error\b",
        common=True,
    ),
    "flake8": Family("lint", failed=rf"\S{{1,300}}:\d+:\d+: \S|{PLACE} \S+ ==> ", terse=True, common=True),
    "plain": Family(None),
}
