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
