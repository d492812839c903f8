import pytest
from playwright.sync_api import expect
from support import UPDATED

import toolrows

RESET = "* { margin: 9px; padding: 0; border: 0 solid; font-size: 30px } summary, label, pre, del, b { display: inline; color: red; white-space: normal } ol { list-style: none }"
HOST = '<p id="host">Host <code>text</code></p><details><summary>Its own</summary></details>'


def edit(n=1):
    return toolrows.row("Edit", {"file_path": "a.py", "old_string": "x = 0", "new_string": f"x = {n}"}, UPDATED)


def test_fragments_work_without_javascript_and_side_by_side(host):
    shell = toolrows.row("Bash", {"command": "seq"}, "\n".join(map(str, range(100))))
    page = host(
        "<form>" + "".join(map(toolrows.to_html, (edit(1), edit(2), shell))) + "</form>", java_script_enabled=False
    )
    for row in page.locator("[data-call-id]").all():
        row.locator("summary").first.click()
        row.get_by_label("Raw").check()
    expect(page.locator(".tr-raw:visible")).to_have_count(3)
    expect(page.get_by_text("Copy").first).to_be_hidden()
    page.locator(".tr-raw").get_by_text("Expand").click()
    expect(page.locator(".tr-raw .tr-rest")).to_be_visible()
    page.get_by_label("Diff").first.check()
    expect(page.locator(".tr-lines:visible")).to_have_count(1)


def test_styles_neither_leak_nor_break_under_a_reset(host):
    def looks(page, selector):
        page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        script = "all => all.map(e => ['color', 'font', 'display', 'whiteSpace'].map(name => getComputedStyle(e)[name]).join())"
        return page.locator(selector).evaluate_all(script)

    body = HOST + str(toolrows.to_html(edit()))
    outside, inside = "body, body > :not(.toolrows), body > :not(.toolrows) *", ".toolrows :not(svg, path, input)"
    assert looks(host(body), outside) == looks(host(body, ours=False), outside)
    assert looks(host(body), inside) == looks(host(body, RESET), inside)


def test_one_property_scales_a_card(host):
    page = host(
        toolrows.to_html([edit(), toolrows.row("x", {"body": "# a\n`b`", "c": [1]}, "d")]),
        ":root { --tr-card-font-size: 20px }",
    )
    assert set(page.locator(".tr-card *").evaluate_all("all => all.map(e => getComputedStyle(e).fontSize)")) == {"20px"}


def test_the_script_serves_fragments_that_come_later(host):
    page = host(HOST, timezone_id="America/New_York", locale="en-GB")
    row = toolrows.row("Read", {"file_path": "a.py"}, '{"error": "x", "at": "2026-12-12T09:41:00Z"}')
    page.evaluate(
        "html => document.body.insertAdjacentHTML('beforeend', html)",
        toolrows.to_html(row, file_link=lambda path: f"#{path}"),
    )
    expect(page.locator("time")).to_have_text("12 Dec 2026, 04:41")
    page.locator("summary .tr-path").click()
    assert page.url.endswith("#a.py")


# The kinds of rule that Pico, Bulma and GitHub's Markdown sheet have.
FRAMEWORKS = """
details[open] > summary:not([role]):not(:focus) { color: red; margin-bottom: 1rem }
details summary::after { width: 1rem; float: right; background: red; content: "" }
.content ol:not([type]), .content dl:not(:last-child), .content p:not(:last-child) { margin: 2em; list-style: upper-roman }
.content pre:not(:last-child), .markdown-body pre, .markdown-body code { padding: 16px; background: red; font-size: 85% }
.markdown-body dl dt { font-style: italic; margin-top: 16px } [type=radio]:checked { width: 2em; appearance: none }
.markdown-body table tr:nth-child(2n) { background: red } .markdown-body li::before { content: "x" }
"""


def opened(page):
    page.locator("details").evaluate_all("all => all.forEach(one => { one.open = true })")
    return page


def test_a_hosts_framework_changes_nothing_in_a_card(host):
    lookup = toolrows.row("x", {"body": "a|b\n-|-\n1|2\n3|4\n\n1. `c`"}, "d")
    read = toolrows.row("Read", {"file_path": "a.py"}, "1\tx")
    body = f'<div class="content markdown-body">{toolrows.to_html([edit(), lookup, read])}</div>'
    styles = """all => all.flatMap(e => [null, "::before", "::after"].map(part => {
      const style = getComputedStyle(e, part);
      return ["color", "background", "font", "margin", "padding", "width", "content", "listStyle"].map(name => style[name]).join();
    }))"""
    plain, styled = (opened(host(body, css)).locator(".toolrows *").evaluate_all(styles) for css in ("", FRAMEWORKS))
    assert styled == plain


def test_rows_fit_a_bubble_and_a_flex_row(host):
    short, long = (
        toolrows.to_html(toolrows.row("Bash", {"command": line}, "a")) for line in ("ls", "echo " + "x" * 200)
    )
    tagged = toolrows.to_html(
        toolrows.row("mcp__a-very-long-name-for-a-server-of-the-company__get_issue", {"id": 1}, "a")
    )
    body = (
        f'<div id="bubble">{short}</div><div id="flex"><b>Avatar</b><div>{long}</div></div><div id="tag">{tagged}</div>'
    )
    page = opened(host(body, "#bubble { width: fit-content } #flex { display: flex }", width=390))
    assert page.locator("#bubble .tr-card").bounding_box()["width"] > 300
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("#tag .tr-title").evaluate("title => title.scrollWidth <= title.clientWidth")


def test_the_nearest_theme_wins(host):
    row = toolrows.to_html(edit())
    for outer, inner, ground in (("light", "dark", "rgb(20, 21, 24)"), ("dark", "light", "rgb(255, 255, 255)")):
        page = host(f'<div data-theme="{outer}"><div data-theme="{inner}">{row}</div></div>')
        expect(page.locator(".tr-card")).to_have_css("background-color", ground)


def test_a_host_that_turns_dark_without_saying_so(host):
    page = host(toolrows.to_html(edit()), ".night { color: oklch(0.8 0 0); background: black }")
    expect(page.locator("summary b")).to_have_css("color", "rgb(28, 29, 33)")
    page.evaluate("document.body.className = 'night'")
    expect(page.locator("summary b")).to_have_css("color", "rgb(232, 232, 236)")


def test_a_right_to_left_host_scrambles_nothing(host):
    row = toolrows.to_html(
        toolrows.row("Edit", {"file_path": "src/a.py", "old_string": "f();", "new_string": "g();"}, UPDATED)
    )
    boxes = "all => all.map(e => Math.round(e.getBoundingClientRect().left))"
    left, right = (
        opened(host(f'<div dir="{way}">{row}</div>')).locator(".toolrows *").evaluate_all(boxes)
        for way in ("ltr", "rtl")
    )
    assert right == left


@pytest.mark.parametrize("script", [False, True])
def test_equal_calls_have_a_switch_each(host, script):
    # Only the script can tell apart the copies in two fragments.
    body = toolrows.to_html(edit()) * 2 if script else toolrows.to_html([edit(), edit()])
    page = host(body, java_script_enabled=script)
    for row in page.locator(".tr-row").all():
        row.locator("summary").click()
        expect(row.get_by_label("Diff")).to_be_checked()
        row.get_by_label("Raw").check()
    expect(page.locator(".tr-raw:visible")).to_have_count(2)


def test_a_mistyped_templates_folder_is_refused(tmp_path):
    with pytest.raises(toolrows.Error, match="no templates folder"):
        toolrows.to_html(edit(), templates=tmp_path / "tempaltes")
