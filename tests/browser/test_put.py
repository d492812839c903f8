"""`toolrows.put`, which adds or replaces a fragment in a host's page."""

from looking import row
from playwright.sync_api import expect
from support import call, jsonl, prompt, reply, result, use

import toolrows


def put(page, what):
    page.evaluate("html => { toolrows.put(document.querySelector('main'), html) }", toolrows.to_html(what))


def test_a_row_keeps_its_state_when_its_result_arrives(host):
    page, stream = host("<main></main>"), toolrows.Stream()
    long = {"query": "\n".join(map(str, range(200)))}
    put(page, stream.feed(jsonl(prompt("one"), use("a", "lookup", long))))
    row(page, "a").locator("summary").first.click()
    row(page, "a").get_by_text("Expand").first.click()
    row(page, "a").get_by_label("Raw").check()
    put(page, stream.feed(jsonl(result("a", "the answer"))))
    expect(page.locator(".tr-raw").get_by_text("the answer")).to_be_visible()
    expect(page.get_by_label("Raw")).to_be_focused()
    expect(page.locator(".tr-i-running")).to_have_count(0)
    page.get_by_label("Fields").check()
    expect(page.locator(".tr-rest").first).to_be_visible()
    expect(page.locator(".tr-row")).to_have_count(1)


def test_nested_calls_are_drawn_once_in_any_order(host):
    records = [
        prompt("one"),
        use("agent", "Task", {"description": "Look"}),
        use("inner", "Grep", {"pattern": "x"}, parent_tool_use_id="agent"),
        result("inner", "found"),
        result("agent", "Seen."),
        reply("Done."),
    ]
    for batches in (lambda items: [items], lambda items: items, lambda items: items[::-1]):
        page, stream = host("<main></main>"), toolrows.Stream()
        for record in records:
            for batch in batches(stream.feed(jsonl(record))):
                put(page, batch)
        expect(page.locator(".tr-row")).to_have_count(2)
        expect(row(page, "agent").locator(".tr-nest .tr-row")).to_contain_text("found")
        expect(page.locator("main")).to_contain_text("Done.")


def test_what_is_open_stays_in_place_when_its_turn_folds(host):
    page, stream = (
        host("<main></main>", "main { height: 400px; overflow: auto; overflow-anchor: none }"),
        toolrows.Stream(),
    )
    stream.feed(jsonl(prompt("line\n" * 20), call("a", "lookup", {}, "x\n" * 40)))
    put(page, stream.session)
    row(page, "a").locator("summary").click()
    before = row(page, "a").bounding_box()["y"]
    stream.feed(jsonl(reply("Done.")))
    stream.close()
    put(page, stream.session)
    expect(page.locator(".tr-worked .tr-run .tr-card")).to_be_visible()
    assert abs(row(page, "a").bounding_box()["y"] - before) <= 1
    expect(page.locator(".tr-turn")).to_have_count(1)
