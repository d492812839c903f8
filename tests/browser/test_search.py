from urllib.parse import quote

import pytest
from looking import SESSION, current_match, long_session, row
from playwright.sync_api import expect
from support import DEMO, RECORDINGS, UPDATED, call, jsonl, prompt, reply, running, session_of

import toolrows
from toolrows.finding.catalogue import Catalogue
from toolrows.rows import texts
from toolrows.text import matching
from toolrows.writers.html import assets, cards
from toolrows.writers.html.options import Options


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


BOTH_WIDTHS = pytest.mark.parametrize("width", [1280, 375])
# The text of each mark on the screen.
MARKED = """() => [...CSS.highlights.get("found")].filter((range) => {
  const { top, bottom } = range.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}).map(String)"""


def written(name, text):
    return call(name, "Write", {"file_path": f"/repo/{name}", "content": text}, f"File created successfully at: {name}")


def varied_session():
    last = [
        prompt("And the last"),
        call("read", "Read", {"file_path": "/repo/src/greet.py"}, "1\tpass"),
        call("ls", "Bash", {"command": "ls"}, "e\u0301te\u0301 re\u0301sume\u0301.txt, re\u0301sume\u0301.pdf"),
        written("big.txt", "wrapped hay " * 40 + "\nhay" * 2000 + "\nthe deep needle\n"),
        written("small.txt", "a needle\n"),
        reply("Call the `parse` function.\n\n" + "- a **pin**\n" * 3),
    ]
    return [*long_session(), *last]


@BOTH_WIDTHS
def test_an_export_a_served_page_and_the_search_of_all_sessions_agree(open_page, exported, tmp_path, width):
    counts = {"the parse function": 1, "Read src/greet.py": 1, "RÉSUMÉ": 2, "output 59-": 5, "`parse`": 0}
    (tmp_path / "s1.jsonl").write_text(jsonl(*varied_session()))
    with running("serve", tmp_path / "s1.jsonl") as server:
        address = server.wait_for("http").strip()
        served = open_page(address, width=width)
        expect(served.locator("#connection")).to_have_text("Live")
        for page in (open_page(exported(*varied_session()), width=width), served):
            for query, count in counts.items():
                look_for(page, query, f"1 of {count}" if count else "No matches")
                if count:
                    page.wait_for_function("() => CSS.highlights.get('current').size")
                    current_match(page)
                    shown = page.evaluate("String([...CSS.highlights.get('current')][0]).normalize().toLowerCase()")
                    assert shown == query.lower()
        for query, count in counts.items():
            assert ("<mark>" in served.request.get(f"{address}&q={quote(query)}").text()) == bool(count)
        served.close()


@BOTH_WIDTHS
def test_every_match_on_the_screen_is_marked(open_page, exported, width):
    page = open_page(exported(*varied_session()), width=width)
    look_for(page, "paragraph", "1 of 3,600")
    current_match(page)
    page.keyboard.press("Escape")
    page.evaluate("document.querySelector('#t30').scrollIntoView()")
    page.wait_for_function(f"() => ({MARKED})().length > 30")
    look_for(page, "a pin", "1 of 3")
    page.wait_for_function(f"() => ({MARKED})().join() === 'a pin,a pin,a pin'")


@BOTH_WIDTHS
def test_search_covers_the_changes_view_and_stays_in_it(open_page, exported, width):
    page = open_page(exported(*varied_session()), width=width)
    look_for(page, "small.txt", "1 of 1")
    page.get_by_role("link", name="Changes", exact=True).click()
    look_for(page, "output 59-", "No matches")
    look_for(page, "needle", "1 of 2")
    arrives_at(page, "the deep needle")  # in a diff that starts folded
    page.keyboard.press("Enter")
    arrives_at(page, "a needle")
    expect(page.locator("#changes")).to_be_visible()
    look_for(page, "the parse", "No matches")
    page.get_by_role("link", name="Conversation", exact=True).click()
    expect(page.locator("#found")).to_have_text("1 of 1")


@BOTH_WIDTHS
def test_a_late_match_shows_before_the_turns_above_it_are_unpacked(open_page, exported, width):
    never_idle = "window.waiting = []; window.requestIdleCallback = (resume) => waiting.push(resume)"
    page = open_page(exported(*long_session(130)), width=width, first=never_idle)
    look_for(page, "output 129-3.", "1 of 1")
    arrives_at(page, "output 129-3.")
    assert page.locator(".tr-turn").count() < 100
    page.evaluate("window.requestIdleCallback = (resume) => setTimeout(resume); waiting.forEach((resume) => resume())")
    expect(page.locator(".tr-turn")).to_have_count(130)
    assert page.locator(".tr-turn").evaluate_all("all => all.map((one) => one.id)") == [f"t{n + 1}" for n in range(130)]
    assert current_match(page) == "output 129-3."


def test_python_and_the_page_see_the_same_words_in_a_card(open_page, exported):
    """A served page is told how many matches a card has by rows/texts.py, and then looks for them in its elements."""
    sessions = [session_of(*SESSION), toolrows.load(DEMO)]
    sessions += [toolrows.load(found.path, found.session) for found in Catalogue([RECORDINGS]).sessions()]
    options = Options(page=True)
    found = [card for session in sessions for card in cards.of_turns(session.turns, options)]
    read = "return cards.map((html) => Object.values(modules['page/words.js'].wordsOfCard(html)))"
    script = f"cards => {{ {assets.script('page/words.js')} {read} }}"
    drawn = open_page(exported()).evaluate(script, [card.drawn(options) for card in found])
    assert len(found) > 300
    for card, views in zip(found, drawn, strict=True):
        for view, text in zip(views, texts.of_card(card.subject), strict=True):
            assert view.split() == matching.folded(text).split()
