"""Installs the programs, and runs them cold, with an empty home folder."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from typing import NamedTuple

from support import ROOT

WORK = ROOT / "build" / "bench"
HOME = WORK / "home"
PYTHON, TOOLROWS = (WORK / "ours" / "bin" / name for name in ("python", "toolrows"))
CODE_LOG, NOTES = (WORK / "peers" / "bin" / name for name in ("claude-code-log", "claude-notes"))
REPLAY = WORK / "peers" / "node_modules" / ".bin" / "claude-replay"
ENVIRONMENT = {"PATH": os.environ["PATH"], "HOME": str(HOME), "LANG": "C.UTF-8", "TERM": "xterm-256color"}


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process


def install():
    for name, packages in (("ours", [f"{ROOT}[serve]"]), ("peers", ["claude-code-log", "claude-notes"])):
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
    """The median of several runs."""
    costs = []
    for _ in range(runs):
        began = time.perf_counter()
        _, status, usage = os.wait4(start(*OFFLINE, *command).pid, 0)
        costs.append((time.perf_counter() - began, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)))
        if os.waitstatus_to_exitcode(status) not in allowed:
            raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def first_line(*command):
    began = time.perf_counter()
    with start(*command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        waited = time.perf_counter() - began
        process.kill()
    return waited
