import re

import pytest
from looking import EVERY_SCREEN, LONG, assert_sound, row, show_rows, toggle
from playwright.sync_api import expect
from support import DEMO, call, prompt, reply, run


@EVERY_SCREEN
def test_the_walk_through(open_page, exported, width, scheme):
    page = open_page(exported(), width, color_scheme=scheme)
    for _ in ("first visit", "after a reload"):
        expect(row(page, "plan")).to_be_hidden()
        show_rows(page)
        lines = page.locator(".tr-run > div > .tr-row > details > summary")
        assert [" ".join(text.split()) for text in lines.all_text_contents()] == [
            "Update todos: Fix (1 of 2 done)",
            "Read a.py",
            "Get issue acme/greeter GitHub",
            "seq " + "9" * 300,
            "Edit a.py +1 -1",
            f"Write {LONG} +2",
            "Write a.py",
            "Sub-agent: Look deeper",
            "Deploy staging",
        ]
        assert {line.bounding_box()["height"] for line in lines.all()} == {28}
        for part in (".tr-file", ".tr-counts"):
            assert (
                row(page, "new")
                .locator(part)
                .evaluate("e => e.scrollWidth <= e.clientWidth && e.getBoundingClientRect().right < innerWidth")
            )
        expect(page.locator(".tr-card")).to_have_count(0)

        for call_id, main, raw_text in (
            ("lookup", "Fields", '"repo": "acme/greeter"'),
            ("edit", "Diff", '"old_string"'),
        ):
            toggle(page, call_id)
            card = row(page, call_id).locator(".tr-card")
            switch, raw = card.locator(".tr-switch"), card.get_by_label("Raw")
            raw.focus()
            place = switch.bounding_box()
            page.keyboard.press("Space")
            expect(card.get_by_text(raw_text)).to_be_visible()
            expect(raw).to_be_focused()
            assert switch.bounding_box() == place
            card.get_by_label(main).check()
            expect(card.get_by_text(raw_text)).to_be_hidden()

        lookup = row(page, "lookup").locator(".tr-card")
        assert len(set(lookup.locator("dd").evaluate_all("all => all.map(e => e.getBoundingClientRect().left)"))) == 1
        assert set(page.locator(".tr-card *").evaluate_all("all => all.map(e => getComputedStyle(e).fontSize)")) == {
            "12.5px"
        }
        error = row(page, "fail").locator(".tr-failure")
        toggle(page, "fail")
        expect(error).to_be_visible()
        toggle(page, "fail")
        expect(error).to_be_hidden()
        page.goto("about:blank")
        page.goto(exported().as_uri())
    page.get_by_text("Expand all", exact=True).click()
    expect(page.locator(".tr-card")).to_have_count(10)
    assert_sound(page)


@pytest.mark.parametrize("width", [1280, 390])
def test_the_overview_leads_to_each_row(open_page, exported, width):
    page = open_page(exported(), width)
    if width == 390:
        page.get_by_role("button", name="2 files").click()
    expect(page.locator("#changed")).to_contain_text("Changed · 2 files+3 -2")
    assert_sound(page)
    page.locator("#failed a").click()
    expect(row(page, "fail").locator(".tr-failure")).to_be_in_viewport()
    expect(row(open_page(page.url), "fail").locator(".tr-failure")).to_be_in_viewport()


def test_search_reaches_closed_cards_and_sub_agents(open_page, exported):
    page = open_page(exported())
    page.keyboard.press("/")
    page.keyboard.type('"BURIED" <n')
    expect(row(page, "inner").get_by_text("buried").first).to_be_in_viewport()
    for query, found in (("x = g(2", "1 of 1"), ("collapse", "No matches"), ("a.py", "1 of 3"), ("line 199", "1 of 1")):
        page.get_by_role("searchbox").fill(query)
        expect(page.locator("#found")).to_have_text(found)
    expect(row(page, "shell").get_by_text("line 199").first).to_be_in_viewport()


def test_the_file_viewer(open_page, exported):
    page = open_page(exported())
    show_rows(page)
    row(page, "edit").locator("summary .tr-path").click()
    viewer = page.get_by_role("dialog", name="a.py")
    expect(viewer.locator(".tr-title")).to_have_text(["Read a.py", "Edit a.py", "Write a.py"])
    expect(viewer.get_by_text("rewritten").first).to_be_visible()
    assert_sound(page)
    page.keyboard.press("Escape")
    expect(viewer).to_be_hidden()
    expect(row(page, "edit").locator(".tr-card")).to_have_count(0)


def test_filters_keys_theme_and_print(open_page, exported):
    page = open_page(exported())
    visible = page.locator(".tr-row:visible")
    for label, count in (("Failures", 1), ("Edits", 3), ("MCP", 1), ("Calls", 9)):
        page.get_by_label("Show").select_option(label=label)
        expect(visible).to_have_count(count)
    page.get_by_label("Switch between light and dark").click()
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 21, 24)"
    for key in ("j", "j", "j", "k", "Enter"):
        page.keyboard.press(key)
    expect(row(page, "read").locator(".tr-code")).to_be_visible()
    page.keyboard.press("r")
    expect(row(page, "read").locator(".tr-raw")).to_be_visible()
    page.keyboard.press("n")
    expect(row(page, "fail").locator(".tr-failure")).to_be_visible()
    page = open_page(exported())
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator(".tr-row:visible")).to_have_count(10)
    expect(page.locator("#controls")).to_be_hidden()


def test_expand_and_local_time(open_page, exported):
    page = open_page(exported(), timezone_id="Asia/Tokyo", locale="en-GB")
    page.keyboard.press("e")
    expect(row(page, "lookup").locator("time")).to_have_text("12 Dec 2026, 18:41")
    last = row(page, "shell").get_by_text("line 199").first
    expect(last).to_be_hidden()
    row(page, "shell").get_by_text("Expand").first.click()
    expect(last).to_be_visible()


def test_ten_thousand_calls_build_only_the_cards_in_sight(open_page, exported):
    calls = [call(f"c{n}", "Bash", {"command": f"step {n}"}, f"output {n}.") for n in range(10_000)]
    page = open_page(
        exported(*(record for n in range(0, 10_000, 50) for record in (prompt("p"), *calls[n : n + 50], reply("a"))))
    )
    page.get_by_role("searchbox").fill("output 9876.")
    expect(row(page, "c9876").locator(".tr-terminal")).to_be_in_viewport(timeout=30_000)
    expect(page.locator("[data-call-id]")).to_have_count(10_000)
    page.locator("#expand").click()
    expect(page.locator(".tr-card").nth(1)).to_be_attached(timeout=30_000)
    assert page.locator(".tr-card").count() < 200


# The audit of so long a page is slow. Contrast depends on the scheme and layout on the width, so each is seen once.
@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (390, "dark")])
def test_the_gallery(open_page, tmp_path, width, scheme):
    run("gallery", "-o", tmp_path)
    page = open_page(tmp_path / "index.html", width, color_scheme=scheme)
    story = page.locator("#edits-edit")
    for side in (".input", ".tr-lines", ".screen:visible"):
        expect(story.locator(side)).to_contain_text("words[0]")
    assert_sound(page)
    page.get_by_label("Story", exact=True).select_option("edits-edit")
    expect(story.locator("> h2")).to_be_in_viewport()
    page.get_by_label("Font size").select_option("1.4")
    page.get_by_label("Width").select_option("phone")
    expect(story.locator(".tr-card")).to_have_css("font-size", "17.5px")
    assert story.locator(".tr-card").bounding_box()["width"] <= 390


def test_a_sites_index(open_page, tmp_path):
    run("export", DEMO.parent, "-o", tmp_path)
    page = open_page(tmp_path / "index.html", 390)
    expect(page.locator("tbody tr")).to_contain_text("done passed, stale +10 -2 1m 34s", use_inner_text=True)
    assert_sound(page)


def test_the_gallerys_switches_and_clock(open_page, tmp_path):
    run("gallery", "-o", tmp_path)
    page = open_page(tmp_path / "index.html")
    expect(page.locator("#turns-live [data-since]").first).to_have_text(re.compile(r"^\d+s$"))
    page.get_by_label("Font size").select_option("1.4")
    page.get_by_label("Width").select_option("phone")
    expect(page.locator("#edits-edit summary").first).to_have_css("font-size", "19.6px")
    page.goto("about:blank")
    page.go_back()
    expect(page.get_by_label("Width")).to_have_value("phone")
    expect(page.locator("#page")).to_have_attribute("data-width", "phone")
    expect(page.locator("#edits-edit summary").first).to_have_css("font-size", "19.6px")


def test_the_gallery_starts_at_the_devices_width_and_remembers_its_switches(open_page, tmp_path):
    run("gallery", "-o", tmp_path)
    page = open_page(tmp_path / "index.html", 390)
    expect(page.get_by_label("Width")).to_have_value("phone")
    expect(page.locator("#results-long-output .tr-card").first).to_be_visible()
    chosen = {"Width": "desktop", "Theme": "dark", "Font size": "1.15"}
    for label, value in chosen.items():
        page.get_by_label(label, exact=True).select_option(value)
    page.goto((tmp_path / "index.html").as_uri() + "?again")
    assert {label: page.get_by_label(label, exact=True).input_value() for label in chosen} == chosen
