"""The summary is brief, fits a terminal, and is whole on request."""

import pytest
from commands import bash, run_of, write
from rich.cells import cell_len
from support import jsonl, on_a_terminal, run

BUSY = [
    *(write(f"/repo/{'deep/' * 30}f{n}.py") for n in range(30)),
    *(bash(f"pytest t{n}.py", "E   " + "long " * 60, 1) for n in range(30)),
    *(bash(f"./job {n}", "界" * 90, 1) for n in range(30)),
    *(bash(f"rm f{n}") for n in range(30)),
]


@pytest.mark.parametrize(("width", "height"), [(80, 24), (40, 16), (20, 12), (160, 50)])
def test_on_a_terminal_it_fits_and_says_how_to_see_the_rest(width, height, tmp_path):
    (tmp_path / "s.jsonl").write_text(jsonl(*run_of(*BUSY)))
    text = on_a_terminal("summary", tmp_path / "s.jsonl", "--color", "never", COLUMNS=str(width), LINES=str(height))
    lines = text.splitlines()
    hint = text.partition("Resume:")[0].splitlines()[-1]
    assert (len(lines) < height, max(map(cell_len, lines)) <= width, "--full" in hint) == (True, True, True)
    assert any(line.startswith("Problems") for line in lines)


def test_in_a_pipe_it_keeps_to_forty_lines():
    lines = run("summary", stdin=jsonl(*run_of(*BUSY))).stdout.splitlines()
    assert len(lines) <= 40
    headings = [line.split()[0] for line in lines[4:-1] if line[:1].isalpha()]
    assert headings == ["Problems", "Checks", "Task", "Changed", "Failures", "Effects", "Spent"]


def test_full_has_everything():
    text = run("summary", "--full", stdin=jsonl(*run_of(*BUSY))).stdout
    for n in range(30):
        assert all(part in text for part in (f"{'deep/' * 30}f{n}.py", f"pytest t{n}.py", f"./job {n}\n", f"rm f{n}\n"))
