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

WORK = ROOT / "build" / "bench"
HOME = WORK / "home"
PYTHON, TOOLROWS = (WORK / "ours" / "bin" / name for name in ("python", "toolrows"))
CODE_LOG, NOTES = (WORK / "peers" / "bin" / name for name in ("claude-code-log", "claude-notes"))
REPLAY = WORK / "peers" / "node_modules" / ".bin" / "claude-replay"
ENVIRONMENT = {"PATH": os.environ["PATH"], "HOME": str(HOME), "LANG": "C.UTF-8", "TERM": "xterm-256color"}


def install():
    for name, packages in (("ours", [f"{ROOT}[browse,serve]"]), ("peers", ["claude-code-log", "claude-notes"])):
        subprocess.run([sys.executable, "-m", "venv", WORK / name], check=True)
        subprocess.run([WORK / name / "bin" / "pip", "install", "-q", "--compile", *packages], check=True)
    subprocess.run(["npm", "install", "--silent", "--prefix", WORK / "peers", "claude-replay"], check=True)


def empty_home():
    shutil.rmtree(HOME, ignore_errors=True)
    HOME.mkdir(parents=True)


def offline():
    """The words that take the network away from a command, where this system can."""
    words = ["unshare", "--net", "--map-root-user"]
    return words if shutil.which("unshare") and subprocess.run([*words, "true"], check=False).returncode == 0 else []


OFFLINE = offline()


def start(*command, **streams):
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    return subprocess.Popen([str(word) for word in command], env=ENVIRONMENT, cwd=HOME, **quiet | streams)


def cost(*command, runs, allowed=(0,)):
    """The median seconds of several runs."""
    costs = []
    for _ in range(runs):
        began = time.perf_counter()
        if start(*OFFLINE, *command).wait() not in allowed:
            raise SystemExit(f"failed: {' '.join(map(str, command))}")
        costs.append(time.perf_counter() - began)
    return statistics.median(costs)


def memory(*command):
    """The peak of a command and its workers together, with shared pages counted once. Linux only."""
    process, peak = start(*OFFLINE, *command), 0
    while process.poll() is None:
        with suppress(OSError, TypeError):  # a process may end while it is being looked at
            family = [process.pid, *Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]
            sizes = (re.search(r"Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text()) for pid in family)
            peak = max(peak, sum(int(size[1]) for size in sizes))
        time.sleep(0.05)
    return f"{peak / 1000:.0f} MB"


def first_line(*command):
    began = time.perf_counter()
    with start(*command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        waited = time.perf_counter() - began
        process.kill()
    return waited
