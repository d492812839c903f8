from looking import current_match, long_session
from playwright.sync_api import expect
from support import prompt, reply


def test_search_has_room_and_the_menu_gets_out_of_its_way(open_page, exported):
    page = open_page(exported(*long_session()), 375, 667)
    page.locator("#menu").click()
    expect(page.locator("#outline")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#outline")).to_be_hidden()
    expect(page.locator("#menu")).to_be_focused()
    page.locator("#menu").click()
    page.get_by_role("searchbox").fill("output")
    expect(page.locator("#found")).to_have_text("1 of 300")
    assert current_match(page) == "output 1-0."
    assert page.get_by_role("searchbox").bounding_box()["width"] > 100


def test_tables_keep_words_whole_and_scroll(open_page, exported):
    def table(columns):
        cells = [f"configuration{n}" for n in range(columns)]
        return "\n".join(
            "|" + "|".join(line) + "|" for line in (cells, ["-"] * columns, ["some plain words"] * columns)
        )

    page = open_page(exported(prompt("p"), reply(f"{table(3)}\n\n{table(9)}")), 375, 667)
    lines = (
        "cell => { const range = new Range(); range.selectNodeContents(cell); return range.getClientRects().length }"
    )
    assert {cell.evaluate(lines) for cell in page.locator("th").all()} == {1}
    last = page.locator("#turns").get_by_text("configuration8")
    expect(last).not_to_be_in_viewport()
    page.locator("table").last.hover(position={"x": 20, "y": 10})
    page.mouse.wheel(3000, 0)
    expect(last).to_be_in_viewport(ratio=0.9)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_overview_is_usable_on_a_low_screen(open_page, exported):
    page = open_page(exported(*long_session()), 667, 320)
    page.locator("#menu").click()
    expect(page.locator("#failed a")).to_be_in_viewport(ratio=0.9)
    assert page.locator("#contents ul").bounding_box()["height"] > 200
    page.locator("#contents").get_by_text("Question 30.").click()
    expect(page.locator("#t30 .tr-prompt")).to_be_in_viewport()
