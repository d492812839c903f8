import os
import shutil
import sys
import time

import pytest
from hypothesis import HealthCheck, settings
from support import WINDOWS

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

OUTSIDE = (
    "XDG_",
    "CLAUDE_",
    "CODEX_",
    "COPILOT_",
    "GEMINI_",
    "PI_",
    "OPENCODE_",
    "TOOLROWS_",
    "NO_COLOR",
    "FORCE_COLOR",
    "COLOR",
    "COLUMNS",
    "LINES",
    "PAGER",
    "PYTHONUTF8",  # the tests need it on Windows, but the commands that they start must not
)


def skip_without_git_or_bash(event, arguments):
    """Many tests have one of these for a judge. They come with Git for Windows, which Wine is not given."""
    if event == "subprocess.Popen":
        program = arguments[1].split()[0]
        if program in ("git", "bash", "sh") and not shutil.which(program):
            pytest.skip(f"{program} is not installed")


if WINDOWS:
    sys.addaudithook(skip_without_git_or_bash)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test may see the real home folder or its transcripts."""
    folder = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(OUTSIDE)]:
        monkeypatch.delenv(name)
    for name, value in {"HOME": str(folder), "USERPROFILE": str(folder), "TZ": "UTC", "TERM": "xterm-256color"}.items():
        monkeypatch.setenv(name, value)
    if not WINDOWS:
        time.tzset()
    return folder


@pytest.fixture(scope="session")
def browser():
    if WINDOWS:
        pytest.importorskip("playwright")
    import chromium
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield chromium.launch(playwright)


@pytest.fixture
def open_page(browser):
    """Opens a file or address. A script error, a blocked resource or a request to elsewhere fails the test.

    `first` is JavaScript to run before the page's own.
    """
    contexts, problems = [], []

    def opener(address, width=1280, height=900, first="", **settings):
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **settings))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        url = address if isinstance(address, str) else address.as_uri()
        own = url.partition("/?")[0].partition("#")[0]
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on(
            "request", lambda request: request.url.startswith((own, "data:", "blob:")) or problems.append(request.url)
        )
        page.add_init_script(first)
        page.goto(url)
        return page

    yield opener
    for context in contexts:
        context.close()
    assert problems == []
