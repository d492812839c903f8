"""The examples for Streamlit, Gradio and NiceGUI, run in Chromium. `make hosts` runs this; `make test` does not.

It leaves a picture of each host in each theme in build/hosts/.
"""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "docs" / "examples"
START_SECONDS = 120
COMMANDS = {
    "streamlit": ["-m", "streamlit", "run", EXAMPLES / "streamlit_app.py"],
    "gradio": [EXAMPLES / "gradio_app.py"],
    "nicegui": [EXAMPLES / "nicegui_app.py"],
}
QUIET_AND_LOCAL = {
    "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "false",
    "STREAMLIT_SERVER_HEADLESS": "true",
    "STREAMLIT_SERVER_ADDRESS": "127.0.0.1",
    "STREAMLIT_SERVER_FILE_WATCHER_TYPE": "none",
    "GRADIO_ANALYTICS_ENABLED": "False",
    "GRADIO_SERVER_NAME": "127.0.0.1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
}
TEXT = {"light": "color(srgb 0.109804 0.113725 0.129412)", "dark": "color(srgb 0.909804 0.909804 0.92549)"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(server, port):
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.2)
    pytest.fail("the example did not start")


@pytest.fixture(scope="module", params=COMMANDS)
def served(request, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("host"), free_port()
    ports = dict.fromkeys(("STREAMLIT_SERVER_PORT", "GRADIO_SERVER_PORT", "PORT"), str(port))
    settings = {"HOME": str(folder), "PATH": os.environ["PATH"], **QUIET_AND_LOCAL, **ports}
    with subprocess.Popen([sys.executable, *COMMANDS[request.param]], env=settings, cwd=folder) as server:
        try:
            wait_for(server, port)
            yield request.param, f"http://127.0.0.1:{port}/"
        finally:
            server.kill()


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_row_looks_right_and_works(served, browser, theme):
    host, address = served
    with browser.new_context(viewport={"width": 900, "height": 900}, color_scheme=theme) as context:
        context.route(lambda url: not url.startswith(address), lambda route: route.abort())  # such as web fonts
        page = context.new_page()
        page.goto(address)
        expect(page.locator(".tr-row")).to_have_count(10, timeout=60_000)
        edit = page.locator(".tr-row:has(.tr-old)").first
        edit.locator("summary .tr-icon").first.click()
        page.locator(".tr-row:has(.tr-footer.tr-bad) summary").first.click()
        page.mouse.move(0, 0)
        page.screenshot(path=ROOT / "build" / "hosts" / f"{host}-{theme}.png")

        expect(edit.locator("summary b")).to_have_css("color", TEXT[theme])
        assert "svg" in edit.locator(".tr-icon").first.evaluate("icon => getComputedStyle(icon).maskImage")
        expect(edit.locator("ins code").first).to_have_css("white-space", "pre-wrap")
        assert edit.locator("ins").first.get_attribute("data-n").isdigit()
        edit.get_by_label("Raw").check()
        expect(edit.locator(".tr-raw")).to_be_visible()
        edit.get_by_label("Diff").check()
        expect(edit.locator(".tr-lines")).to_be_visible()
