"""The manual's samples and examples run, and its links lead somewhere."""

import json
import re
import runpy
import shlex
import socket
import subprocess
import sys
import threading

import pytest
import uvicorn
from support import DEMO, ROOT, WINDOWS, in_json
from workshop import Workshop

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PYTHON = [sys.executable, "-X", "utf8"]  # the samples print to a terminal, and get a pipe here
EXAMPLES = ROOT / "docs" / "examples"


def blocks(language):
    return [block for page in PAGES for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)]


@pytest.mark.parametrize("code", blocks("python"), ids=range(len(blocks("python"))))
def test_a_python_sample(code):
    if WINDOWS:  # `make windows` installs no SDKs
        for package in re.findall(r"^(?:from|import) (\w+)", code, re.MULTILINE):
            pytest.importorskip(package)
    subprocess.run([*PYTHON, "-c", code], cwd=ROOT, check=True, capture_output=True)


@pytest.mark.parametrize(
    "command", [line for block in blocks("sh") for line in block.split("\n") if line.startswith("toolrows")]
)
def test_a_command(command, home):
    shop = Workshop(home)
    shop.write("greet.py", "def greet(name):\n    return name\n")
    shop.commit()
    folder = home / ".claude/projects/demo"
    folder.mkdir(parents=True)
    (folder / "s.jsonl").write_text(DEMO.read_text().replace("/home/dev/greeter", in_json(shop.root)))
    words = shlex.split(command.replace("~", str(home)), comments=True)[1:]
    assert shop.run(*words).stdout or (shop.root / words[words.index("-o") + 1]).exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text().lower()


def test_the_custom_tool_example():
    printed = subprocess.check_output([*PYTHON, EXAMPLES / "custom_tool.py"], encoding="utf-8")
    assert ("Deploy api [ShipIt]" in printed, "**URL:** https://api.example.com" in printed) == (True, True)
    assert ("<b>Deploy</b> web" in printed, "Quota exceeded" in printed, "raised" in printed) == (True, True, False)


def test_the_notebook(monkeypatch, open_page, tmp_path):
    from playwright.sync_api import expect

    monkeypatch.chdir(EXAMPLES)
    names, shown = {}, ""
    for cell in json.loads((EXAMPLES / "session.ipynb").read_text())["cells"][1:]:
        exec("".join(cell["source"][:-1]), names)
        shown += eval(cell["source"][-1], names)._repr_html_()
    (tmp_path / "cells.html").write_text(shown)
    page = open_page(tmp_path / "cells.html")
    page.locator(".tr-row summary").last.click()
    expect(page.get_by_text("exit 1", exact=True).last).to_be_visible()


def test_the_chat_example(open_page):
    from playwright.sync_api import expect

    server = uvicorn.Server(uvicorn.Config(runpy.run_path(EXAMPLES / "chat.py")["app"], log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            page = open_page(f"http://127.0.0.1:{listener.getsockname()[1]}")
            page.get_by_text("Both are done").wait_for()
            expect(page.locator("[data-call-id]")).to_have_count(10)
            expect(page.locator(".tr-i-running")).to_have_count(0)
        finally:
            server.should_exit = True
            thread.join()
