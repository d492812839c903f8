"""The masking rules, on the examples in tests/redaction/secrets."""

import re
from pathlib import Path

import pytest

import toolrows

# Put together here, so that no scanner takes the examples for a leak.
MARKS = {"RANDOM": "Zq7xK2mP9vL4nR8tW3yB6cD1", "HEX": "3f786850e387550fdab836ed7e6dc881", "⏎": "\n", "⇥": "\t", "¦": ""}


def examples(name):
    lines = (Path(__file__).parent / "secrets" / name).read_text(encoding="utf-8").split("\n")
    return [line for line in lines if line and not line.startswith("##")]


def written_out(example):
    return re.sub("|".join(MARKS), lambda mark: MARKS[mark[0]], example)


def masked(text):
    return toolrows.row("x", {}, text).output


@pytest.mark.parametrize("example", examples("hidden.txt"))
def test_exactly_the_secret_is_masked(example):
    text = written_out(example)
    assert masked(re.sub("[«»]", "", text)) == re.sub("«.*?»", "[redacted]", text)


@pytest.mark.parametrize("example", examples("kept.txt"))
def test_a_look_alike_stays(example):
    assert masked(written_out(example)) == written_out(example)
