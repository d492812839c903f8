"""A long page packs its later turns. Nothing in it may be out of reach."""

import json

import pytest
from looking import current_match, long_session, row
from playwright.sync_api import expect
from support import call, prompt, reply, session_of

import toolrows


@pytest.fixture
def never_idle(open_page, exported):
    """Opens the long page in a browser that has no spare time, so only what is asked for gets unpacked."""
    path = exported(*long_session())
    assert 'data-call-id="c1-0"' in path.read_text()
    assert 'data-call-id="c60-0"' not in path.read_text()

    def visit(anchor=""):
        return open_page(path.as_uri() + anchor, first="requestIdleCallback = () => {}")

    return visit


def test_links_reach_packed_turns(never_idle):
    page = never_idle()
    expect(row(page, "c60-4")).to_have_count(0)
    page.locator("#contents").get_by_text("Question 40.").click()
    expect(page.locator("#t40 .tr-prompt")).to_be_in_viewport()
    page.locator("#failed a").click()
    expect(row(page, "c60-4").get_by_text("output 60-4.").first).to_be_in_viewport()
    expect(row(never_idle("#" + page.url.partition("#")[2]), "c60-4").locator(".tr-card")).to_be_in_viewport()


def test_search_keys_and_filters_reach_packed_turns(never_idle):
    page = never_idle()
    page.get_by_role("searchbox").fill("answer 59.")
    assert current_match(page) == "Answer 59."
    page = never_idle()
    page.keyboard.press("n")
    expect(row(page, "c60-4").locator(".tr-card")).to_be_in_viewport()
    page = never_idle()
    page.get_by_label("Show").select_option(label="Failures")
    expect(row(page, "c60-4")).to_be_in_viewport()


def test_printing_gets_every_turn(open_page, exported):
    # This browser is idle just long enough for the packs to be read.
    once = "let calls = 0; requestIdleCallback = (resume) => { if (calls++) window.read = true; else resume(); }"
    page = open_page(exported(*long_session()), first=once)
    page.wait_for_function("() => window.read")
    expect(row(page, "c60-4")).to_have_count(0)
    shown = "dispatchEvent(new Event('beforeprint')), document.querySelectorAll('.tr-fold[open] > * > .tr-row').length"
    assert page.evaluate(shown) == 300


def test_a_packed_cards_raw_view_is_whole(open_page, exported):
    lines = [f"line <{n}> & \u202e😀 {n * 7919 % 1000}" if n % 9 else "" for n in range(1, 130)]
    text = "\n".join(lines)
    outputs = {
        "arrows": (
            "Read",
            "\n".join(f"{n:>6}→{line}" for n, line in enumerate(lines, 95))
            + "\n\n<system-reminder>x</system-reminder>",
        ),
        "tabs": ("Read", "\n".join(f"{n}\t{line}" for n, line in enumerate(lines, 1))),
        "skips": ("Read", "\n".join(f"{2 * n}\t{line}" for n, line in enumerate(lines, 1))),
        "shell": ("Bash", f"\n\n{text}\n\n"),
        "short": ("Bash", "\n".join(lines[:70])),
        "colour": ("Bash", f"\x1b[31m{text}"),
        "returns": ("Bash", text.replace("\n", "\r\n")),
        "one line": ("Bash", "x" * 20_000),
        "other": ("lookup", text),
        "json": ("lookup", json.dumps(lines)),
    }
    calls = [
        call(name, tool, {"file_path": "/repo/a.py", "command": "c"}, out) for name, (tool, out) in outputs.items()
    ]
    records = [prompt("p"), *calls, reply("a"), *long_session(20)]
    page = open_page(exported(*records))
    read = "raw => [raw.textContent, ...[...raw.querySelectorAll('.tr-rest')].map(rest => rest.textContent)]"
    for one in session_of(*records).rows[: len(outputs)]:
        row(page, one.id).evaluate("row => { row.firstElementChild.open = true }")
        whole = page.evaluate_handle(
            "html => new DOMParser().parseFromString(html, 'text/html').querySelector('.tr-raw')", toolrows.to_html(one)
        )
        assert row(page, one.id).locator(".tr-raw").evaluate(read) == whole.evaluate(read), one.id
