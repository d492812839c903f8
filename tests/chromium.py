"""Finds a Chromium for the browser tests. Run as a script, it gets one if there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

DOWNLOADS = Path(sys.prefix) / "browsers"
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
os.environ.setdefault("PLAYWRIGHT_BROWSERS_PATH", str(DOWNLOADS))


def on_path():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=on_path(), args=FLAGS)


def works():
    try:
        with sync_playwright() as playwright:
            launch(playwright).close()
    except Exception:
        return False
    return True


def obtain():
    attempts = [[[sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]]]
    if hasattr(os, "geteuid") and os.geteuid() == 0 and shutil.which("apt-get"):
        attempts.append([["apt-get", "update", "-qq"], ["apt-get", "install", "-y", "-qq", "chromium"]])
    for commands in attempts:
        for command in commands:
            try:
                subprocess.run(
                    command, timeout=900, check=False, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
                )
            except subprocess.TimeoutExpired:
                break
        if works():
            return
    sys.exit("The browser tests need Chromium. Install it and put it on PATH.")


if __name__ == "__main__" and not on_path() and not works():
    obtain()
