"""The Changes view."""

import pytest
from looking import EVERY_SCREEN, assert_sound, row
from playwright.sync_api import expect
from scripted_agents import Claude
from support import append, records, running

TEXT = "".join(f"line_{number} = {number}\n" for number in range(1, 61))


def reworked():
    agent = Claude({"src/a.py": TEXT, "src/b.py": TEXT, "undone.py": TEXT})
    agent.edit("src/a.py", "line_10 = 10\n", "line_10 = 'ten'\n")
    agent.edit("undone.py", "= 5\n", "= five\n")
    agent.edit("undone.py", "= five\n", "= 5\n")
    agent.prompt("Now the rest.")
    agent.edit("src/a.py", "line_50 = 50\n", "line_50 = '<b>fifty</b>'\n")
    agent.edit("src/b.py", "line_1 = 1\n", "")
    agent.run("sed -i s/a/b/ src/b.py")
    return agent


def file(page, path):
    return page.get_by_role("region", name=path)


@EVERY_SCREEN
def test_a_file_in_the_sidebar_opens_its_net_diff(open_page, exported, width, scheme):
    page = open_page(exported(*reworked().records), width, color_scheme=scheme)
    if width == 390:
        page.get_by_role("button", name="2 files").click()
    page.locator("#changed").get_by_role("link", name="b.py").click()
    expect(file(page, "src/b.py").get_by_text("also changed by sed")).to_be_in_viewport()
    expect(file(page, "src/a.py").locator("ins")).to_have_text(["line_10 = 'ten'", "line_50 = '<b>fifty</b>'"])
    assert_sound(page)
    file(page, "src/b.py").get_by_role("link", name="History").click()
    expect(page.get_by_role("dialog", name="src/b.py")).to_contain_text("Edit src/b.py")


def test_hunks_and_rows_lead_to_each_other(open_page, exported):
    agent = reworked()
    agent.run("cat src/a.py", agent.files["src/a.py"])  # or the page would not carry the lines between the edits
    page = open_page(exported(*agent.records))
    page.get_by_role("link", name="Changes", exact=True).click()
    second = file(page, "src/a.py").locator(".tr-hunk").last
    expect(second.get_by_role("link")).to_have_text(["#4", "Turn 2: Now the rest."])
    expect(file(page, "src/a.py").get_by_text("line_30")).to_be_hidden()
    file(page, "src/a.py").get_by_text("33 lines above").click()
    expect(file(page, "src/a.py").get_by_text("line_30")).to_be_visible()
    second.get_by_role("link", name="#4").click()
    row(page, "c4").get_by_role("button", name="In Changes").click()
    expect(second).to_be_focused()
    expect(page.locator("ins[data-traced]")).to_be_in_viewport()
    page.go_back()
    expect(row(page, "c4")).to_be_in_viewport()
    page.get_by_role("searchbox").fill("= five")
    row(page, "c2").get_by_role("button", name="In Changes").click()
    expect(page.locator("#net-notice")).to_have_text("This call made no difference to undone.py in the end.")


def test_reviewing_by_keyboard(open_page, exported):
    page = open_page(exported(*reworked().records))
    first, hunks = file(page, "src/a.py"), page.locator(".tr-hunk")
    page.keyboard.press("c")
    expect(hunks).to_have_count(4)
    page.keyboard.type("jjs")
    expect(hunks.nth(1)).to_be_focused()
    removed, added = (hunks.nth(1).locator(tag).bounding_box() for tag in ("del", "ins"))
    assert (removed["y"], removed["x"] + removed["width"] <= added["x"]) == (added["y"], True)
    page.keyboard.press("v")
    expect(hunks.first).to_be_hidden()
    expect(page.locator("#tree [data-viewed]")).to_contain_text("a.py")
    page.reload()
    expect(first.get_by_label("Viewed")).to_be_checked()
    expect(page.locator("#viewed-count")).to_have_text("1 of 2 viewed")
    expect(page.get_by_role("button", name="Split")).to_have_attribute("aria-pressed", "true")
    expect(hunks).to_have_count(2)
    page.keyboard.type("nnj")
    page.keyboard.press("Enter")
    expect(row(page, "c6").locator(".tr-card")).to_be_in_viewport()


def test_a_served_page_keeps_the_view_up_to_date(open_page, tmp_path):
    agent, path = reworked(), tmp_path / "s1.jsonl"
    path.write_text(agent.transcript())
    with running("serve", path) as server:
        page = open_page(server.wait_for("http").strip())
        page.get_by_role("link", name="Changes", exact=True).click()
        for name in ("src/a.py", "src/b.py"):
            file(page, name).get_by_label("Viewed").check()
        agent.records = []
        agent.edit("src/a.py", "'ten'", "'eleven'")
        agent.write("new.py", "print(1)\n")
        append(path, *agent.records)
        expect(file(page, "src/a.py").locator("ins").first).to_have_text("line_10 = 'eleven'")
        expect(file(page, "new.py").locator("ins")).to_be_visible()
        expect(file(page, "src/a.py").get_by_label("Viewed")).not_to_be_checked()
        expect(file(page, "src/b.py").locator(".fold")).to_have_attribute("aria-expanded", "false")
        expect(page.locator("#net-bar")).to_contain_text("3 files changed")
        page.close()


def committed():
    """`a.py` changes in both turns, on either side of a commit. `undone.py` is back as it was in the end."""
    agent = Claude({"a.py": TEXT, "undone.py": TEXT})
    agent.edit("a.py", "= 10\n", "= 'ten'\n")
    agent.edit("undone.py", "= 5\n", "= five\n")
    agent.prompt("Now the rest.")
    agent.write("docs/crlf.txt", "one\r\n\x1b é\r\n")
    agent.run("git commit -am First", "[main abc1234] First\n 3 files changed")
    agent.edit("a.py", "'ten'", "'eleven'")
    agent.edit("undone.py", "= five\n", "= 5\n")
    return agent


def copied(page, button):
    button.click()
    expect(button).to_have_attribute("data-said", "Copied")
    return page.evaluate("navigator.clipboard.readText()")


@pytest.mark.parametrize("width", [1280, 375])
def test_narrowing_gives_what_diff_gives(open_page, exported, tmp_path, width):
    agent, path = committed(), tmp_path / "s1.jsonl"
    path.write_text(agent.transcript())
    page = open_page(exported(*agent.records), width, permissions=["clipboard-read", "clipboard-write"])
    page.keyboard.press("c")
    lines = page.locator("#files :is(ins, del):visible")

    def patch(*options):
        return "".join(file["patch"] for file in records("diff", path, *options))

    for label, options, first_lines in [
        ("Turn 1: Make the change.", ["--turn", "1"], ["= 10", "= 'ten'", "= 5", "= five"]),
        ("abc1234 First", ["--call", "1-4"], ["= 10", "= 'ten'", "one", "é", "= 5", "= five"]),
        ("After the last commit", ["--call", "5-"], ["= 'ten'", "= 'eleven'", "= five", "= 5"]),
        ("Whole session", [], ["= 10", "= 'eleven'", "one", "é"]),
    ]:
        page.get_by_label("Changes of").select_option(label=label)
        expect(lines).to_contain_text(first_lines)
        expect(lines).to_have_count(len(first_lines))
        assert copied(page, page.locator("#patch")) == patch(*options)

    page.get_by_label("Filter files").fill("a.py")
    expect(page.locator("#whole-tree > li:not([data-filtered])")).to_have_text(["a.py+1 -1"])
    page.go_back()
    page.get_by_label("Filter files").fill("UNDONE")
    for visit in (lambda: None, page.reload):
        visit()
        expect(lines).to_have_text(["line_5 = five", "line_5 = 5"])
    assert_sound(page)
    own = file(page, "undone.py").get_by_role("button", name="Copy patch")
    assert copied(page, own) == copied(page, page.locator("#patch")) == patch("--call", "5-", "--file", "undone.py")
    expect(open_page(page.url).locator("#files ins:visible")).to_have_text(["line_10 = 'eleven'", "line_5 = 5"])

    page.keyboard.press("c")
    page.locator("#changed a").first.evaluate("link => link.click()")
    expect(lines).to_contain_text(["= 10", "= 'eleven'"])


def test_a_file_that_a_command_changed_has_it_in_its_history_and_no_patch(open_page, exported):
    page = open_page(exported(*reworked().records), permissions=["clipboard-read", "clipboard-write"])
    page.keyboard.press("c")
    assert "src/b.py" not in copied(page, page.locator("#patch"))
    expect(page.locator("#net-notice")).to_have_text("No patch for src/b.py (also changed by sed).")
    file(page, "src/b.py").get_by_role("link", name="History").click()
    expect(page.locator("#viewer .tr-row > details > summary")).to_contain_text(["Edit src/b.py", "sed -i"])


def test_a_served_page_keeps_a_narrowed_view_up_to_date(open_page, tmp_path):
    agent, path = committed(), tmp_path / "s1.jsonl"
    path.write_text(agent.transcript())
    with running("serve", path) as server:
        page = open_page(server.wait_for("http").strip() + "#in-rest")
        added = page.locator("#files ins:visible")
        expect(added).to_have_text(["line_10 = 'eleven'", "line_5 = 5"])
        agent.records = []
        agent.prompt("More.")
        agent.edit("a.py", "'eleven'", "'twelve'")
        append(path, *agent.records)
        expect(added).to_have_text(["line_10 = 'twelve'", "line_5 = 5"])
        expect(page.get_by_label("Changes of")).to_have_value("in-rest")
        page.close()
