"""A transcript reads the same however it was saved."""

import gzip
import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import COMMAND, call, jsonl, prompt, recording, reply, streamed

import toolrows

RECORDS = [prompt("Grüße {"), *call("1", "Bash", {"command": 'echo "}\\"'}, "]}{ ✓\n"), reply("done")]
TEXT = jsonl(RECORDS)
PREFIXES = [
    "2026-12-12T09:44:0{n}.1234567Z ",
    "[09:44:0{n}] [agent] ",
    "#12 {n}.5 ",
    "web_1  | ",
    "build\tRun the agent\t2026-12-12T09:44:0{n}Z ",
    "\x1b[36mapp\x1b[0m | ",
]
NOISE = ["::group::Run", "function main() {", "id: 7", "[info] starting", "[", "data: none", "}", "12"]


def shown(session):
    return [row.to_dict() for row in session.rows], [turn.prompt.text for turn in session.turns]


def logged(text, prefix):
    return "".join(prefix.format(n=n % 10) + line + "\n" for n, line in enumerate(text.split("\n")[:-1]))


def laid_out(**layout):
    return "".join(json.dumps(record, **layout) + "\n" for record in RECORDS)


FORMS = {
    "utf-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": TEXT.encode("utf-16-le"),
    "utf-8 with a mark": TEXT.encode("utf-8-sig"),
    "gzip": gzip.compress(TEXT.encode()),
    "gzip of utf-16": gzip.compress(TEXT.encode("utf-16")),
    "indented": laid_out(indent=2).encode(),
    "unindented": laid_out(indent=0, ensure_ascii=False).encode(),
    "tabs": laid_out(indent="\t").encode(),
    "an array, a record to a line": ("[" + ",\n".join(map(json.dumps, RECORDS)) + "]").encode(),
    "an indented array": json.dumps(RECORDS, indent=4).encode(),
    "no line ends": TEXT.replace("\n", "").encode(),
    "pushed to the right": logged(laid_out(indent=2), "    ").encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_any_encoding_packing_or_layout(form, tmp_path):
    (tmp_path / "saved").write_bytes(FORMS[form])
    session = toolrows.load(tmp_path / "saved")
    assert (shown(session), session.warnings) == (shown(streamed(TEXT)), ())


@given(st.sampled_from([form for form in FORMS if "gzip" not in form]), st.integers(1, 40))
def test_any_form_cut_anywhere(form, size):
    data = FORMS[form]
    assert shown(streamed(*(data[at : at + size] for at in range(0, len(data), size)))) == shown(streamed(TEXT))


@given(st.sampled_from(["", *PREFIXES]), st.lists(st.sampled_from(NOISE), max_size=3), st.sampled_from([None, 2]))
def test_a_log_with_any_prefix_and_other_lines(prefix, noise, indent):
    between = "".join(line + "\n" for line in [*noise, "Running…"])
    text = "".join(between + json.dumps(record, indent=indent) + "\n" for record in RECORDS) + between
    assert shown(streamed(logged(text, prefix))) == shown(streamed(TEXT))


def test_a_long_log_before_the_agent_starts():
    session = streamed(logged("Downloading\n" * 5_000 + TEXT, PREFIXES[0]))
    assert shown(session) == shown(streamed(TEXT))
    assert session.warnings == ("line 1, line 2, line 3 and 4997 more: skipped a line that is not valid JSON",)


@pytest.mark.parametrize("layout", [{"indent": 0}, {"indent": 4}, {"indent": "\t"}, {}])
def test_an_export_in_any_layout(layout):
    export = recording("opencode/1.19.5/mcp.export.json")
    text = json.dumps(json.loads(export.read_text()), **layout)
    for saved in (text, text.replace("},\n    {", "}, {")):
        session = streamed(saved)
        assert (shown(session), session.warnings) == (shown(toolrows.load(export)), ())


def test_events_in_a_log():
    events = recording("opencode/1.19.5/stream.events.sse").read_text()
    assert shown(streamed(logged(events, PREFIXES[0]))) == shown(streamed(events))


@pytest.mark.parametrize("form", ["gzip", "gzip of utf-16"])
def test_a_compressed_pipe_reads_like_a_plain_one(form):
    def piped(data):
        return subprocess.run([*COMMAND, "calls", "-", "--json"], input=data, capture_output=True, check=True).stdout

    assert piped(FORMS[form]) == piped(TEXT.encode()) != b""
