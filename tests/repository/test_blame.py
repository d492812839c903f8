"""`toolrows blame` finds a line's call by content and time."""

import subprocess

import pytest
from workshop import Claude, Codex

SUM = "    amount = sum(item.price for item in items)\n"
TAXED = "    amount += amount * TAX_RATE\n"
DISCOUNT = "def discount(code):\n    if code in DISCOUNT_CODES:\n        return 5\n\n    return 0\n"


def test_two_harnesses_and_a_person(shop):
    claude = Claude(shop, "claude-one", "Add tax")
    claude.say("Tax goes on after the sum.")
    taxed = claude.edit("cart.py", SUM, SUM + TAXED)
    committed = shop.commit()
    counted = Codex(shop, "codex-one").edit(
        "cart.py", "    return len(list(items))\n", "    return sum(1 for _ in items)\n"
    )
    shop.change("cart.py", "def total(items):", "def total(items: list):")
    lines = shop.records("blame", "cart.py")
    assert [line["call_id"] for line in lines] == [None, None, taxed, None, None, None, None, counted]
    assert lines[2] == {
        "line": 3, "text": TAXED.rstrip(), "commit": committed, "session": "claude-one", "harness": "claude",
        "call_id": taxed, "call_number": 1, "turn": 1, "reason": "Tax goes on after the sum.",
    }  # fmt: skip
    assert (lines[7]["commit"], lines[7]["harness"], lines[0]["session"]) == (None, "codex", None)
    shown = shop.run("blame", "cart.py").stdout
    assert f"{committed[:7]} · claude-o #1 · Turn 1 · “Tax goes on after the sum.”\n  3     amount +=" in shown
    assert "2 of 8 lines by a known call" in shown


def test_one_line_is_explained_and_its_command_opens_the_call(shop):
    claude = Claude(shop, "claude-one", "Add tax")
    claude.say("Tax goes on after the sum.")
    claude.edit("cart.py", SUM, SUM + TAXED)
    shown = shop.run("blame", "cart.py:3").stdout
    assert [text in shown for text in ("Asked  Add tax", "Said   Tax goes on", "+     amount +=")] == [True] * 3
    command = shown.splitlines()[-1].split()
    assert "Edit cart.py" in shop.run(*command[1:]).stdout
    assert [line["line"] for line in shop.records("blame", "cart.py:2-4")] == [2, 3, 4]


def test_a_line_survives_a_squash_a_rename_and_new_indentation(shop):
    shop.git("switch", "-c", "work")
    taxed = Claude(shop, "one").edit("cart.py", SUM, SUM + TAXED)
    shop.commit()
    shop.git("switch", "main")
    shop.git("merge", "--squash", "work")
    shop.commit()
    shop.git("mv", "cart.py", "basket.py")
    shop.commit()
    shop.change("basket.py", TAXED, "    if TAXED:\n\t" + TAXED)
    shop.commit()
    assert shop.blamed("basket.py")[:5] == [None, None, None, taxed, None]


def test_a_file_that_was_renamed_before_its_first_commit(shop):
    claude = Claude(shop, "one")
    written = claude.write("offers.py", DISCOUNT)
    (shop.root / "offers.py").rename(shop.root / "discounts.py")
    shop.commit()
    assert shop.blamed("discounts.py", claude.path) == [written] * 5


def test_a_call_cannot_have_written_what_was_committed_before_it(shop):
    rewritten = Claude(shop, "one").write("cart.py", shop.read("cart.py").replace(SUM, SUM + TAXED))
    shop.commit()
    assert shop.blamed("cart.py") == [None, None, rewritten, None, None, None, None, None]


def test_a_whole_file_written_again_keeps_its_first_authors(shop):
    claude = Claude(shop, "one")
    first = claude.write("offers.py", DISCOUNT)
    second = claude.write("offers.py", DISCOUNT.replace("return 5", "return 10"))
    assert shop.blamed("offers.py") == [first, first, second, first, first]


def test_a_persons_copy_of_a_line_and_their_short_lines_have_no_call(shop):
    taxed = Claude(shop, "one").edit("cart.py", SUM, SUM + TAXED)
    shop.change("cart.py", TAXED, TAXED + "    pass\n")
    shop.change("cart.py", "def count(items):\n", "def count(items):\n" + TAXED)
    assert shop.blamed("cart.py") == [None, None, taxed, *[None] * 7]


def test_equal_lines_of_two_calls_each_keep_their_own(shop):
    claude = Claude(shop, "one")
    first = claude.edit("cart.py", SUM, SUM + TAXED)
    second = claude.edit("cart.py", "def count(items):\n", "def count(items):\n" + TAXED)
    assert [call for call in shop.blamed("cart.py") if call] == [first, second]


def test_lines_that_a_script_wrote_or_a_formatter_split(shop):
    claude = Claude(shop, "one")
    scripted = claude.bash("sed -i 's/^    return round.*/    return Decimal(amount).quantize(CENT)/' cart.py")
    claude.bash("grep -c 'return Decimal(amount).quantize(CENT)' cart.py")
    long = claude.edit("cart.py", "len(list(items))", "len([item for item in items if item.is_in_stock])")
    shop.change(
        "cart.py", "[item for item in items if item.is_in_stock]", "\n  [item for item in items if item.is_in_stock]\n"
    )
    blamed = shop.blamed("cart.py")
    assert (blamed[2], blamed[7]) == (scripted, long)


@pytest.mark.parametrize("swapped", [(0, 1), (1, 2)])
def test_a_line_that_git_takes_for_the_moved_one_has_the_call_that_swapped_it(shop, swapped):
    steps = ["open_the_connection()\n", "send_the_greeting()\n", "wait_for_the_answer()\n"]
    shop.write("talk.py", "".join(steps))
    shop.commit()
    first, second = (steps[index] for index in swapped)
    edit = Claude(shop, "one").edit("talk.py", first + second, second + first)
    assert [call for call in shop.blamed("talk.py") if call] == [edit]
    assert [change["unattributed"] for change in shop.records("diff", "--git")] == [0]


def test_a_persons_uncommitted_line_beside_an_edit_is_not_the_edits(shop):
    shop.change("cart.py", SUM, SUM + "    log_the_amount(amount)\n")
    taxed = Claude(shop, "one").edit("cart.py", SUM, SUM + TAXED)
    assert shop.blamed("cart.py")[2:4] == [taxed, None]


def test_a_namesake_in_another_folder_is_another_file(shop):
    Claude(shop, "one").write("old/offers.py", DISCOUNT)
    shop.write("offers.py", DISCOUNT)
    assert shop.blamed("offers.py") == [None] * 5


def test_a_secret_is_masked_and_its_line_still_has_its_call(shop):
    written = Claude(shop, "one").write("settings.py", 'DB_PASSWORD = "' + 'Vq83hTz01Lm"\n')
    [line] = shop.records("blame", "settings.py")
    assert (line["text"], line["call_id"]) == ('DB_PASSWORD = "[redacted]"', written)
    shop.write("by_hand.py", 'API_TOKEN = "' + 'Hn27bWx64Kp"\n')
    assert "Hn27" not in shop.run("blame", "by_hand.py").stdout
    assert "Hn27" in shop.run("blame", "by_hand.py", "--no-redact").stdout


def test_only_sessions_that_name_the_file_are_loaded(shop):
    other = Claude(shop, "other")
    other.say("Nothing about it.")
    with other.path.open("a") as file:
        file.write('{"format": "toolrows.session", "version": 99}\n')
    assert shop.run("blame", "cart.py").stderr == ""


def test_in_a_shallow_clone_an_old_line_is_not_given_to_a_rewrite(shop):
    claude = Claude(shop, "one")
    claude.write("cart.py", shop.read("cart.py").replace(SUM, SUM + TAXED))
    shop.commit()
    subprocess.run(["git", "clone", "-q", "--depth=1", shop.root.as_uri(), shop.home / "clone"], check=True)
    done = shop.run("blame", "cart.py", claude.path, cwd=shop.home / "clone")
    assert ("0 of 8 lines" in done.stdout, "shallow clone" in done.stderr) == (True, True)


@pytest.mark.parametrize(
    ("given", "answer"),
    [
        ("missing.py", "missing.py: no such file"),
        ("cart.py:99", "cart.py has 7 lines"),
        ("cart.py:0", "names no lines"),
        ("logo.png", "binary"),
        ("../elsewhere.py", "outside this repository"),
        (".", "is a folder"),
    ],
)
def test_what_cannot_be_blamed_gets_a_plain_answer(shop, given, answer):
    shop.write("logo.png", b"\x89PNG\0")
    assert answer in shop.run("blame", given, status=1).stderr.lower()
