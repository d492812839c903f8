"""Installs the programs, and runs them cold, with an empty home folder."""

import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from support import ROOT

WORK = Path(os.environ.get("BENCH_FOLDER") or ROOT / "build" / "bench").absolute()
HOME = WORK / "home"
PYTHON, TOOLROWS = (WORK / "ours" / "bin" / name for name in ("python", "toolrows"))
EARLIER = WORK / "earlier" / "bin" / "toolrows"
CODE_LOG, NOTES = (WORK / "peers" / "bin" / name for name in ("claude-code-log", "claude-notes"))
REPLAY = WORK / "peers" / "node_modules" / ".bin" / "claude-replay"
ENVIRONMENT = {"PATH": os.environ["PATH"], "HOME": str(HOME), "LANG": "C.UTF-8", "TERM": "xterm-256color"}
OFFLINE = ["unshare", "--net", "--map-root-user"]  # these words take the network away from a command


def install(earlier):
    """This checkout, the commit `earlier` if there is one, and any peer that is not there yet."""
    _pip_install("ours", f"{ROOT}[browse,serve]")
    if earlier:
        archive = WORK / "earlier.tar"
        subprocess.run(["git", "archive", "--prefix=toolrows/", "-o", archive, earlier], cwd=ROOT, check=True)
        _pip_install("earlier", archive)
    if not NOTES.exists():
        _pip_install("peers", "claude-code-log", "claude-notes")
    if not REPLAY.exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", WORK / "peers", "claude-replay"], check=True)


def _pip_install(environment, *packages):
    pip = WORK / environment / "bin" / "pip"
    if not pip.exists():
        subprocess.run([sys.executable, "-m", "venv", WORK / environment], check=True)
    subprocess.run([pip, "install", "-qq", "--compile", *packages], check=True)


def empty_home():
    shutil.rmtree(HOME, ignore_errors=True)
    HOME.mkdir(parents=True)


def start(*command, cwd=HOME, **streams):
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    return subprocess.Popen([str(word) for word in command], env=ENVIRONMENT, cwd=cwd, **quiet | streams)


def cost(*command, runs, allowed=(0,), cwd=HOME):
    """The median seconds of several runs."""
    costs = []
    for _ in range(runs):
        began = time.perf_counter()
        if start(*OFFLINE, *command, cwd=cwd).wait() not in allowed:
            raise SystemExit(f"failed: {' '.join(map(str, command))}")
        costs.append(time.perf_counter() - began)
    return statistics.median(costs)


def memory(*command):
    """The peak megabytes of a command and its workers together, with shared pages counted once. Linux only."""
    process, peak = start(*OFFLINE, *command), 0
    while process.poll() is None:
        with suppress(OSError, TypeError):  # a process may end while it is being looked at
            family = [process.pid, *Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]
            sizes = (re.search(r"Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text()) for pid in family)
            peak = max(peak, sum(int(size[1]) for size in sizes))
        time.sleep(0.05)
    return peak // 1000


def first_line(*command):
    began = time.perf_counter()
    with start(*command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        waited = time.perf_counter() - began
        process.kill()
    return waited
