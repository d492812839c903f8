"""`summary FOLDER --check` passes only if every run in the folder could be read."""

import gzip
import os
import random

import pytest
import zstandard
from support import jsonl, prompt, reply, run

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
