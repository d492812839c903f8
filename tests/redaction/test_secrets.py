import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import UPDATED, call, jsonl, prompt, reply, run, session_of, streamed

import toolrows

# Put together here, so that no scanner takes this file for a leak.
BODY = "Zq7xK2mP9vL4nR8tW3yB6cD1fG5hJ0sAe2Uo"
KEY = "sk-" + "ant-api03-" + BODY
KEY_LINES = [(BODY[n:] + BODY[:n] + BODY)[:64] for n in range(3)] + ["Zq7xK2m="]
PEM = "\n".join(["-----BEGIN RSA PRIVATE" + " KEY-----", *KEY_LINES, "-----END RSA PRIVATE" + " KEY-----"])


PIECES = ["password", "API_KEY", "name", "value", "mysql -p", "://a:", "@h", "Tr0b&4", '{"', *"=:\"'\n\r\\ ,|<>", "\\n"]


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


def test_a_messages_detail_and_a_calls_fuller_output_are_masked():
    summary = prompt(f"We used {KEY}.", isCompactSummary=True)
    assert [item.detail for item in session_of(prompt("go"), summary).turns[-1].items if item.detail] == [
        "We used [redacted]."
    ]
    events = [
        {"type": "agent_start"},
        {
            "type": "message_end",
            "message": {"role": "assistant", "content": [{"type": "toolCall", "id": "1", "name": "bash"}]},
        },
        {"type": "tool_execution_update", "toolCallId": "1", "partialResult": {"content": f"{KEY}\n{KEY[:16]}"}},
    ]
    assert streamed(jsonl(*events), close=False).rows[0].output == "[redacted]\n"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"name": "DB_PASSWORD", "value": "swordfish"}, {"name": "DB_PASSWORD", "value": "[redacted]"}),
        ({"name": "DB_HOST", "value": "db-01"}, None),
        ({"db_password": {"value": "swordfish"}}, {"db_password": {"value": "[redacted]"}}),
        ({"element": "Password field", "text": "hunter2"}, {"element": "Password field", "text": "[redacted]"}),
        ({"element": "Search field", "text": "hunter2"}, None),
        ({"path": "src/password", "content": "export const a = 1"}, None),
        ({"pin": 4821, "max_tokens": 4096}, {"pin": "[redacted]", "max_tokens": 4096}),
        ({"args": ["--password", "swordfish", "app"]}, {"args": ["--password", "[redacted]", "app"]}),
        ({KEY: 1, KEY + "x": 2}, {"[redacted]": 1, "[redacted] ": 2}),
    ],
)
def test_a_value_is_judged_by_the_field_that_names_it(arguments, expected):
    assert toolrows.row("x", arguments).arguments == (expected or arguments)


def test_json_is_still_json_with_a_number_masked():
    assert json.loads(masked('{"password": 12345678, "port": 5432}')) == {"password": "[redacted]", "port": 5432}


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("printenv DB_PASSWORD", "swordfish\n", "[redacted]\n"),
        ("printenv HOME API_TOKEN", f"/home/dev\n{BODY}\n", "/home/dev\n[redacted]\n"),
        ('cd infra && echo "$API_TOKEN"', BODY, "[redacted]"),
        ("terraform output -raw db_password", "Tr0b&4dummy", "[redacted]"),
        ("kubectl get secret db -o jsonpath='{.data.a}' | base64 -d", "hunter22", "[redacted]"),
        ("grep API_TOKEN .env | cut -d= -f2", BODY, "[redacted]"),
        ("cat /run/secrets/db", "hunter22", "[redacted]"),
        ("terraform output -raw cluster_id", BODY, None),
        ("printenv PASSWORD_FILE", "db-2.secret", None),
        ("echo $API_TOKEN | sha256sum | cut -c1-16", "3f786850e387550f", None),
        ("gh auth token", "no oauth token found for github.com", None),
        ("echo 'rotate the token'; git rev-parse HEAD", "rotate the token\n3f786850e387550fdab836ed7e6dc881", None),
    ],
)
def test_a_command_can_give_its_output_away(command, output, expected):
    assert toolrows.row("Bash", {"command": command}, output).output == (expected or output)


def test_a_files_name_can_give_its_only_line_away():
    assert toolrows.row("Read", {"file_path": "/a/.vault-token"}, f"     1→{BODY}").output == "     1→[redacted]"
    assert BODY not in str(toolrows.row("Write", {"file_path": "/a/db_password.txt", "content": BODY}, "ok").to_dict())
    assert BODY in toolrows.row("Read", {"file_path": "/a/REVISION"}, f"     1→{BODY}").output


def test_a_value_longer_than_a_rule_can_see_is_masked_whole():
    assert (
        masked(f'a\nAPI_TOKEN={BODY * 900}\n"secret": "{BODY * 900}"')
        == 'a\nAPI_TOKEN=[redacted]\n"secret": "[redacted]"'
    )


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, BODY, KEY, *PEM.split("\n")]), max_size=14).map("".join))
def test_masking_keeps_every_line(text):
    assert masked(f"{text}.").count("\n") == text.count("\n")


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
