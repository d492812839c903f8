"""The summary fits a terminal, and is whole in a pipe."""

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
    assert (len(lines) < height, max(map(cell_len, lines)) <= width, "--full" in lines[-1]) == (True, True, True)
    assert [line.split()[0] for line in lines if "more)" in line][:4] == ["Checks", "Changed", "Failures", "Effects"]


def test_in_a_pipe_it_is_whole():
    text = run("summary", stdin=jsonl(*run_of(*BUSY))).stdout
    for n in range(30):
        assert all(part in text for part in (f"{'deep/' * 30}f{n}.py", f"pytest t{n}.py", f"./job {n}\n", f"rm f{n}\n"))
