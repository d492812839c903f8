"""`toolrows.put`, which adds or replaces a fragment in a host's page."""

import pytest
from looking import row
from playwright.sync_api import expect
from support import RECORDINGS, call, jsonl, prompt, reply, result, streamed, use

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
    expect(page.locator(".tr-worked .tr-card")).to_be_visible()
    assert abs(row(page, "a").bounding_box()["y"] - before) <= 1
    expect(page.locator(".tr-turn")).to_have_count(1)


def said(role, text):
    return {"role": role, "content": text}


def request(page, *events):
    """One request of a chat, with a stream of its own."""
    stream = toolrows.Stream()
    for event in events:
        for item in stream.feed(event):
            put(page, item)
    put(page, stream.close())
    return stream


def exchange(question, *words):
    deltas = [{"id": "r", "choices": [{"delta": {"content": word}}]} for word in words]
    return [said("user", question), *deltas, {"id": "r", "choices": [{"delta": {}, "finish_reason": "stop"}]}]


def test_each_request_adds_to_a_chat_and_sending_one_again_adds_nothing(host):
    page = host("<main></main>")
    chat = [exchange("Paris?", "Sun", "ny."), exchange("And?", "Wa", "rm."), exchange("And?", "D", "ry.")]
    for events in chat * 2:
        request(page, *events)
    expect(page.locator(".tr-prose")).to_have_text(["Paris?", "Sunny.", "And?", "Warm.", "And?", "Dry."])


def test_a_page_that_reconnects_in_the_middle_of_a_reply(host):
    page, events = host("<main></main>"), exchange("Paris?", "Sun", "ny.")
    stream = toolrows.Stream()
    for event in events[:2]:
        put(page, stream.feed(event))
    request(page, *events)
    expect(page.locator(".tr-prose")).to_have_text(["Paris?", "Sunny."])


def test_a_request_that_repeats_the_history_adds_only_its_own_turn(host):
    page = host("<main></main>")
    request(page, *exchange("Paris?", "Sunny."))
    request(page, said("user", "Paris?"), said("assistant", "Sunny."), *exchange("Oslo?", "Cold."))
    expect(page.locator(".tr-prose")).to_have_text(["Paris?", "Sunny.", "Oslo?", "Cold."])


def test_whole_sessions_of_two_streams_stand_side_by_side_and_so_do_two_scopes(host):
    page = host("<main></main>")
    for question, scope in (("Paris?", ""), ("Oslo?", ""), ("Oslo?", ""), ("Oslo?", "again")):
        html = toolrows.to_html(toolrows.load(exchange(question, "Fine.")), scope=scope)
        page.evaluate("html => { toolrows.put(document.querySelector('main'), html) }", html)
    expect(page.locator(".tr-prompt")).to_have_text(["Paris?", "Oslo?", "Oslo?"])


def test_what_is_rewound_later_says_so(host):
    page = host("<main></main>")
    first = [prompt("One", uuid="1", parentUuid=None), reply("Yes", uuid="2", parentUuid="1")]
    undone = [prompt("Two", uuid="3", parentUuid="2"), reply("No", uuid="4", parentUuid="3")]
    request(page, jsonl(first, undone), jsonl(prompt("Other", uuid="5", parentUuid="2")))
    labelled = (
        """all => all.filter(e => getComputedStyle(e, "::before").content === '"Rewound"').map(e => e.innerText)"""
    )
    assert page.locator("[data-key]").evaluate_all(labelled) == ["Two", "No"]


PUT_AND_READ = """([updates, fresh]) => {
  const outline = (within) => [...within.querySelectorAll("[data-key]")].map((element) =>
    [element.parentElement.closest("[data-key]")?.dataset.key, element.dataset.key, element.textContent.replace(/\\s/g, "")]);
  const [live, anew] = [document.createElement("main"), document.createElement("main")];
  toolrows.put(anew, fresh);
  const passes = [1, 2].map(() => {
    for (const html of updates) toolrows.put(live, html);
    return outline(live);
  });
  return [outline(anew), ...passes];
}"""


@pytest.mark.parametrize("folder", sorted(RECORDINGS.iterdir()), ids=lambda folder: folder.name)
def test_every_recording_ends_as_a_fresh_reading_does_even_if_it_is_sent_twice(host, folder):
    page = host("")
    for path in [*folder.rglob("*.jsonl"), *folder.rglob("*.sse")]:
        stream = toolrows.Stream()
        updates = [toolrows.to_html(stream.feed(line)) for line in path.read_bytes().splitlines(keepends=True)]
        updates.append(toolrows.to_html(stream.close()))
        items = [item for turn in streamed(path.read_bytes()).turns for item in turn.items]
        fresh, once, twice = page.evaluate(PUT_AND_READ, [updates, toolrows.to_html(items)])
        assert once == fresh, path
        assert twice == fresh, path
