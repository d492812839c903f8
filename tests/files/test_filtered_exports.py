"""A filtered export holds nothing that only the calls left out have shown."""

import pytest
from scripted_agents import Claude
from support import records, run, unpacked

import toolrows

LINES = "".join(f"line {number}\n" for number in range(12))


@pytest.fixture
def transcript(tmp_path):
    agent = Claude()
    agent.write("a.py", "Kingfisher\n" + LINES)
    agent.write("b.py", "Cormorant\n")
    agent.prompt("Go on.")
    agent.edit("a.py", "line 11", "eleven")
    agent.run("echo Albatross >> a.py")
    agent.files["a.py"] += "Albatross\n"
    agent.edit("a.py", "line 6", "six")
    agent.remove("b.py")
    path = tmp_path / "s.jsonl"
    path.write_text(agent.transcript())
    return path


@pytest.mark.parametrize("form", ["html", "json", "md"])
@pytest.mark.parametrize(
    ("filters", "absent"),
    [(["--turn", "2"], ["Kingfisher", "Cormorant"]), (["--tool", "Edit"], ["Kingfisher", "Albatross"])],
)
def test_lines_of_other_calls_are_left_out(transcript, form, filters, absent):
    text = unpacked(run("export", transcript, *filters, "--format", form, "-o", "-").stdout)
    assert "eleven" in text
    assert [word for word in absent if word in text] == []


def test_the_kept_edits_still_make_an_exact_change(transcript, tmp_path):
    run("export", transcript, "--turn", "2", "-o", tmp_path / "out.json")
    edited = toolrows.load(tmp_path / "out.json").changes[0]
    assert (edited.exact, edited.counts) == (True, (3, 2))


def test_the_diff_of_a_turn_draws_on_the_earlier_ones(transcript):
    assert "-Cormorant" in records("diff", transcript, "--turn", "2")[1]["patch"]
