"""Telling the first lines of a JSON value from a damaged line."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from toolrows.reading.multiline_json import is_unfinished

VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=40, derandomize=True)
@given(VALUES)
def test_a_value_is_unfinished_until_its_last_line(value):
    lines = json.dumps({"value": value}, indent=1, ensure_ascii=False).encode().split(b"\n")
    found = [is_unfinished(b"\n".join(lines[: count + 1])) for count in range(len(lines))]
    assert found == [True] * (len(lines) - 1) + [False]


@pytest.mark.parametrize("line", [b'{"a": "cut in a str', b'{"a": tr', b'{"a" 1', b"[INFO] starting", b"{}}"])
def test_what_no_later_line_can_mend_is_not_unfinished(line):
    assert not is_unfinished(line)
