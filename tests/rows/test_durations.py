"""A row's duration is the work's own, without any wait."""

import pytest
from support import prompt, result, session_of, use


@pytest.mark.parametrize(
    ("tool", "arguments", "ended", "expected"),
    [
        ("Read", {"file_path": "/repo/a.py"}, "21:47:00", None),
        ("Read", {"file_path": "/repo/a.py"}, "00:00:02", 2_000),
        ("Bash", {"command": "ls"}, "00:05:00", None),
        ("Bash", {"command": "make"}, "00:05:00", 300_000),
        ("Bash", {"command": "make"}, "09:00:00", None),
    ],
)
def test_a_wait_is_not_shown_as_the_duration(tool, arguments, ended, expected):
    session = session_of(
        prompt("go"),
        use("a", tool, arguments, timestamp="2026-01-01T00:00:00Z"),
        result("a", "ok", timestamp=f"2026-01-01T{ended}Z"),
    )
    assert session.rows[0].duration_ms == expected
