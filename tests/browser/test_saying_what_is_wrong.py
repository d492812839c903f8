"""A page says what is wrong, and only that."""

import signal

import pytest
from looking import long_session
from playwright.sync_api import expect
from support import call, jsonl, prompt, reply, run, running

pytestmark = pytest.mark.parametrize("width", [1280, 375])
HIDE = """(value) => {
  Object.defineProperty(document, "hidden", { value, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.fixture
def served(browser, tmp_path, width):
    """Without `open_page`, for which a request that fails is a failure."""
    path = tmp_path / "s1.jsonl"
    path.write_text(jsonl(*long_session()))
    with running("serve", path) as server, browser.new_page(viewport={"width": width, "height": 800}) as page:
        page.clock.install()
        page.goto(server.wait_for("http").strip())
        expect(page.locator("#connection")).to_have_text("Live")
        yield page, path, server.process


def test_a_suspended_server_is_not_live_and_a_stopped_one_has_not_searched(served):
    page, _, server = served
    server.send_signal(signal.SIGSTOP)
    try:
        page.clock.fast_forward(6_000)
        expect(page.locator("#connection")).to_contain_text("is not answering")
    finally:
        server.send_signal(signal.SIGCONT)
    expect(page.locator("#connection")).to_have_text("Live")
    server.kill()
    server.wait()
    for query, found in {"output 59-": "No server", "Question 59": "1 of 1+"}.items():
        page.get_by_role("searchbox").fill(query)
        expect(page.locator("#found")).to_have_text(found)


def test_a_loss_waits_for_a_hidden_tab(served):
    page, path, _ = served
    page.evaluate(HIDE, True)
    path.write_text(jsonl(*long_session(59)))
    with page.context.browser.new_page() as other:  # so that the server has seen the loss well before the tab is shown
        other.goto(page.url)
        expect(other.locator(".tr-turn")).to_have_count(59)
        expect(other.locator("#connection")).not_to_have_text("Loading…")
    page.clock.fast_forward(30_000)
    page.evaluate(HIDE, False)
    expect(page.locator("#connection")).to_contain_text("No longer in the transcript")
    expect(page.locator("#connection")).to_be_in_viewport()
    page.clock.fast_forward(11_000)
    expect(page.locator("#connection")).to_have_text("Live")


def test_an_index_has_dead_runs_brings_bad_ones_together_and_keeps_its_sort(open_page, tmp_path, width):
    runs = tmp_path / "runs"
    runs.mkdir()
    done = [reply("Done."), {"type": "system", "subtype": "turn_duration"}]
    failing = call("t", "Bash", {"command": "pytest"}, "Exit code 1\n1 failed in 0.1s", is_error=True)
    for name, records in {"a-good": done, "b-failing": [failing, *done], "c-good": done}.items():
        (runs / f"{name}.jsonl").write_text(jsonl(prompt(name), *records))
    (runs / "dead.jsonl").write_text("")
    run("export", runs, "-o", tmp_path / "site")
    page = open_page((tmp_path / "site").as_uri() + "/index.html", width=width)
    names = page.locator("#runs tbody th > :first-child")
    page.get_by_role("button", name="State").click()
    order = names.all_text_contents()
    assert order[:2] == ["dead.jsonl", "b-failing"]
    for address in (page.url, page.url.partition("#")[0]):  # Back, and a session's own link
        page.goto("about:blank")
        page.goto(address)
        expect(names).to_have_text(order)


def test_an_image_that_cannot_be_decoded_is_said_in_words(open_page, exported, width):
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "iVBORw0KGgoAAAAN"}}
    page = open_page(exported(*long_session(), prompt([{"type": "text", "text": "Look"}, image])), width=width)
    page.locator("#t61").scroll_into_view_if_needed()
    expect(page.locator("#t61")).to_contain_text("cannot be decoded")
    expect(page.locator("img")).to_have_count(0)


def test_a_loss_is_noticed_after_the_server_has_let_go_of_the_session(open_page, tmp_path, width):
    (tmp_path / "sitecustomize.py").write_text("from toolrows.live import server\nserver._LINGER_SECONDS = 0")
    path = tmp_path / "s1.jsonl"
    path.write_text(jsonl(*long_session(40)))
    with running("serve", path, env={"PYTHONPATH": str(tmp_path)}) as server:
        page = open_page(server.wait_for("http").strip(), width=width)
        expect(page.locator("#connection")).to_have_text("Live")
        page.evaluate(HIDE, True)
        page.wait_for_timeout(500)
        path.write_text(jsonl(*long_session(39)))
        page.evaluate(HIDE, False)
        expect(page.locator("#connection")).to_contain_text("Some of what this page showed is no longer")
        page.close()
