"""Workers give the same results however they are started, and none can hang a command."""

import os
import sys
import time
from functools import partial
from multiprocessing import active_children

import jobs
import pytest
from support import DEMO, RECORDINGS, run

from toolrows import limits
from toolrows.finding import catalogue
from toolrows.writers import parallel

pytestmark = pytest.mark.parametrize("method", ["fork", "spawn"] if sys.platform == "linux" else ["spawn"])


@pytest.fixture(autouse=True)
def one_worker(method, monkeypatch):
    monkeypatch.setattr(parallel, "FORKS", method == "fork")
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    interval = sys.getswitchinterval()
    yield
    sys.setswitchinterval(interval)
    assert active_children() == []


def done_by_a_worker(job, mark):
    """Its result, and what was reported."""
    reports = []
    with parallel.Workers(1, reports.append) as workers:
        task = workers.start(partial(jobs.marked, mark, job))
        jobs.wait_for(mark)
        [result] = workers.results([task])
    return result, reports


def test_a_job_runs_in_another_process(tmp_path):
    process, reports = done_by_a_worker(os.getpid, tmp_path / "begun")
    assert (process != os.getpid(), reports) == (True, [])


@pytest.mark.parametrize(
    ("mishap", "patience"), [(partial(time.sleep, 3_600), 0.2), (partial(os._exit, 9), 3_600)], ids=["hangs", "dies"]
)
def test_the_job_of_a_worker_that_never_answers_is_done_again(mishap, patience, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WORKER_SECONDS", patience)
    result, [report] = done_by_a_worker(partial(jobs.in_a_worker, os.getpid(), mishap), tmp_path / "begun")
    assert (result, "did not answer" in report) == ("done", True)


def test_a_worker_with_two_lanes_is_sent_a_job_while_it_has_another(tmp_path):
    with parallel.Workers(1, lanes=2) as workers:
        first = workers.start(partial(jobs.marked, tmp_path / "begun", partial(jobs.wait_for, tmp_path / "sent")))
        jobs.wait_for(tmp_path / "begun")
        second = workers.start(jobs.MarksItsSending(tmp_path / "sent"))
        assert first.released.wait(120)
        assert list(workers.results([second])) != [os.getpid()]


def test_a_jobs_error_reaches_the_caller(tmp_path):
    with pytest.raises(ValueError, match="eleven"):
        done_by_a_worker(partial(int, "eleven"), tmp_path / "begun")


@pytest.mark.parametrize(
    "command",
    [
        ["export", DEMO, "-o", "s.html", "--editor", "vscode"],
        ["export", RECORDINGS / "claude/2.1.358", "-o", "site"],
        ["summary", RECORDINGS / "opencode/2.2.5/opencode.db", "--json"],
        ["list", RECORDINGS / "opencode", "--json"],
    ],
    ids=["page", "site", "summary", "list"],
)
def test_a_command_gives_the_same_when_a_worker_does_every_job(command, tmp_path, monkeypatch):
    def outcome(folder):
        folder.mkdir()
        done = run(*command, cwd=folder)
        return done.stdout, done.stderr, {file.name: file.read_bytes() for file in folder.rglob("*.html")}

    def start_and_wait(workers, job):
        task = start(workers, job)
        if active_children():  # a page of a site has no workers of its own
            assert task.released.wait(120) and task.results
        return task

    with monkeypatch.context() as alone:
        alone.setattr(parallel, "cores", lambda: 1)
        expected = outcome(tmp_path / "alone")
    start = parallel.Workers.start
    monkeypatch.setattr(parallel, "_FIRST_WORKER_BYTES", 0)
    monkeypatch.setattr(parallel, "_MANY_JOBS_BYTES", 0)
    monkeypatch.setattr(catalogue, "_WORTH_WORKERS", 0)
    monkeypatch.setattr(catalogue, "_BATCH", 2)
    monkeypatch.setattr(parallel.Workers, "start", start_and_wait)
    assert outcome(tmp_path / "helped") == expected
