import json

import pytest
from commands import bash, codex, summary_of, write
from hypothesis import given
from hypothesis import strategies as st
from support import call, claude, prompt, result, use

PYTEST_PASSED = "===== 5 passed, 1 warning in 0.21s ====="
PYTEST_FAILED = "FAILED tests/a.py::test_b - assert 1 == 2\n===== 1 failed, 4 passed in 0.21s ====="
GO_OK = "ok  \texample.com/a\t0.2s"

# A command, the end of its output when it passes, and the same when it fails.
RUNNERS = [
    ("uv run pytest -q", "5 passed in 0.21s", "1 failed, 4 passed in 0.21s"),
    ("python -m pytest", PYTEST_PASSED, "==== 5 passed, 1 error in 0.21s ===="),
    ("python3 -m unittest", "Ran 3 tests in 0.001s\n\nOK", "Ran 3 tests in 0.001s\n\nFAILED (failures=1)"),
    ("python -m unittest -q", "OK", "FAILED (failures=1)"),
    ("python manage.py test", "Ran 1 test in 0.1s\n\nOK (skipped=1)", "Ran 1 test in 0.1s\n\nFAILED (errors=1)"),
    ("tox -e py312", "  py312: OK (2 seconds)\n  congratulations :) (2.1 seconds)", "  evaluation failed :( (2 seconds)"),
    ("mypy src", "Success: no issues found in 4 source files", "Found 2 errors in 1 file (checked 4 source files)"),
    ("pyright", "0 errors, 1 warning, 0 informations", "10 errors, 0 warnings, 0 informations"),
    ("ruff check .", "All checks passed!", "Found 3 errors.\n[*] 2 fixable with the `--fix` option."),
    ("ruff check --fix", "Found 2 errors (2 fixed, 0 remaining).", "Found 2 errors (1 fixed, 1 remaining)."),
    ("ruff format --check", "9 files already formatted", "1 file would be reformatted, 9 files already formatted"),
    ("npx jest", "Tests:       4 passed, 4 total\nTime: 1 s", "Test Suites: 1 failed, 1 passed, 2 total\nTests:       4 passed, 4 total"),
    ("pnpm exec vitest run", " Test Files  1 passed (1)\n      Tests  4 passed (4)", "      Tests  4 passed (4)\n     Errors  1 error"),
    ("npm test", "\x1b[2m      Tests \x1b[22m \x1b[32m4 passed\x1b[39m (4)\n   Duration  1s", "Tests:       1 failed, 3 passed, 4 total"),
    ("yarn mocha", "  4 passing (9ms)", "  4 passing (9ms)\n  1 failing"),
    ("npx playwright test", "  3 passed (4.0s)", "  1 failed\n    a.spec.ts:3:1 › b\n  2 passed (4.0s)"),
    ("node --test", "ℹ pass 2\nℹ fail 0\nℹ cancelled 0", "# pass 1\n# fail 1\n# cancelled 0"),
    ("bun test", " 5 pass\n 0 fail\nRan 5 tests across 1 file.", " 5 pass\n 0 fail\n 1 error"),
    ("deno test", "ok | 3 passed | 0 failed (9ms)", "FAILED | 2 passed | 1 failed (9ms)"),
    ("npx eslint .", "✖ 2 problems (0 errors, 2 warnings)", "✖ 2 problems (1 error, 1 warning)"),
    ("biome check", "Checked 7 files in 3ms. No fixes applied.", "Checked 7 files in 3ms. No fixes applied.\nFound 1 error."),
    ("pnpm --filter web build", "✓ built in 1.2s", "✓ built in 1.2s\n ELIFECYCLE  Command failed with exit code 1."),
    ("go test ./...", f"{GO_OK}\n?   \texample.com/b\t[no test files]", f"FAIL\texample.com/b\t0.1s\n{GO_OK}\nFAIL"),
    ("mise run test", f"[test] {GO_OK}", f"[test] {GO_OK}\n[test] ERROR task failed"),
    ("make -C api test", GO_OK, f"{GO_OK}\nmake: *** [Makefile:3: test] Error 1"),
    ("golangci-lint run", "0 issues.", "10 issues:\n* errcheck: 10"),
    ("cargo +nightly test", "test result: ok. 3 passed; 0 failed", "test result: ok. 3 passed; 0 failed\nerror: test failed, to rerun pass `--lib`"),
    ("cargo clippy", "    Finished `dev` profile [unoptimized] target(s) in 1s", "error: could not compile `a` (lib)"),
    ("./mvnw -q verify", "[INFO] BUILD SUCCESS", "[INFO] BUILD FAILURE"),
    ("./gradlew clean :app:testReleaseUnitTest", "BUILD SUCCESSFUL in 3s", "BUILD FAILED in 3s"),
    ("dotnet test", "Passed!  - Failed:     0, Passed:     3", "Passed!  - Failed:     0, Passed: 3\nFailed!  - Failed:     1, Passed: 2"),
    ("dotnet build", "Build succeeded.", "Build FAILED."),
    ("bundle exec rspec", "10 examples, 0 failures", "0 examples, 0 failures, 1 error occurred outside of examples"),
    ("bin/rails test", "3 runs, 9 assertions, 0 failures, 0 errors, 0 skips", "3 runs, 9 assertions, 0 failures, 1 errors, 0 skips"),
    ("rubocop", "4 files inspected, no offenses detected", "4 files inspected, 2 offenses detected"),
    ("vendor/bin/phpunit", "OK (3 tests, 5 assertions)", "FAILURES!\nTests: 3, Assertions: 5, Failures: 1."),
    ("php artisan test", "  Tests:    3 passed (5 assertions)", "  Tests:    1 failed, 2 passed (5 assertions)"),
    ("mix test", "1 doctest, 3 tests, 0 failures", "1 doctest, 3 tests, 10 failures"),
    ("swift test", "Executed 3 tests, with 0 failures (0 unexpected)", "Executed 3 tests, with 0 failures\nExecuted 9 tests, with 1 failure"),
    ("xcodebuild -scheme A", "** BUILD SUCCEEDED **", "** BUILD FAILED **"),
    ("flutter test", "00:02 +3: All tests passed!", "00:02 +2 -1: Some tests failed."),
    ("ctest", "100% tests passed, 0 tests failed out of 3", "67% tests passed, 1 tests failed out of 3"),
    ("bazel test //...", "INFO: Build completed successfully, 3 total actions", "INFO: Build completed, 1 test FAILED, 3 total actions"),
    ("bash scripts/run_tests.sh", PYTEST_PASSED, PYTEST_FAILED),
]  # fmt: skip


def results(*records):
    return {check["command"]: check["result"] for check in summary_of(*records)["checks"]}


@pytest.mark.parametrize(("line", "passes", "fails"), RUNNERS, ids=[line for line, *_ in RUNNERS])
def test_a_runner_is_judged_by_its_exit_code_or_else_its_closing_line(line, passes, fails):
    assert results(bash(line)) == {line: "passed"}
    assert results(bash(line, code=1)) == {line: "failed"}
    hidden = f"{line} 2>&1 | tail -20"
    assert results(bash(hidden, passes)) == {line: "passed"}
    assert results(bash(hidden, fails)) == {line: "failed"}
    assert results(bash(hidden, "something could not be done")) == {line: "unknown"}


@pytest.mark.parametrize(
    "line",
    [
        "pytest --version",
        "pytest --collect-only",
        "tsc -v",
        "npm run generate:types",
        "which pytest",
        "echo 'run pytest' > notes",
        "git commit -m 'make test pass'",
        "cat <<EOF\nnpm test\nEOF",
        "grep -r 'cargo test' .",
        "npm ci",
        "npm view test",
        "npm run test:watch",
        "pip install pytest",
        "make clean",
        "make -n test",
        "ruff format .",
        "prettier --write .",
        "python check_dns.py",
        "node build/index.js",
        "test -f a",
        "/usr/bin/test -f a",
    ],
)
def test_what_is_no_check(line):
    assert results(bash(line)) == {}


@pytest.mark.parametrize(
    ("line", "output", "code", "expected"),
    [
        ("ruff check && pytest", "", 0, "passed passed"),
        ("ruff check && pytest", PYTEST_FAILED, 1, "passed failed"),
        ("ruff check && pytest", "Found 1 error.", 1, "failed"),
        ("ruff check && mypy", "All checks passed!\nno such option", 2, "passed failed"),
        ("ruff check; pytest", f"Found 1 error.\n{PYTEST_PASSED}", 0, "failed passed"),
        ("ruff check; pytest", PYTEST_PASSED, 0, "unknown passed"),
        ("npm run lint && npm test", "> a@1 lint\n\n> a@1 test\nboom", 1, "passed failed"),
        ("npm run lint && npm test", "> a@1 lint\nboom", 1, "failed"),
        ("make lint && make test", "make: *** [Makefile:3: test] Error 1", 2, "passed failed"),
        ("make lint && make test", "make: *** [Makefile:3: lint] Error 1", 2, "failed"),
        ("pytest a | tail -1; pytest b | tail -1", PYTEST_PASSED, 0, "unknown unknown"),
        ("pytest a | tail -1; pytest b | tail -1", f"{PYTEST_PASSED}\n{PYTEST_PASSED}", 0, "passed passed"),
        (
            "pytest a 2>&1 | tail -1; echo =; pytest b 2>&1 | tail -1",
            "1 failed in 1s\n=\n1 passed in 1s",
            0,
            "failed passed",
        ),
        (
            "go build 2>&1 | head && go test 2>&1 | tail",
            "--- FAIL: TestA\n    a_test.go:9: bad\nFAIL",
            0,
            "unknown failed",
        ),
        ("go test | tail && go vet 2>&1 | tail -5", GO_OK, 0, "passed passed"),
        ("pytest && git push", f"{PYTEST_PASSED}\nfatal: no remote", 128, "passed"),
        ("pytest || true", "", 0, "unknown"),
        ("pytest &", "", 0, "unknown"),
        ("! pytest", "", 0, "unknown"),
        ("pytest && grep x y", "", 0, "unknown"),
        ("set -o pipefail; tsc | head", "", 0, "passed"),
        ("tsc | head", "", 0, "passed"),
        ("tsc 2>/dev/null | head", "", 0, "unknown"),
        ("tsc | grep -v node_modules", "", 0, "unknown"),
        ("tsc | grep src/a.ts", "", 0, "unknown"),
        ("tsc | grep 'error TS'", "", 0, "passed"),
        ("mypy | tail", "", 0, "unknown"),
        ("eslint -o report . | tail", "", 0, "unknown"),
        ("make lint 2>&1 | tail", "./check.sh", 0, "passed"),
        ("make lint 2>&1 | tee log", "./check.sh\n... [90 lines truncated] ...", 0, "unknown"),
        ("make lint 2>&1 | head -3", "a\nb\nc", 0, "unknown"),
        ("make lint 2>/dev/null | tail", "./check.sh", 0, "unknown"),
        ("npm run lint | tail", "> a@1 lint\n> ruff check && ./more.sh\n\nAll checks passed!", 0, "unknown"),
        ("go test ./... | grep -E '^(ok|FAIL)'", GO_OK, 0, "passed"),
        ("go test ./... | grep 'ok\\|FAIL'", GO_OK, 0, "passed"),
        ("go test ./... | grep -v FAIL", GO_OK, 0, "unknown"),
        ("go test -v ./... | tail", f"panic: recovered\nPASS\n{GO_OK}", 0, "passed"),
        ("go build ./... && go test ./...", "# a/b\n./a.go:1:1: bad", 1, "failed"),
        ("pytest -qq | tail", "F..   [ 50%]\n...  [100%]", 0, "failed"),
        ("pytest | head -3", "collected 3 items\n\n...  [100%]", 0, "unknown"),
        ("npm test", "> a@1 test\n> jest\n\nsh: 1: jest: not found", 127, ""),
        ("./run_tests.sh", "bash: line 1: ./run_tests.sh: Permission denied", 126, ""),
        ("rtk go test", "", 1, "failed"),
        ("tsc | grep -c error", "0", 1, "unknown"),
        ("tsc 2>&1 | head", "bash: tsc: command not found", 0, ""),
        ('tsc; echo "exit $?"', "exit 0", 0, "passed"),
        ('tsc; echo "exit $?"', "exit 2", 0, "failed"),
        ('tsc | tail; echo "exit $?"', "exit 0", 0, "unknown"),
        ('tsc | tail; echo "exit ${PIPESTATUS[0]}"', "exit 0", 0, "passed"),
        ("tsc && echo fine || echo broken", "fine", 0, "passed"),
        ("tsc && echo fine || echo broken", "broken", 0, "failed"),
        ("tsc | tail && echo fine", "boom\nfine", 0, "unknown"),
        ("go test ./... | head -3", "\n".join([GO_OK] * 3), 0, "unknown"),
        ("go test ./... | head -50", GO_OK, 0, "passed"),
        ("go test ./... | grep ^ok", GO_OK, 0, "unknown"),
        ("timeout 9 go test ./... | tail", GO_OK, 0, "unknown"),
        ("pytest | grep passed", PYTEST_PASSED, 0, "passed"),
        ("pytest > new.log; cat old.log", PYTEST_PASSED, 0, "unknown"),
        ("pytest > new.log; tail new.log", PYTEST_PASSED, 0, "passed"),
        ("for d in a b; do pytest $d | tail -1; done", PYTEST_PASSED, 0, "unknown"),
        ("npm run check | tail -4", "Checked 7 files in 3ms. No fixes applied.\n\n> a@1 types\n> tsc", 0, "unknown"),
        ("npm test", "Tests:       1 failed, 3 passed, 4 total", 0, "unknown"),
        ("flake8 --exit-zero", "", 0, "unknown"),
        ("cd nowhere && pytest", "bash: cd: nowhere: No such file or directory", 1, ""),
        ("pip install . && pytest", "ERROR: Directory '.' is not installable.", 1, ""),
        ("command -v tsc && tsc; true", "", 0, "unknown"),
    ],
)
def test_the_checks_of_one_line(line, output, code, expected):
    found = results(bash(line, output, code))
    assert " ".join(found[command] for command in sorted(found, key=line.find)) == expected


@given(
    st.sampled_from(RUNNERS),
    st.sampled_from(["{} | tail -5", "{}; echo done", "{} || true", "({} 2>&1) | cat", "cd a && {} | tee log; ls"]),
    st.sampled_from(RUNNERS),
)
def test_no_other_runners_words_make_a_failure_pass(runner, shape, other):
    line, _, fails = runner
    assert "passed" not in results(bash(shape.format(line), f"{other[1]}\n{fails}")).values()


def test_runs_of_one_check_are_gathered_and_the_last_decides():
    last = bash("uv run pytest")
    runs = (bash("pytest -x", code=1), bash("cd /repo && pytest -q | tail", PYTEST_FAILED), last)
    assert summary_of(*runs)["checks"] == [
        {"command": "uv run pytest", "result": "passed", "runs": 3, "stale": False, "superseded": False, "call_id": last[0]["message"]["content"][0]["id"]}
    ]  # fmt: skip


@pytest.mark.parametrize("other", ["cd web && pytest", "pytest a.py", "uv run -p 3.9 pytest"])
def test_a_different_check_does_not_clear_a_failure(other):
    assert results(bash("pytest", code=1), bash(other)) == {"pytest": "failed", other: "passed"}


@pytest.mark.parametrize(
    ("later", "stale"),
    [
        (write("/repo/a.py"), True),
        (bash("sed -i s/a/b/ a.py"), True),
        (bash("ruff format ."), True),
        (write("/tmp/notes.md"), False),
        (bash("git commit -am x"), False),
        (bash("cat a.py > /dev/null"), False),
    ],
)
def test_a_check_is_stale_after_a_change(later, stale):
    assert summary_of(write("/repo/b.py"), bash("pytest"), later)["checks"][0]["stale"] is stale


@pytest.mark.parametrize("line", ["go test -coverprofile=made", "go build -o made", "pytest > made"])
def test_a_runs_own_artifact_is_no_change(line):
    summary = summary_of(bash(line), bash("rm made"))
    assert (summary["checks"][0]["stale"], summary["files"]) == (False, [])


@pytest.mark.parametrize(("more", "result"), [({}, "passed"), ({"returnCodeInterpretation": "No matches"}, "unknown")])
def test_claude_tells_a_true_zero_from_a_search_that_found_nothing(more, result):
    assert results(bash("pytest && grep x y", toolUseResult={"stdout": "", **more})) == {"pytest": result}


def test_the_harnesss_remark_is_not_the_runners_output():
    assert results(bash("cd /a && tsc | tail", "Shell cwd was reset to /repo")) == {"cd /a && tsc": "passed"}


@pytest.mark.parametrize("output", [PYTEST_PASSED, PYTEST_FAILED])
def test_a_check_of_stashed_work_says_nothing_of_the_changes(output):
    assert results(bash("git stash && pytest; git stash pop", output)) == {"pytest": "unknown"}


STARTED = "Command running in background with ID: t1. Output is being written to: /tmp/t1.output. More follows."


def test_a_background_run_has_no_result_until_something_tells_it():
    started = bash("pytest", STARTED, toolUseResult={"backgroundTaskId": "t1"})
    assert results(started) == {"pytest": "unknown"}
    poll = call("p", "TaskOutput", {"task_id": "t1"}, "<status>failed</status>\n<exit_code>1</exit_code>")
    assert results(started, poll) == {"pytest": "failed"}
    told = "<task-notification><task-id>t1</task-id><status>completed</status><summary>done (exit code 0)</summary>"
    assert results(started, claude("user", told + "</task-notification>")) == {"pytest": "passed"}
    assert results(started, call("r", "Read", {"file_path": "/tmp/t1.output"}, f"7\t{PYTEST_PASSED}")) == {
        "pytest": "passed"
    }
    assert results(started, bash("sleep 5; tail /tmp/t1.output", PYTEST_FAILED)) == {"pytest": "failed"}


def test_a_run_that_did_not_end_has_not_passed():
    timed_out = call("t", "Bash", {"command": "go test"}, f"Command timed out after 2m\n{GO_OK}", is_error=True)
    assert results(bash("go test"), timed_out) == {"go test": "unknown"}
    typed = [prompt("<bash-input>tsc</bash-input>"), prompt("<bash-stdout>boom</bash-stdout>")]
    assert results(*typed) == {"tsc": "unknown"}


@pytest.mark.parametrize(
    "refusal",
    [
        "The user doesn't want to proceed with this tool use.",
        "<tool_use_error>Sibling tool call errored</tool_use_error>",
    ],
)
def test_a_run_that_never_started_is_no_run(refusal):
    assert results(bash("pytest", code=1), call("d", "Bash", {"command": "pytest"}, refusal, True)) == {
        "pytest": "failed"
    }


def test_a_sub_agents_check_counts():
    inner = [record | {"parent_tool_use_id": "a"} for record in bash("pytest", code=1)]
    assert results(use("a", "Task", {"prompt": "Test it"}), inner, result("a", "Fine.")) == {"pytest": "failed"}


def chunk(status, output=""):
    return f"Chunk ID: 1\nWall time: 1.0 seconds\nProcess {status}\nOutput:\n{output}"


def test_a_polled_run_ends_in_its_last_poll():
    start = ("exec_command", {"cmd": "cargo test"}, chunk("running with session ID 7", "test result: ok. 1 passed"))
    assert codex(start)["checks"][0]["result"] == "unknown"
    summary = codex(start, ("write_stdin", {"session_id": 7, "chars": ""}, chunk("exited with code 101")))
    assert [(check["result"], check["call_id"]) for check in summary["checks"]] == [("failed", "c0")]


def script(tool, given, **record):
    printed = json.dumps({"wall_time_seconds": 1, "output": "", **record})
    return (
        "exec",
        f"text(await tools.{tool}({{{given}}}))",
        f"Script completed\nWall time 1.0 seconds\nOutput:\n\n{printed}",
    )


def test_a_script_whose_calls_were_not_recorded():
    start = script("exec_command", 'cmd: "go vet", workdir: "/repo/api"', session_id=7)
    assert [(check["command"], check["result"]) for check in codex(start)["checks"]] == [
        ("cd api && go vet", "unknown")
    ]
    assert codex(start, script("write_stdin", "session_id: 7", exit_code=0))["checks"][0]["result"] == "passed"
    assert codex(start, script("write_stdin", "session_id: 8", exit_code=0))["checks"][0]["result"] == "unknown"


def test_a_script_that_prints_only_the_output_so_far():
    source = 'const r = await tools.exec_command({cmd: "go test ./..."}); text(r.output)'
    summary = codex(("exec", source, f"Script completed\nWall time 10.0 seconds\nOutput:\n\n{GO_OK}\n"))
    assert summary["checks"][0]["result"] == "unknown"
