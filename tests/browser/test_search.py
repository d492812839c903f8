from looking import current_match, long_session, row
from playwright.sync_api import expect
from support import DEMO, UPDATED, call, prompt, reply

import toolrows


def look_for(page, query, found):
    page.get_by_role("searchbox").fill(query)
    expect(page.locator("#found")).to_have_text(found)


def arrives_at(page, line):
    page.wait_for_function(
        "line => [...CSS.highlights.get('current')][0]?.startContainer.data.includes(line)", arg=line
    )
    assert current_match(page) == line


def test_every_match_is_counted_and_visited(open_page, exported):
    output = "\n".join(f"needle {n}" if n in (5, 150, 290) else "hay" for n in range(300))
    page = open_page(exported(prompt("p"), call("a", "Bash", {"command": "c"}, output), reply("A needle too")))
    look_for(page, "needle", "1 of 4")
    arrives_at(page, "needle 5")
    for position, line in enumerate(["needle 150", "needle 290", "A needle too"], 2):
        page.keyboard.press("Enter")
        expect(page.locator("#found")).to_have_text(f"{position} of 4")
        arrives_at(page, line)
    page.get_by_label("Previous match").click()
    arrives_at(page, "needle 290")


def test_our_own_words_are_not_matches_and_raw_is_searched(open_page, exported):
    edit = {"file_path": "/repo/a.py", "old_string": "one\ntwo", "new_string": "copy the raw text"}
    page = open_page(exported(prompt("p"), call("a", "Edit", edit, UPDATED)))
    for query in ("copy", "raw"):
        look_for(page, query, "1 of 1")
        page.wait_for_function("() => CSS.highlights.get('found').size")
        inside = "[...CSS.highlights.get('found')].map(range => !!range.startContainer.parentNode.closest('ins'))"
        assert page.evaluate(inside) == [True]
    look_for(page, "onetwo", "No matches")
    look_for(page, "successfully", "1 of 1")
    arrives_at(page, UPDATED)
    look_for(page, "the raw", "1 of 1")
    expect(row(page, "a").locator("ins")).to_be_visible()


def test_the_count_agrees_with_what_can_be_visited(open_page, tmp_path):
    (tmp_path / "demo.html").write_text(toolrows.to_page(toolrows.load(DEMO)), encoding="utf-8")
    page = open_page(tmp_path / "demo.html")
    walk = """async () => {
      const until = async (test) => { while (!test()) await new Promise(requestAnimationFrame); };
      const current = () => [...CSS.highlights.get("current")][0];
      await until(() => current() && /of \\d+$/.test(found.textContent));
      const seen = [];
      for (let n = Number(found.textContent.split(" of ")[1]); n; n--) {
        const range = current();
        if (!seen.some((one) => !one.compareBoundaryPoints(Range.START_TO_START, range))) seen.push(range);
        document.querySelector("#next").click();
        await until(() => current() !== range);
      }
      return [found.textContent, seen.map((range) => range.toString().toLowerCase())];
    }"""
    for query in ("greet(", "name"):
        page.get_by_role("searchbox").fill(query)
        found, texts = page.evaluate(walk)
        assert len(texts) > 3
        assert (found, set(texts)) == (f"1 of {len(texts)}", {query})


def test_a_second_search_lands_on_its_match_and_the_address_follows(open_page, exported):
    page = open_page(exported(*long_session()))
    look_for(page, "output 55-1.", "1 of 1")
    page.wait_for_function("() => scrollY > 0")
    look_for(page, "output 20-3.", "1 of 1")
    arrives_at(page, "output 20-3.")
    page.evaluate("async () => { for (let n = 0; n < 35; n++) await new Promise(requestAnimationFrame) }")
    assert current_match(page) == "output 20-3."
    assert page.url.endswith("#" + row(page, "c20-3").get_attribute("id"))
    page.keyboard.press("Escape")
    page.keyboard.press("r")
    expect(row(page, "c20-3").locator(".tr-raw")).to_be_visible()
    page.keyboard.press("n")
    expect(row(page, "c60-4").locator(".tr-card")).to_be_in_viewport()
    assert page.url.endswith("#" + row(page, "c60-4").get_attribute("id"))
