import pytest
from axe_playwright_python.sync_playwright import Axe
from looking import SESSION
from playwright.sync_api import expect
from support import ROOT, UPDATED, session_of

import toolrows
from toolrows.gallery.stories import stories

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


DARK_TEXT, LIGHT_TEXT = "color(srgb 0.109804 0.113725 0.129412)", "color(srgb 0.909804 0.909804 0.92549)"
PANELS = ".night { color: oklch(0.8 0 0); background: #0f172a } .day { color: #333; background: white }"


def test_the_nearest_theme_wins(host):
    row = toolrows.to_html(edit())
    for outer, inner, text in (("light", "dark", LIGHT_TEXT), ("dark", "light", DARK_TEXT)):
        page = host(f'<div data-theme="{outer}"><div data-theme="{inner}">{row}</div></div>')
        expect(page.locator(".tr-card")).to_have_css("color", text)


@pytest.mark.parametrize("muted", ["", "body { --tr-muted: #888 }", "body { --tr-muted: #999 }"])
def test_rows_follow_the_text_around_them_without_a_script(host, muted):
    row = toolrows.to_html(edit())
    body = f'<html data-theme="dark"><div class="night">{row}<div class="day">{row}</div></div>'
    page = host(body, PANELS + ":root { color-scheme: dark }" + muted, java_script_enabled=False)
    for part in ("summary b", ".tr-card"):
        expect(page.locator(part).first).to_have_css("color", LIGHT_TEXT)
        expect(page.locator(part).last).to_have_css("color", DARK_TEXT)


def test_every_colour_is_legible_in_a_dark_panel_and_in_a_light_one(host):
    rows = session_of(*SESSION).rows
    shown = [toolrows.to_html(rows, scope=panel, mark_failed=True) for panel in "ab"]
    page = opened(host(f'<div class="night">{shown[0]}<div class="day">{shown[1]}</div></div>', PANELS))
    assert Axe().run(page, options={"runOnly": ["color-contrast"]}).response["violations"] == []


def test_a_theme_that_fades_in_is_followed_to_its_end(host):
    page = host(toolrows.to_html(edit()), PANELS + "body { transition: color .3s }")
    for theme, text in (("night", LIGHT_TEXT), ("day", DARK_TEXT)):
        page.evaluate("theme => { document.body.className = theme }", theme)
        expect(page.locator("summary b")).to_have_css("color", text)


def test_inherited_styles_and_rules_for_svg_stay_out(host):
    css = "body { text-shadow: 1px 1px red; hyphens: auto; word-spacing: 9px } svg path { fill: red; stroke: red }"
    styles = """all => all.map(e => ["textShadow", "hyphens", "wordSpacing", "fill", "stroke"].map(name => getComputedStyle(e)[name]))"""
    plain, styled = (
        host(toolrows.to_html(edit()), one).locator(".toolrows *").evaluate_all(styles) for one in ("", css)
    )
    assert styled == plain


def test_a_hosts_class_with_tr_in_it_is_the_hosts(host, tmp_path):
    (tmp_path / "row.html").write_text(
        (ROOT / "templates/row.html").read_text().replace("<b>", '<b class="rounded-tr-lg">')
    )
    page = host(toolrows.to_html(edit(), templates=tmp_path), ".rounded-tr-lg { border-top-right-radius: 8px }")
    expect(page.locator("summary b")).to_have_css("border-top-right-radius", "8px")


def test_hidden_hides_a_row(host):
    page = host(toolrows.to_html(edit()) + toolrows.to_html([edit(2), edit(3)]))
    expect(page.locator(".tr-row:visible")).to_have_count(3)
    page.locator(".tr-row").evaluate_all("all => all.forEach(row => { row.hidden = true })")
    expect(page.locator(".tr-row:visible")).to_have_count(0)


def test_a_narrow_card_with_a_large_font_clips_neither_its_bar_nor_a_tag(host):
    moved = {"path": "docs/faq.md", "kind": {"type": "update", "move_path": "docs/questions.md"}, "diff": ""}
    rows = [
        toolrows.row("apply_patch", {"changes": [moved]}, "Done"),
        toolrows.row("mcp__linear-server__list", {}, "a"),
    ]
    page = opened(
        host(toolrows.to_html(rows), ":root { --tr-font-size: 19.6px; --tr-card-font-size: 17.5px }", width=360)
    )
    clipped = "all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.textContent)"
    assert page.locator(".tr-bar, .tr-bar *, .tr-tag").evaluate_all(clipped) == []


def test_standalone_fragments_look_as_they_do_with_the_whole_stylesheet(open_page, tmp_path):
    def looks(name, body):
        (tmp_path / name).write_text(f"<!doctype html><meta charset=utf-8>{body}")
        return opened(open_page(tmp_path / name)).locator(".toolrows :not(.tr-icon, path)").evaluate_all(styles)

    styles = """all => all.flatMap(e => [null, "::before", "::after"].map(part => {
      const style = getComputedStyle(e, part);
      return ["color", "background", "font", "display", "margin", "padding", "border", "borderRadius", "width", "height", "content"].map(name => style[name]).join();
    }))"""
    shown = [story.session().changes if story.net else story.shown() for story in stories()]
    whole = looks("whole.html", f"<style>{toolrows.stylesheet()}</style>" + "".join(map(toolrows.to_html, shown)))
    assert looks("alone.html", "".join(toolrows.to_html(one, standalone=True) for one in shown)) == whole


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
