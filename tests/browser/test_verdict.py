from commands import bash, run_of, write
from playwright.sync_api import expect
from support import jsonl, run

LINK = "https://github.com/a/b/pull/7"


def test_the_top_of_the_page_gives_the_verdict_and_leads_to_calls(open_page, exported):
    records = run_of(bash("go test | tail", "--- FAIL: TestAdd <b>\nFAIL"), bash("gh pr create", LINK))
    page = open_page(exported(*records), width=390)
    expect(page.locator("#verdict h2")).to_have_text("Finished · 1 check failing")
    expect(page.locator("#verdict").get_by_text("--- FAIL: TestAdd <b>")).to_be_in_viewport()
    expect(page.locator("[data-failed]")).to_have_count(0)
    page.locator("#verdict-effects summary").click()
    expect(page.get_by_role("link", name="Open", exact=True)).to_have_attribute("href", LINK)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.locator("#verdict").get_by_role("link", name="go test").click()
    expect(page.locator("#turns").get_by_text("--- FAIL: TestAdd").first).to_be_in_viewport()


def test_a_sites_index_keeps_folder_names_and_sorts(open_page, tmp_path):
    for name, lines, code in (("run-2", 100, 0), ("run-10", 9, 1), ("run-1", 20, 0)):
        (tmp_path / "runs" / name).mkdir(parents=True)
        records = run_of(write("/repo/a", "x\n" * lines), bash("pytest", code=code))
        (tmp_path / "runs" / name / "log.jsonl").write_text(jsonl(*records))
    run("export", tmp_path / "runs", "-o", tmp_path / "site")
    page = open_page(tmp_path / "site" / "index.html")
    names = page.locator("#runs b")
    for heading, order in (("Session", "1 2 10"), ("Lines", "2 1 10"), ("Lines", "10 1 2"), ("Checks", "10 1 2")):
        page.get_by_role("button", name=heading).click()
        expect(names).to_have_text([f"run-{number}" for number in order.split()])
    expect(page.locator("#runs tbody tr").first).to_contain_text("1 failed")
