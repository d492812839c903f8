"""`summary FOLDER --check` passes only if every run in the folder could be read."""

import gzip
import json
import os
import random

import pytest
import zstandard
from support import RECORDINGS, jsonl, prompt, recording, reply, run

from toolrows.cli import batch

PACKERS = {".gz": gzip.compress, ".zst": zstandard.compress}
# Long and unlike itself, so that half of it still unpacks to whole turns.
LONG_RUN = jsonl(*([prompt("p"), reply(random.Random(seed).randbytes(2_000).hex())] for seed in range(100))).encode()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "good.jsonl").write_text(jsonl(prompt("p"), reply("done")))
    (tmp_path / "notes.log.gz").write_bytes(gzip.compress(b"no run"))
    return tmp_path


@pytest.mark.parametrize("ending", PACKERS)
def test_a_packed_run_passes_until_it_is_cut(ending, folder):
    path, packed = folder / f"run.jsonl{ending}", PACKERS[ending](LONG_RUN)
    path.write_bytes(packed * 2)
    run("summary", folder, "--check")
    for size in (0, len(packed) // 2):
        path.write_bytes(packed[:size])
        assert "not every run could be checked" in run("summary", folder, "--check", status=1).stderr


def test_a_packed_run_is_known_by_its_bytes(folder):
    (folder / "run.jsonl").write_bytes(gzip.compress(LONG_RUN)[:-12])
    assert "gzip file that is cut off" in run("summary", folder, "--check", status=1).stderr


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "pattern", ["atif/*/*/trajectory.json", "gemini/*/*/chats/*.json", "opencode/*/*.messages.json"]
)
def test_a_damaged_json_session(pattern, indent, folder):
    whole = json.dumps(json.loads(recording(pattern).read_bytes()), indent=indent).encode()
    cut = [whole[:size] for size in (0, 10, len(whole) // 2, len(whole) - 1)]
    for damaged in (*cut, whole[:-300] + b'\0"\0' * 50 + whole[-150:]):
        (folder / "run.json").write_bytes(damaged)
        assert "run.json holds no session that can be read" in run("summary", folder, "--check", status=1).stderr


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "shop", "scripts": {"test": "jest"}}',
        '{\n  // strict\n  "compilerOptions": {}\n}\n',
        '{\n  "a": {\n    "b": "[",\n    "c": 2,\n    "d": [3],\n  }\n}\n',
        '{"level": 1}\n{"level": 2}\n',
        "[]",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_other_json_is_no_run(text, encoding, folder):
    (folder / "package.json").write_text(text, encoding)
    run("summary", folder, "--check")


def test_a_damaged_store(folder):
    whole = (RECORDINGS / "opencode/1.19.5/opencode.db").read_bytes()
    for damaged in (b"", whole[:10], whole[:8192], whole[:-30], bytes(100) + whole[100:]):
        (folder / "run.db").write_bytes(damaged)
        assert "not every run could be checked" in run("summary", folder, "--check", status=1).stderr


def test_a_session_that_is_listed_but_cannot_be_loaded(folder, monkeypatch):
    path = folder / "run.jsonl"
    path.write_bytes(LONG_RUN)
    listed = batch.sessions

    def list_then_delete(options):
        found = listed(options)
        path.unlink()
        return found

    monkeypatch.setattr(batch, "sessions", list_then_delete)
    assert "not every session could be checked" in run("summary", folder, "--check", status=1).stderr


def test_a_folder_that_cannot_be_read(folder, monkeypatch):
    closed, scandir = folder / "closed", os.scandir
    closed.mkdir()

    def refusing(path):  # permissions do not hold for root
        if path == str(closed):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert "not every run could be checked" in run("summary", folder, "--check", status=1).stderr
