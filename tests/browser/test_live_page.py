from playwright.sync_api import expect
from support import append, call, jsonl, prompt, reply, result, running, use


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
