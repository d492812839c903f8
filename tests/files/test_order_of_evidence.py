"""What a call is compared with, when the order of the records is not the order of events."""

import pytest
from support import UPDATED, prompt, result, session_of, use


def timed(call_id, name, arguments, output, second):
    at = {"timestamp": f"2026-01-01T00:00:{second}Z"}
    return [use(call_id, name, arguments, **at), result(call_id, output, **at)]


@pytest.mark.parametrize(("read_at", "counts"), [(10, (1, 1)), (30, None)], ids=["before", "after"])
def test_only_a_read_from_before_a_write_shows_what_it_overwrote(read_at, counts):
    """A sub-agent's records stand where it was started, so they can come before those of an earlier call."""
    task = use("t", "Task", {"prompt": "Look"}, timestamp="2026-01-01T00:00:01Z")
    read = timed("r", "Read", {"file_path": "/repo/a.py"}, "1\tseen\n2\t", read_at)
    write = timed("w", "Write", {"file_path": "/repo/a.py", "content": "written\n"}, UPDATED, 20)
    session = session_of(prompt("Go"), task, [record | {"parent_tool_use_id": "t"} for record in read], write)
    assert [(row.id, row.parent_id) for row in session.rows] == [("t", None), ("r", "t"), ("w", None)]
    assert session.rows[-1].counts == counts
