"""A command's polls are shown under it."""

import json

import pytest
from rollouts import asked, item, rollout
from support import printed

RUNNING, ENDED = "Process running with session ID 7", "Process exited with code 0"


def timed(name, arguments, state, start, seconds):
    def at(second):
        return {"timestamp": f"2026-01-01T00:{int(second // 60):02}:{second % 60:06.3f}Z"}

    output = f"Chunk ID: a\nWall time: {seconds} seconds\n{state}\nOutput:\n"
    return [
        item("function_call", name=name, call_id=f"c{start}", arguments=json.dumps(arguments)) | at(start),
        item("function_call_output", call_id=f"c{start}", output=output) | at(start + seconds),
    ]


def lines_after_a_start(*later):
    session = rollout(*asked("Go"), timed("exec_command", {"cmd": "make"}, RUNNING, 0, 5.0), *later)
    return printed(session).splitlines()


@pytest.mark.parametrize(("waited", "duration"), [(30.0, "10m 30s"), (0.1, "5.0s")])
def test_a_pause_counts_only_if_the_command_was_still_running_after_it(waited, duration):
    lines = lines_after_a_start(timed("write_stdin", {"session_id": 7, "chars": ""}, ENDED, 600, waited))
    assert next(line for line in lines if "$ make" in line).endswith(duration)


def test_a_poll_after_typed_input_is_not_moved_before_it():
    typed = timed("write_stdin", {"session_id": 7, "chars": "yes\n"}, RUNNING, 10, 1.0)
    lines = lines_after_a_start(typed, timed("write_stdin", {"session_id": 7, "chars": ""}, ENDED, 20, 2.0))
    assert [line.split()[-1] for line in lines if "make" in line] == ["5.0s", "1.0s", "2.0s"]
