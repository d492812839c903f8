"""The keyboard, the address, the file viewer and what a page remembers."""

import re

from looking import long_session, row, show_rows, toggle
from playwright.sync_api import expect
from support import DEMO, call, prompt, reply, run

PATCH = "*** Begin Patch\n*** Add File: one.py\n+first\n*** Add File: two words+.py\n+second\n*** End Patch"


def codex(**payload):
    return {"type": "response_item", "timestamp": "2026-12-12T09:41:00Z", "payload": payload}


def test_the_keys_start_from_what_is_on_the_screen(open_page, exported):
    page = open_page(exported(*long_session()))
    for _ in range(12):
        page.keyboard.press("Tab")
        if page.locator("main :focus").count():
            break
    expect(page.locator("main :focus")).to_have_count(1)

    page.keyboard.press("j")
    page.evaluate("scrollTo(0, 2500)")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    top = page.evaluate("scrollY")
    page.keyboard.press("j")
    expect(page.locator("summary:focus")).to_be_in_viewport()
    assert abs(page.evaluate("scrollY") - top) < 100
    top = page.evaluate("scrollY")
    for control in ("#search", "#filter", "#expand", "#theme"):
        page.focus(control)
    assert page.evaluate("scrollY") == top

    page.keyboard.press("o")
    page.keyboard.press("Tab")
    expect(page.locator("#outline a").first).to_be_focused()
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_contain_text("Next failure")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_switching_to_raw_keeps_the_focus_in_the_row(open_page, exported):
    page = open_page(exported())
    show_rows(page)
    toggle(page, "shell")
    row(page, "shell").locator(".tr-more summary").first.focus()
    page.keyboard.press("r")
    expect(row(page, "shell").locator(".tr-raw")).to_be_visible()
    expect(row(page, "shell").locator("summary").first).to_be_focused()
    page.keyboard.press("r")
    expect(row(page, "shell").locator(".tr-raw")).to_be_hidden()


def test_each_file_of_a_patch_has_its_history_and_back_closes_it(open_page, exported):
    done = "Success. Updated the following files:\nA one.py\nA two words+.py"
    page = open_page(
        exported(
            {"type": "session_meta", "payload": {"id": "s", "cwd": "/repo"}},
            codex(type="custom_tool_call", call_id="a", name="apply_patch", input=PATCH),
            codex(type="custom_tool_call_output", call_id="a", output=done),
        )
    )
    viewer = page.locator("#viewer")
    page.locator(".tr-run > summary").click()
    row(page, "a").locator("summary").focus()
    page.keyboard.press("f")
    expect(viewer.locator("ins")).to_have_text(["first"])
    page.go_back()
    expect(viewer).to_be_hidden()

    toggle(page, "a")
    row(page, "a").get_by_role("button", name="two words+.py").focus()
    page.keyboard.press("f")
    expect(viewer.locator("ins")).to_have_text(["second"])
    shared = open_page(page.url)
    expect(shared.locator("#viewer ins")).to_have_text(["second"])
    for one in (page, shared):
        one.keyboard.press("Escape")
        expect(one).not_to_have_url(re.compile("#file="))
        expect(one.locator("#viewer")).to_be_hidden()

    page.locator("#outline").get_by_role("link", name="two words+.py").click()
    expect(page.locator("#changes :focus")).to_contain_text("two words+.py")


def test_collapse_all_leaves_the_filtered_rows_and_the_theme_lasts(open_page, exported):
    inner = call("inner", "Bash", {"command": "false"}, "Exit code 1", is_error=True)
    inner = [record | {"parent_tool_use_id": "agent"} for record in inner]
    agent = call("agent", "Task", {"description": "Look"})
    page = open_page(exported(prompt("p"), agent[0], inner, agent[1], reply("a")))
    page.get_by_label("Show").select_option(label="Failures")
    page.get_by_text("Expand all").click()
    page.get_by_text("Collapse all").click()
    expect(row(page, "inner").locator(".tr-card")).to_be_hidden()
    expect(row(page, "inner")).to_be_visible()
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 21, 24)")


def test_a_page_says_when_in_the_readers_zone(open_page, exported):
    prompts = (prompt(text, timestamp=f"2026-12-{text}T09:41:00Z") for text in ("12", "13"))
    page = open_page(exported(*prompts), 375, timezone_id="Asia/Tokyo", locale="en-GB")
    expect(page.locator("#heading time")).to_be_in_viewport()
    expect(page.locator("#heading time")).to_have_text("12 Dec 2026, 18:41")
    expect(page.locator("#t2 time")).to_have_text("13 Dec 2026, 18:41")


def test_a_sites_page_leads_to_its_index(open_page, tmp_path):
    run("export", DEMO.parent, "-o", tmp_path)
    page = open_page(next(path for path in tmp_path.rglob("*.html") if path.name != "index.html"))
    assert page.get_by_label("All sessions").evaluate("link => link.href") == (tmp_path / "index.html").as_uri()
