import pytest
from looking import SESSION
from playwright.sync_api import expect
from support import session_of

import toolrows

expect.set_options(timeout=15_000)  # for a busy machine


@pytest.fixture
def exported(tmp_path):
    def export(*records, **options):
        page = toolrows.to_page(session_of(*(records or SESSION)), **options)
        (tmp_path / "page.html").write_text(page, encoding="utf-8")
        return tmp_path / "page.html"

    return export


@pytest.fixture
def host(open_page, tmp_path):
    """A page with a strict content security policy."""

    def build(body, css="", ours=True, **settings):
        (tmp_path / "page.html.css").write_text(toolrows.stylesheet() * ours + css)
        (tmp_path / "page.html.js").write_text(toolrows.script())
        policy = """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src file:; script-src file:">"""
        links = '<link rel="stylesheet" href="page.html.css"><script src="page.html.js"></script>'
        (tmp_path / "page.html").write_text(f"<!doctype html><meta charset=utf-8>{policy}{links}{body}")
        return open_page(tmp_path / "page.html", **settings)

    return build
