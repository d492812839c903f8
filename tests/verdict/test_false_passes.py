"""Runs that look like a pass, and are not known to be one."""

import pytest
from support import call, prompt, session_of


def summary_of(line, output=""):
    return session_of(prompt("go"), call("a", "Bash", {"command": line}, output)).summary()


JEST = "Tests:       9 passed, 9 total\nSnapshots:   0 total\nTime:        1 s\nRan all test suites."


@pytest.mark.parametrize(
    ("line", "output", "result"),
    [
        ("docker compose exec -d app pytest", "", "unknown"),
        ("docker run -d image pytest", "3f2a9c", "unknown"),
        ("setsid -f pytest", "", "unknown"),
        ("npx jest 2>&1 | tail -4", JEST, "unknown"),
        ("npx jest 2>&1 | tail -5", "Test Suites: 2 passed, 2 total\n" + JEST, "passed"),
        ("npx playwright test | tail -1", "  5 passed (2s)", "unknown"),
        ("npx playwright test | tail -20", "  5 passed (2s)", "passed"),
        ("mvn test -Dmaven.test.failure.ignore=true", "Tests run: 3, Failures: 1\n[INFO] BUILD SUCCESS", "failed"),
        ("uvx ruff@latest check", "", "passed"),
    ],
)
def test_the_result_of_a_check(line, output, result):
    assert [check["result"] for check in summary_of(line, output)["checks"]] == [result]


@pytest.mark.parametrize(
    ("line", "kept"), [("node --test", 7), ("node --test | tail -7", 7), ("node --test | tail -5", 5)]
)
def test_node_counts_no_failures_when_it_finds_no_tests(line, kept):
    lines = ["# suites 0", "# pass 0", "# fail 0", "# cancelled 0", "# skipped 0", "# todo 0", "# duration_ms 12.8"]
    checks = summary_of(line, "\n".join(lines[-kept:]))["checks"]
    assert [check["result"] for check in checks] == ["unknown"]
