"""The failure mark in HTML, which CSS draws."""

import pytest
from looking import SESSION
from support import DEMO, run, running, session_of

import toolrows

MARKED = """all => all.filter(row => getComputedStyle(row.querySelector("summary"), "::before").content === '"failed"')
  .map(row => row.dataset.callId)"""


def marked(page):
    return page.locator(".tr-row").evaluate_all(MARKED)


@pytest.mark.parametrize("asked", [False, True])
def test_in_fragments(host, asked):
    session = session_of(*SESSION)
    body = toolrows.to_html(session, mark_failed=asked) + toolrows.to_html(session.rows[-1], mark_failed=asked)
    assert marked(host(body)) == ["fail", "fail"] * asked


@pytest.mark.parametrize("asked", [False, True])
def test_the_pages_switch(open_page, exported, asked):
    page = open_page(exported(mark_failed=asked))
    assert marked(page) == ["fail"] * asked
    page.get_by_role("button", name="Mark failed calls", pressed=asked).click()
    assert marked(page) == ["fail"] * (not asked)
    page.get_by_role("button", name="Mark failed calls", pressed=not asked).wait_for()


def test_an_export_starts_with_the_switch_on(open_page, tmp_path):
    run("export", DEMO, "--mark-failed", "-o", tmp_path / "page.html")
    assert len(marked(open_page(tmp_path / "page.html"))) == 1


def test_a_served_page_starts_with_the_switch_on(open_page):
    with running("serve", DEMO, "--mark-failed") as server:
        page = open_page(server.wait_for("http://127.0.0.1:").strip())
        page.locator(".tr-row[data-failed]").wait_for(state="attached")
        assert len(marked(page)) == 1
        page.close()
