"""Which later pass clears a failure."""

import pytest
from commands import bash, run_of, summary_of, write
from support import jsonl, records, run

GO_FAILED = "--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tshop/cart\t0.1s\nFAIL"
GO_OK = "ok  \tshop/cart\t0.1s"
VITEST_FAILED = " Test Files  1 failed (1)\n      Tests  1 failed (1)"
VITEST_PASSED = " Test Files  1 passed (1)\n      Tests  1 passed (1)"

# What failed and what then passed: a command, or a command and its output.
COVERED = [
    ("go test ./cart -run TestA", "go test ./..."),
    ("go test ./cart/... -run=TestAdd", "go test -race -count 1 ./cart/... -run 'TestA|TestB'"),
    ("go test -tags e2e ./cart", "go test -tags=e2e ./..."),
    ("go build ./cart", "go test ./..."),
    ("golangci-lint run cart/a.go", "golangci-lint run ./cart/..."),
    ("go test ./...", "GIT_CONFIG_GLOBAL=/dev/null go test ./..."),
    ("GOCACHE=/tmp/c go test ./...", "go test ./..."),
    ("pytest", "DB=pg pytest"),
    ("pytest tests/a.py::T::b -x", "uv run pytest tests/a.py"),
    ("pytest /repo/tests/a.py -k 'b and c'", "python -m pytest -n 4 tests/"),
    ("pytest web/a.py", "cd web && pytest"),
    ("python -m unittest tests.test_a.T", "python -m unittest discover"),
    ("rspec spec/a_spec.rb:12", "bundle exec rspec spec/a_spec.rb"),
    ("cargo test -p core rounding -- --nocapture", "cargo test --workspace"),
    ("cargo check", "cargo clippy --all-targets -- -D warnings"),
    ("npx vitest run a.test.ts -t adds", "pnpm vitest"),
    ("npx vitest run a.test.ts", "npx vitest run a.test.tsx"),
    ("npx tsc --noEmit -p tsconfig.json", "tsc"),
    ("biome check src/a.ts", "ultracite check"),
    ("npm test -- a.test.ts", "npm run test"),
    ("pnpm --filter web test", "pnpm -r test"),
    ("npm -w web test", "cd web && npm test"),
    ("make test", "make -j4 lint test"),
    ("mvn test -Dtest=A", "./mvnw clean verify"),
    ("./gradlew :app:test --tests A", "./gradlew check"),
    ("npx tsc --noEmit", ("npm run build", "> a@1 build\n> tsc && vite build")),
    ("ruff check a.py", ("make lint", "uv run ruff check .\nAll checks passed!")),
    ("mise run lint:go", ("mise run lint", "[lint:go] $ ./lint")),
    ("go test ./cart -run TestA", ("mise run test 2>&1 | tail", GO_OK)),
    ("go test -tags=e2e ./cart", ("mise run test:e2e", GO_OK)),
    (("npm test", f"> a@1 test\n> vitest --pool threads\n{VITEST_FAILED}"), "npx vitest run"),
    (("npm test", VITEST_FAILED), "npx vitest run"),
    (("mise run test:e2e", GO_FAILED), ("mise run test:ci", GO_OK)),
    (("npx vitest run typo", "No test files found, exiting with code 1"), "npx vitest run a.test.ts"),
]
NOT_COVERED = [
    ("go test ./...", "go test ./cart"),
    ("go test ./cart", "go test"),
    ("go test ./cart", "go test ./cartography/..."),
    ("go test ./cart", "go test ./... -run TestA"),
    ("go test ./cart -run 'TestA|TestB'", "go test ./cart -run TestA"),
    ("go test ./cart", "go test -short ./..."),
    ("go test -race ./cart", "go test ./..."),
    ("go test -tags=e2e ./cart", ("make test", f"go test ./...\n{GO_OK}")),
    ("go test ./...", "go vet ./..."),
    ("go test ./cart", ("go test ./...", f"{GO_OK} [no tests to run]")),
    ("DB=pg pytest", "pytest"),
    ("pytest", "SKIP_SLOW=1 pytest"),
    ("pytest a.py", "pytest -m 'not slow'"),
    ("pytest a.py", "pytest --ignore a.py"),
    ("pytest a.py", "pytest --new-option"),
    ("pytest -k slow", "pytest -k 'not slow'"),
    ("pytest", "git stash && pytest && git stash pop"),
    ("cd web && pytest", "pytest"),
    ("cd web && npm test", "npm test"),
    ("cargo test", "cargo test rounding"),
    ("cargo test -p a", "cargo test -p b"),
    ("cargo clippy", ("make build", "    Finished `dev` profile target(s) in 1s")),
    ("tsc", "tsc -p web/tsconfig.json"),
    ("tsc", ("npm run check", "> a@1 check\n> biome check\nChecked 7 files in 3ms. No fixes applied.")),
    ("ruff check", "ruff format --check"),
    ("ty check", ("make lint", "All checks passed!")),
    ("npx playwright test", ("npm test", "  3 passing (4ms)")),
    ("npx vitest run e2e/a.test.ts", ("npm run test:unit", VITEST_PASSED)),
    ("npx vitest run b", ("npm test", f"> a@1 test\n> vitest run a\n{VITEST_PASSED}")),
    ("npm run test:e2e", "npm test"),
    ("npm test", "npm test -- a.test.ts"),
    ("mvn test", "mvn verify -DskipTests"),
    (("mise run test:ci", GO_FAILED), ("mise run test", "ok  \tshop/tax\t0.1s")),
]


def failed_then_passed(failed, passed):
    line, output = (failed, "boom") if isinstance(failed, str) else failed
    return bash(line, output, 1), bash(passed) if isinstance(passed, str) else bash(*passed)


@pytest.mark.parametrize(("failed", "passed"), COVERED, ids=str)
def test_a_pass_that_covers_a_failure_supersedes_it(failed, passed):
    first, second = failed_then_passed(failed, passed)
    summary = summary_of(first, second)
    assert summary["problems"] == []
    assert all(check["superseded"] is (check["result"] == "failed") for check in summary["checks"])
    assert [failure["resolved"] for failure in summary["failures"]] == [True]
    assert summary_of(second, first)["problems"] == ["check"]


@pytest.mark.parametrize(("failed", "passed"), NOT_COVERED, ids=str)
def test_a_narrower_pass_or_another_programs_clears_nothing(failed, passed):
    assert summary_of(*failed_then_passed(failed, passed))["problems"] == ["check"]


def test_neither_an_edit_nor_an_unknown_result_clears_a_failure():
    assert summary_of(bash("pytest", code=1), write("/repo/a.py"), bash("pytest | wc -l", "7"))["problems"] == ["check"]


def test_several_passes_can_cover_one_failure():
    runs = [bash("pytest a b", code=1), bash("pytest a"), bash("pytest b")]
    assert (summary_of(*runs[:2])["problems"], summary_of(*runs)["problems"]) == (["check"], [])


def test_a_task_is_known_by_what_it_announced_before():
    announced = bash("npm run check", "> a@1 check\n> tsc")
    assert summary_of(announced, bash("tsc", code=2), bash("npm run check > /dev/null"))["problems"] == []


@pytest.mark.parametrize(
    "failed",
    [bash("make lint && make test", "boom", 2), bash("make lint | tail -1; make test | tail -1", "Killed")],
)
def test_a_failure_that_could_be_either_checks_needs_both_to_pass(failed):
    runs = [failed, bash("make lint"), bash("make test")]
    assert [check["command"] for check in summary_of(failed)["checks"]] == ["make lint or make test"]
    assert (summary_of(*runs[:2])["problems"], summary_of(*runs)["problems"]) == (["check"], [])


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("make test -x", "sh: 1: convert: not found\nunknown option -x\n1 failed in 0.1s"),
        ("./run_tests.sh", "./run_tests.sh: line 3: foo: command not found\n1 is not 2"),
        ("python test_api.py", "ValueError: invalid argument test_api.py"),
        ("go build ./cart", "cart/a.go:3:2: invalid argument: x for len"),
        ("mypy --strict src", "src/a.py:1: error: Unexpected argument 'strict'"),
        ("npm run build", "Error: script build/x not found"),
    ],
)
def test_a_check_that_prints_a_complaint_of_its_own_still_ran(line, output):
    assert summary_of(bash(line, output, 2))["problems"] == ["check"]


def test_a_span_of_turns_and_a_reopened_export_agree(tmp_path):
    source, saved = tmp_path / "run.jsonl", tmp_path / "saved.json"
    source.write_text(jsonl(*run_of(bash("pytest a.py", code=1)), *run_of(bash("pytest"))))
    run("export", source, "-o", saved)
    for path in (source, saved):
        assert records("summary", path)[0]["problems"] == []
        assert records("summary", path, "--turn", "1")[0]["problems"] == ["check"]
