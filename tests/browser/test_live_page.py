import os
import shutil
import signal
from urllib.parse import quote

import pytest
import replay
from playwright.sync_api import expect
from support import append, call, jsonl, prompt, recording, reply, result, running, use

END_OF_TURN = {"type": "system", "subtype": "turn_duration"}
# All that a page says, without what depends on the reader or on the time.
CONTENT = """() => ["#heading", "#verdict", "#remarks", "#turns", "#outline", "#files"].map((part) => {
  const copy = document.querySelector(part).cloneNode(true);
  for (const own of copy.querySelectorAll("[data-since], [data-card] > :is(.tr-card, .tr-said)")) own.remove();
  const line = (node) => node.nodeName + " " + (node.data?.trim() ?? [node.id, node.getAttribute("class"), node.getAttribute("href")]);
  const lines = (node) => [line(node), ...[...node.childNodes].flatMap(lines)];
  return lines(copy).filter((text) => text !== "#text ").join("\\n");
}).join("\\n")"""


def opened(open_page, server, **settings):
    page = open_page(server.wait_for("http").strip(), **settings)
    expect(page.locator("#connection")).to_have_text("Live")
    return page


def test_a_row_runs_finishes_and_folds_while_a_card_stays_open(open_page, tmp_path):
    path = tmp_path / "s1.jsonl"
    path.write_text(
        jsonl(prompt("one"), call("old", "lookup", {"q": "x"}, "found it"), reply("Done.\n\n" * 40), prompt("two"))
    )
    with running("serve", path) as server:
        page = open_page(server.wait_for("http").strip())
        old, new = (page.locator(f'[data-call-id="{name}"]') for name in ("old", "new"))
        expect(page.locator("#connection")).to_have_text("Live")
        page.get_by_role("searchbox").fill("found it")
        old.get_by_label("Raw").check()
        page.evaluate("scrollTo(0, 30)")
        place = old.bounding_box()["y"]

        append(path, use("new", "Bash", {"command": "make"}))
        expect(new.locator(".tr-i-running")).to_be_visible()
        append(path, result("new", "Exit code 2", is_error=True))
        expect(new.locator(".tr-i-terminal")).to_be_visible()
        append(path, *(call(str(n), "Read", {"file_path": str(n)}) for n in range(3)))
        expect(page.get_by_text("Ran 1 shell command")).to_be_visible()
        expect(new).to_be_hidden()
        expect(page.locator("#failed")).to_contain_text("exit 2")

        expect(old.locator(".tr-raw")).to_be_visible()
        expect(old.get_by_label("Raw")).to_be_focused()
        assert abs(old.bounding_box()["y"] - place) <= 1  # though the summary above it has grown
        expect(page.locator("[data-call-id]")).to_have_count(5)
        page.close()


def test_an_open_card_fills_in_and_stays_in_sight_when_its_turn_folds(open_page, tmp_path):
    path = tmp_path / "s1.jsonl"
    path.write_text(jsonl(prompt("one"), use("a", "lookup", {})))
    with running("serve", path) as server:
        page = open_page(server.wait_for("http").strip())
        page.locator(".tr-row summary").click()
        expect(page.locator(".tr-view").first).to_contain_text("Waiting for output")
        page.get_by_label("Raw").check()
        append(path, result("a", "the answer"), reply("Done."), {"type": "system", "subtype": "turn_duration"})
        expect(page.locator(".tr-worked .tr-raw").get_by_text("the answer")).to_be_visible()
        expect(page.get_by_label("Raw")).to_be_focused()
        page.close()


@pytest.mark.parametrize("pattern", ["claude/2.0.77/subagent/5*.jsonl", "codex/0.177.4/interactive/rollout-*.jsonl"])
def test_a_watched_page_is_what_a_new_server_shows(open_page, tmp_path, pattern):
    compare_at_pauses(open_page, recording(pattern), None, tmp_path, count=2)


def compare_at_pauses(open_page, original, session, folder, count):
    arguments = ["serve", folder / original.name, *(["--session", session] if session else [])]
    pauses = replay.pauses(original, session, folder, count)
    next(pauses)
    with running(*arguments) as server:
        watched = open_page(server.wait_for("http").strip())
        for _ in pauses:
            with running(*arguments) as new_server:
                fresh = open_page(new_server.wait_for("http").strip())
                for _ in range(200):
                    if watched.evaluate(CONTENT) == fresh.evaluate(CONTENT):
                        break
                    watched.wait_for_timeout(50)
                assert watched.evaluate(CONTENT) == fresh.evaluate(CONTENT)
                fresh.close()
        watched.close()


def test_a_short_page_follows_new_rows_which_search_summary_and_changes_take_in(open_page, tmp_path):
    path = tmp_path / "s1.jsonl"
    path.write_text(jsonl(prompt("one"), *(call(str(n), "Read", {"file_path": str(n)}) for n in range(5))))
    with running("serve", path) as server:
        page = opened(open_page, server)
        page.locator(".tr-run > summary").click()
        append(path, reply("Done."), END_OF_TURN)
        expect(page.locator(".tr-worked")).to_have_count(1)
        expect(page.locator('[data-call-id="0"]')).to_be_visible()

        page.get_by_role("searchbox").fill("needle")
        expect(page.locator("#found")).to_have_text("No matches")
        written = call(
            "w",
            "Write",
            {"file_path": "/repo/new.py", "content": "needle\n"},
            "File created successfully at: /repo/new.py",
        )
        append(path, prompt("two"), written, reply("Line.\n\n" * 60))
        expect(page.locator("#verdict")).to_contain_text("new.py")
        append(path, reply("The very end."))
        expect(page.get_by_text("The very end.")).to_be_in_viewport()
        expect(page.locator("#found")).to_have_text("1 of 1")

        page.get_by_role("link", name="Changes", exact=True).click()
        expect(page.locator("#files")).to_contain_text("needle")
        edit = {"file_path": "/repo/new.py", "old_string": "needle", "new_string": "thread"}
        append(path, call("e", "Edit", edit, "The file /repo/new.py has been updated successfully."))
        expect(page.locator("#files")).to_contain_text("thread")
        page.close()


def test_a_match_from_the_search_of_all_sessions_opens_at_that_call(open_page, tmp_path):
    path = tmp_path / "s1.jsonl"
    earlier = [[prompt(f"Task {n}"), *call(f"c{n}", "Bash", {"command": "ls"}, "files")] for n in range(300)]
    path.write_text(jsonl(*earlier, prompt("Look"), use("t", "Task", {"prompt": "look"})))
    with running("serve", path) as server:
        page = opened(open_page, server)
        inner = call("inner", "Bash", {"command": "cat log"}, "line\n" * 300 + "the needle")
        append(tmp_path / "agent-a.jsonl", [one | {"isSidechain": True} for one in (prompt("look"), *inner)])
        expect(page.locator('[data-call-id="inner"]')).to_have_count(1)
        append(path, call("later", "Bash", {"command": "echo needle"}))
        page.goto(f"{page.url}&q={quote('NEEDLE')}")
        page.get_by_role("link", name="cat log").click()
        expect(page.locator("#found")).to_have_text("1 of 2")
        expect(page.locator('[data-call-id="inner"]')).to_have_attribute("aria-current", "true")
        page.wait_for_function(
            """() => [...CSS.highlights.get("current")].some((range) => range.toString() === "needle"
              && range.getBoundingClientRect().top > 0 && range.getBoundingClientRect().bottom < innerHeight)"""
        )
        page.close()


def test_eight_tabs_all_work(open_page, tmp_path):
    for n in range(8):
        (tmp_path / f"s{n}.jsonl").write_text(jsonl(prompt("go", sessionId=f"s{n}")))
    with running("serve", tmp_path) as server:
        address = server.wait_for("http").strip()
        listing = open_page(address)
        tabs = [listing.context.new_page() for _ in range(8)]
        for n, tab in enumerate(tabs):
            tab.goto(address.replace("/?", f"/sessions/s{n}?"))
        for n, tab in enumerate(tabs):
            append(tmp_path / f"s{n}.jsonl", call("1", "Bash", {"command": "make"}, f"output {n}"))
            tab.bring_to_front()
            tab.locator(".tr-row summary").click()
            expect(tab.locator(".tr-view").first).to_contain_text(f"output {n}")
            expect(tab.locator("#connection")).to_have_text("Live")
        for tab in tabs:
            tab.close()


def test_a_hidden_tab_catches_up_when_it_is_shown_again(open_page, tmp_path):
    path = tmp_path / "s1.jsonl"
    path.write_text(jsonl(prompt("one")))
    hide = """(value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }"""
    with running("serve", path) as server:
        page = opened(open_page, server)
        page.evaluate(hide, True)
        expect(page.locator("#connection")).not_to_have_text("Live")
        append(path, reply("In the meantime"))
        page.evaluate(hide, False)
        expect(page.get_by_text("In the meantime")).to_be_visible()
        expect(page.locator("#connection")).to_have_text("Live")
        page.close()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_narrow_page_says_what_became_of_its_source_and_its_server(browser, tmp_path, stop):
    path = tmp_path / "s1.jsonl"
    path.write_text(jsonl(prompt("one"), reply("Done."), prompt("two"), call("1", "Read", {"file_path": "a"})))
    with running("serve", path) as server, browser.new_page(viewport={"width": 600, "height": 800}) as page:
        page.goto(server.wait_for("http").strip())
        status = page.locator("#connection")
        shutil.move(path, tmp_path / "away")
        expect(status).to_contain_text("The transcript has been deleted or moved")
        expect(page.locator(".tr-turn")).to_have_count(2)
        path.write_text(jsonl(prompt("other"), use("2", "Bash", {"command": "make"}, timestamp="2099-01-01T00:00:00Z")))
        expect(status).to_contain_text("No longer in the transcript: “one”")
        expect(page.locator(".tr-prompt")).to_have_text(["other"])

        server.process.send_signal(stop)
        expect(status).to_contain_text("The server was stopped" if stop == signal.SIGINT else "is not answering")
        expect(status).to_be_in_viewport()
        expect(page.locator("[data-stopped] [data-since]")).to_have_count(1)
        expect(page.locator(".tr-i-running")).to_have_css("animation-play-state", "paused")
        server.process.wait(60)  # it tells the page first, and may answer for a moment longer
        page.locator(".tr-row summary").click()
        expect(page.locator(".tr-card")).to_contain_text("cannot be opened")


def test_a_session_that_was_killed_long_ago_has_no_spinner(open_page, tmp_path):
    path = tmp_path / "s1.jsonl"
    path.write_text(jsonl(prompt("one"), use("1", "Bash", {"command": "make"})))
    os.utime(path, (0, 0))
    with running("serve", path) as server:
        page = open_page(server.wait_for("http").strip())
        expect(page.locator("#connection")).to_have_text("Ended")
        expect(page.locator(".tr-i-running")).to_have_count(0)
        page.close()
