"""Runs the tests on Windows' own Python, under Wine. The arguments are pytest's.

Python is kept in `.venv/windows`. Wine gets a temporary folder, and its only drives are C:, which is in there,
P: for Python and T: for this checkout.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON = ROOT / ".venv" / "windows"
VERSION = "3.11"  # 3.12 makes a call that Wine 8 lacks
TEST_PACKAGES = ["build", "hatchling", "httpx", "hypothesis", "jsonschema", "pytest", "pytest-timeout", "pytest-xdist"]
WINE_PACKAGES = [
    "colorama",  # pip picks conditional dependencies by the system that it runs on
    "rpds-py<0.18.1",  # for jsonschema; later releases need a library that Wine 8 lacks
]
LEFT_OUT = ["--ignore=tests/browser", "--ignore=tests/harnesses/frameworks"]


def install_wine():
    if not (shutil.which("apt-get") and os.geteuid() == 0):
        sys.exit("Wine is needed. On Debian or Ubuntu: sudo apt-get install wine wine64")
    subprocess.run(["apt-get", "update", "-qq"], check=True)
    subprocess.run(["apt-get", "install", "-qq", "--no-install-recommends", "wine", "wine64"], check=True)


def requirements():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    return [*project["dependencies"], *extras["browse"], *extras["serve"], *TEST_PACKAGES, *WINE_PACKAGES]


def install_python():
    """Unless it is there already, with the packages that are needed now."""
    installed, wanted = PYTHON / "requirements.txt", requirements()
    if installed.exists() and installed.read_text().splitlines() == wanted:
        return
    if not shutil.which("micromamba"):
        sys.exit("micromamba is needed, to fetch Windows' Python from conda-forge")
    shutil.rmtree(PYTHON, ignore_errors=True)
    create = ["micromamba", "create", "--quiet", "--yes", "--channel=conda-forge", "--platform=win-64"]
    subprocess.run([*create, f"--prefix={PYTHON}", f"python={VERSION}"], check=True)
    packages = PYTHON / "Lib" / "site-packages"
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--upgrade"]
    for_windows = ["--platform=win_amd64", f"--python-version={VERSION}", "--only-binary=:all:"]
    subprocess.run([*install, *for_windows, f"--target={packages}", *wanted], check=True)
    (packages / "checkout.pth").write_text("T:\\\n")
    installed.write_text("\n".join(wanted))


def new_windows(folder):
    """Returns the environment for Wine, which has nothing of the user's but PATH."""
    prefix = folder / "prefix"
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",  # no downloads, and no entries in menus
        "PYTHONUTF8": "1",  # for the tests' own files; conftest.py keeps it from the commands that they start
        "WINEPATH": r"P:\;P:\Library\bin",
    }
    # Wine 8 claims to be Windows 7, but has the pipes of Windows 8. Python believes it, and its process pools hang.
    subprocess.run(["wine", "winecfg", "-v", "win10"], env=environment, check=True, capture_output=True)
    drives = prefix / "dosdevices"
    (drives / "z:").unlink()  # the whole disk
    (drives / "p:").symlink_to(PYTHON)
    (drives / "t:").symlink_to(ROOT)
    return environment


def run_python(arguments, environment):
    """Windows' Python cannot start on a file or terminal of Linux, so it is given pipes."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(["wine", r"P:\python.exe", "-u", *arguments], cwd=ROOT, env=environment, **pipes) as python:
        python.stdin.close()
        for piece in iter(python.stdout.read1, b""):
            sys.stdout.buffer.write(piece)
            sys.stdout.buffer.flush()
    return python.returncode


def main(arguments):
    if not shutil.which("wine"):
        install_wine()
    install_python()
    with tempfile.TemporaryDirectory(prefix="toolrows-wine-") as folder:
        environment = new_windows(Path(folder))
        try:
            return run_python(["-m", "pytest", *LEFT_OUT, "--timeout=900", *arguments], environment)
        finally:
            subprocess.run(["wineserver", "--kill"], env=environment, check=False)  # only this prefix's programs
            subprocess.run(["wineserver", "--wait"], env=environment, check=False)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
