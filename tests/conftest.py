import os
import time

import chromium
import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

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
)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test may see the real home folder or its transcripts."""
    folder = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(OUTSIDE)]:
        monkeypatch.delenv(name)
    for name, value in {"HOME": str(folder), "USERPROFILE": str(folder), "TZ": "UTC", "TERM": "xterm-256color"}.items():
        monkeypatch.setenv(name, value)
    time.tzset()
    return folder


@pytest.fixture(scope="session")
def browser():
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
