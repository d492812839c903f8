"""The failure mark in HTML, which CSS draws."""

import pytest
from looking import SESSION
from support import DEMO, run, session_of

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
