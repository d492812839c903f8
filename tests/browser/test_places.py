"""The page never loses the reader's place."""

import pytest
from looking import current_match
from playwright.sync_api import expect
from support import append, reply, running, session_of
from walking import FILES, WRAPS, Reader, go_on, line, long_review, walk

import toolrows


@pytest.fixture(params=[1280, 375])
def width(request):
    return request.param


@pytest.fixture(scope="module")
def long_page(tmp_path_factory):
    path = tmp_path_factory.mktemp("places") / "page.html"
    path.write_text(toolrows.to_page(session_of(*long_review().records)), encoding="utf-8")
    return path


@pytest.fixture
def page(open_page, long_page, width):
    return open_page(long_page, width, 700)


@pytest.fixture
def served(open_page, tmp_path, width):
    agent, transcript = long_review(), tmp_path / "s1.jsonl"
    transcript.write_text(agent.transcript())
    with running("serve", transcript) as server:
        page = open_page(server.wait_for("http").strip(), width, 700)
        expect(page.locator("#changed li")).to_have_count(len(FILES))
        yield page, agent, transcript
        page.close()


def reader_of(page):
    return Reader(lambda script: page.evaluate(f"() => {{ {script} }}"), page.reload)


def from_sidebar(page, section, name):
    if page.locator("#menu").is_visible():
        page.locator("#menu").click()
    page.locator(section).get_by_text(name, exact=True).click()


def open_file(page, path):
    page.get_by_role("link", name="Changes", exact=True).click()
    from_sidebar(page, "#tree", path.rpartition("/")[2])
    return page.get_by_role("region", name=path)


def scroll_to(target):
    """As a reader does, who sees where things are and corrects for it."""
    target.page.mouse.wheel(0, 1)
    for _ in range(4):
        target.evaluate("one => { one.scrollIntoView({ block: 'center' }); return new Promise(requestAnimationFrame) }")


def test_search_reaches_a_line_deep_in_an_early_output(page):
    from_sidebar(page, "#contents", "Question 30.")
    page.get_by_role("searchbox").fill("output 3-190.")
    assert current_match(page).startswith("output 3-190.")
    reader_of(page).settled("scrollY")
    page.reload()
    line_at = "(y) => { const at = document.caretRangeFromPoint(innerWidth * 0.45, y); return at.startContainer.data?.substr(at.startOffset - 90, 180) }"
    page.wait_for_function(f"() => [270, 280, 290].map({line_at}).some((text) => text?.includes('output 3-190.'))")


def test_a_file_a_hunk_its_call_and_back(page):
    reader = reader_of(page)
    file = open_file(page, FILES[6])
    assert reader.sees("document.activeElement") < 150
    expect(file).to_be_focused()
    hunk = file.locator(".tr-hunk").nth(6)
    link = hunk.locator(".tr-calls a")
    scroll_to(link)
    reading = reader.reading()
    link.click()
    expect(page.locator("#turns [aria-current] .tr-card")).to_be_in_viewport()
    page.go_back()
    reader.still_sees(reading)
    expect(link).to_be_focused()
    page.go_forward()
    page.get_by_role("button", name="In Changes").click()
    expect(hunk).to_be_focused()
    reader.sees("document.activeElement.querySelector('[data-traced]')")


def test_the_focus_comes_back(page):
    reader = reader_of(page)
    page.keyboard.press("c")
    expect(page.locator(".tr-hunk").nth(5)).to_be_attached()
    page.keyboard.type("jjjjj")
    top = reader.sees("document.activeElement")  # its heading is not under its file's bar
    page.keyboard.press("Enter")
    expect(page.locator("#turns summary:focus")).to_be_in_viewport()
    page.keyboard.press("c")
    expect(page.locator(".tr-hunk").nth(4)).to_be_focused()
    assert reader.sees("document.activeElement") == pytest.approx(top, abs=2)


def test_a_file_in_the_verdict_opens_its_diff(page):
    link = page.locator("#verdict a", has_text=FILES[5])
    if not link.is_visible():
        page.locator("#verdict details", has_text=FILES[5]).locator("summary").click()
    link.click()
    expect(page.get_by_role("region", name=FILES[5])).to_be_focused()
    reader_of(page).sees("document.activeElement")
    page.go_back()
    expect(link).to_be_focused()


def test_a_reload_with_nothing_focused(page):
    reader = reader_of(page)
    scroll_to(page.locator("#t20 .tr-reply"))
    reading = reader.reading()
    page.reload()
    reader.still_sees(reading)

    scroll_to(open_file(page, FILES[4]).locator("ins").nth(5))
    reading = reader.reading()
    page.reload()
    reader.still_sees(reading)


def test_expanding_all_keeps_the_line(page):
    reader = reader_of(page)
    scroll_to(page.locator("#t12 .tr-reply"))
    reading = reader.reading()
    for _ in range(2):
        page.keyboard.press("e")
        reader.still_sees(reading)


@pytest.mark.parametrize("in_use", [False, True])
def test_the_agent_edits_the_file_that_is_being_read(served, in_use):
    page, agent, transcript = served
    reader, path = reader_of(page), FILES[3]
    file = open_file(page, path)
    folded = page.get_by_role("region", name=FILES[7]).locator(".fold")
    folded.evaluate("button => button.click()")
    context = file.locator(".tr-context", has_text=f"{path} 60 ")
    context.locator("summary").click()
    changed = file.locator("ins", has_text=f"{path} 66 ")
    scroll_to(changed)
    page.evaluate("document.activeElement.blur()")
    if in_use:
        file.locator(".tr-hunk", has_text=f"{path} 66 ").locator(".tr-calls a").evaluate(
            "link => link.focus({ preventScroll: true })"
        )
        changed.locator("code").evaluate("code => getSelection().selectAllChildren(code)")
    reading = reader.reading()

    def edit():
        for one in (path, FILES[7]):
            agent.edit(one, line(one, 0), "".join(line("new", number) for number in range(20)))
        agent.write("above.py", line("above", 0) * 30)

    go_on(agent, transcript, edit)
    expect(file).to_contain_text("new 19")
    expect(page.get_by_role("region", name="above.py").locator("ins")).to_have_count(30)
    reader.still_sees(reading)
    expect(context).to_have_attribute("open", "")
    expect(folded).to_have_attribute("aria-expanded", "false")
    if in_use:
        expect(file.locator(".tr-hunk:has(a:focus)")).to_contain_text(f"{path} 66 ")
        assert page.evaluate("getSelection().toString()").strip() == f"changed_{line(path, 66)}".strip()


def test_a_turn_ends_while_it_is_being_read_with_nothing_focused(served):
    page, agent, transcript = served
    reader = reader_of(page)

    def work():
        agent.prompt("One more.")
        for step in range(30):
            agent.records.append(reply(f"Step {step}.{WRAPS}"))
            agent.run(f"make {step}", "no", exit_code=1)

    go_on(agent, transcript, work)
    scroll_to(page.get_by_text("Step 8."))
    reading = reader.reading()
    append(transcript, reply("Done."), {"type": "system", "subtype": "turn_duration"})
    expect(page.locator("#t31 .tr-worked").first).to_be_attached()
    reader.still_sees(reading)
    page.reload()
    reader.still_sees(reading)


def test_back_to_a_card_at_the_end_does_not_start_following(served):
    page, agent, transcript = served
    reader = reader_of(page)
    go_on(agent, transcript, lambda: agent.write("a.py", "last = 1\n"))
    open_file(page, "a.py").locator(".tr-calls a").click()
    card = page.locator("#t30 .tr-card")
    expect(card).to_be_in_viewport()
    from_sidebar(page, "#contents", "Question 5.")
    page.go_back()
    expect(card).to_be_in_viewport()
    top = reader.sees("all('#t30 .tr-card')[0]")
    append(transcript, reply("More.\n\n" * 60))
    expect(page.locator("#t30")).to_contain_text("More.")
    assert reader.sees("all('#t30 .tr-card')[0]") == pytest.approx(top, abs=30)  # a fold's line appears above it


def test_a_random_walk(served, width):
    page, agent, transcript = served
    walk(reader_of(page), agent, transcript, seed=width, steps=25)


def test_nothing_is_under_a_phones_tabs(open_page, long_page):
    page = open_page(long_page, 375, 667, has_touch=True, is_mobile=True)
    reader = reader_of(page)
    for _ in range(4):
        page.keyboard.press("j")
        reader.settled("uncoveredTop(document.activeElement, document.activeElement.offsetHeight - 2)")
    page.locator("#menu").tap()
    page.locator("#contents ul").evaluate("list => list.scrollTo(0, 1e6)")
    reader.settled("uncoveredTop(all('#contents a').at(-1), 28)")
    page.get_by_role("searchbox").fill("output 2-1.")
    expect(page.locator("[aria-current] .tr-copy-output")).to_have_css("opacity", "1")
