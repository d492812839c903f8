import json

import pytest
from support import UPDATED, call, jsonl, prompt, reply, run, session_of

import toolrows

# Put together here, so that no scanner takes this file for a leak.
BODY = "Zq7xK2mP9vL4nR8tW3yB6cD1fG5hJ0sAe2Uo"
KEY = "sk-" + "ant-api03-" + BODY
KEY_LINES = [(BODY[n:] + BODY[:n] + BODY)[:64] for n in range(3)] + ["Zq7xK2m="]
PEM = "\n".join(["-----BEGIN RSA PRIVATE" + " KEY-----", *KEY_LINES, "-----END RSA PRIVATE" + " KEY-----"])


def masked(text):
    return toolrows.row("x", {}, text).output


@pytest.mark.parametrize(
    "text",
    [
        PEM,
        json.dumps({"k": PEM}),
        "\n".join(f"{n:6}→{line}" for n, line in enumerate(PEM.split("\n"), 1)),
        PEM[:170],
        PEM[97:],
    ],
    ids=["plain", "json", "numbered", "no end", "no start"],
)
def test_a_private_key_is_masked_line_by_line(text):
    assert not [line for line in KEY_LINES if line[:7] in masked(text)]
    assert masked(text).count("\n") == text.count("\n")


def test_colour_codes_cannot_hide_a_secret():
    assert masked("\x1b[1;31mDB_PASSWORD\x1b[m\x1b[K=hunter") == "DB_PASSWORD=[redacted]"
    assert masked(f"\x1b[32m{KEY}\x1b[0m") == "\x1b[32m[redacted]\x1b[0m"
    assert masked(f"\x1b[1;31m{KEY[:16]}\x1b[m{KEY[16:]}") == "[redacted]"


def test_arguments_are_masked_by_their_names():
    arguments = {"db": {"password": "hunter2"}, "headers": {"Authorization": f"Bearer {BODY}"}, "issue_key": "GRT-1234"}
    expected = {
        "db": {"password": "[redacted]"},
        "headers": {"Authorization": "Bearer [redacted]"},
        "issue_key": "GRT-1234",
    }
    assert toolrows.row("x", arguments).arguments == expected
    assert toolrows.row("x", arguments, redact=False).arguments == arguments


def test_counts_are_unaffected():
    assert toolrows.row("Edit", {"file_path": "a", "old_string": KEY, "new_string": KEY + "x"}, UPDATED).counts == (
        1,
        1,
    )
    assert toolrows.row("Write", {"file_path": "a", "content": PEM}, "File created successfully at: a").counts == (6, 0)


def test_the_total_is_reported():
    session = session_of(prompt(KEY), call("1", "x", {"a": KEY}, KEY))
    assert (session.masked, "3 secrets masked" in toolrows.to_page(session)) == (3, True)


@pytest.mark.parametrize(
    "command",
    [
        "show --full",
        "show --raw",
        "summary",
        "calls --json",
        "list",
        "list --json",
        "search use",
        "export -o -",
        "export -o - --format md",
        "export -o - --format json",
    ],
)
def test_no_fragment_reaches_any_output(command, tmp_path):
    context = {"structuredPatch": [{"oldStart": 1, "newStart": 1, "lines": [f" {KEY}", "-a", "+b"]}]}
    records = [
        prompt("x" * 55 + " " + KEY),
        call("1", "Bash", {"command": f"{'y' * 375} {KEY}"}, f"use {KEY}\n{PEM}", is_error=True),
        call(
            "2",
            "Edit",
            {"file_path": f"/repo/{KEY}.py", "old_string": "a", "new_string": "b"},
            UPDATED,
            toolUseResult=context,
        ),
        call("3", "lookup", {KEY: [KEY]}, json.dumps({"error": f"use {KEY}"})),
        reply(f"use `{KEY}`"),
    ]
    (tmp_path / "s.jsonl").write_text(jsonl(*records))
    arguments, wide = [*command.split(), tmp_path / "s.jsonl"], {"COLUMNS": "200"}
    done = run(*arguments, env=wide)
    assert BODY[:5] not in done.stdout + done.stderr
    assert BODY[:5] in run(*arguments, "--no-redact", env=wide).stdout
