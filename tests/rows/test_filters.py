"""What a filter keeps, and what it must not give away."""

import pytest
from support import call, jsonl, prompt, records, run


@pytest.mark.parametrize(("wanted", "ids"), [("a.py", ["src/a.py"]), ("src", ["src/a.py", "src/data.py"]), ("sr", [])])
def test_a_file_is_matched_by_whole_parts_of_its_path(wanted, ids):
    paths = ["src/a.py", "src/data.py", "src2/b.py"]
    transcript = jsonl(*(call(path, "Read", {"file_path": f"/repo/{path}"}) for path in paths))
    assert [record["id"] for record in records("calls", "--file", wanted, stdin=transcript)] == ids


def test_the_title_does_not_quote_a_prompt_that_is_left_out():
    transcript = jsonl(prompt("Something private"), call("1", "Bash", {"command": "ls"}), prompt("Fix the bug"))
    text = run("export", "--turn", "2", "--format", "md", "-o", "-", stdin=transcript).stdout
    assert (text.startswith("# Fix the bug\n"), "private" in text) == (True, False)
