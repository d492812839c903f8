import pytest
from commands import bash, write
from support import jsonl, prompt, records, run

import toolrows


@pytest.mark.parametrize("wanted", ["src", "b.py", "c.py", "old.py", "*.txt"])
def test_an_export_has_the_files_that_diff_gives(tmp_path, wanted):
    both = "cat > src/b.py <<'E'\nb\nE\ncat > notes.txt <<'E'\nunrelated\nE"
    steps = [write("src/a.py"), bash(both), write("x.py"), bash("mv x.py c.py"), bash("rm old.py")]
    (tmp_path / "s.jsonl").write_text(jsonl(prompt("go"), *steps))
    run("export", tmp_path / "s.jsonl", "--file", wanted, "-o", tmp_path / "out.json")
    expected = [(file["path"], file["added"]) for file in records("diff", tmp_path / "s.jsonl", "--file", wanted)]
    assert expected
    assert [(file.path, file.added) for file in toolrows.load(tmp_path / "out.json").changes] == expected
