"""A value that is masked anywhere in a session is masked everywhere in it, however the session arrives."""

import json
import random

import pytest
from support import UPDATED, call, jsonl, messages, prompt, records, reply, run, session_of, use

import toolrows

VALUE = "Zq7xK2mP9vL4nR8t"
GIVEN_AWAY = call("env", "Bash", {"command": "cat .env"}, f"API_TOKEN={VALUE}")
EARLIER = [
    prompt(f"deploy with {VALUE} please"),
    call("run", "Bash", {"command": f"./deploy -x{VALUE}y"}, f"\x1b[31m{VALUE[:5]}\x1b[m{VALUE[5:]}"),
    call("edit", "Edit", {"file_path": "/repo/a.py", "old_string": "a", "new_string": f"use({VALUE!r})"}, UPDATED),
    call("other", "Bash", {"command": "ls"}),
    reply(f"I used `{VALUE}`."),
    prompt("and now?"),
]


@pytest.fixture
def source(tmp_path):
    (tmp_path / "s.jsonl").write_text(jsonl(*EARLIER, GIVEN_AWAY))
    return tmp_path / "s.jsonl"


@pytest.mark.parametrize("command", ["export -o - --format json", "list", "search deploy", "diff", "summary --full"])
def test_earlier_copies_are_in_no_output(command, source):
    assert VALUE[5:] not in run(*command.split(), source).stdout
    assert VALUE[5:] in run(*command.split(), source, "--no-redact").stdout


def test_an_export_that_was_saved_unmasked_loses_its_copies(source, tmp_path):
    run("export", source, "--no-redact", "-o", tmp_path / "saved.json")
    assert records("calls", tmp_path / "saved.json") == records("calls", source)
    assert VALUE[5:] not in run("export", tmp_path / "saved.json", "-o", "-", "--format", "json").stdout


def test_a_stream_returns_the_earlier_items_that_a_late_secret_changes():
    stream = toolrows.Stream()
    stream.feed(jsonl(*EARLIER))
    changed = stream.feed(jsonl(GIVEN_AWAY))
    assert [item.title if isinstance(item, toolrows.Row) else item.text for item in changed] == [
        "deploy with [redacted] please",
        "./deploy -x[redacted]y",
        "Edit a.py",
        "I used `[redacted]`.",
        "cat .env",
    ]
    assert stream.session.title == "deploy with [redacted] please"


def test_a_watched_session_equals_a_fresh_reading():
    chance = random.Random(1)
    values = [f"{VALUE[:6]}{number}.{VALUE[6:]}&" for number in range(30)]
    lines = [line for value in values for line in (f"DB_PASSWORD={value}", f"saw x{value}x", f"{value} again")]
    chance.shuffle(lines)
    text = jsonl(prompt("go"), *(call(str(n), "Bash", {"command": "x"}, line) for n, line in enumerate(lines)))
    stream, shown = toolrows.Stream(), {}
    for line in text.splitlines(keepends=True):
        shown |= {item.key: item for item in stream.feed(line)}
    stream.close()
    fresh = session_of(*map(json.loads, text.splitlines()))
    assert (stream.session.turns, stream.session.masked) == (fresh.turns, 90)
    assert [shown[row.key].output for row in fresh.rows] == [row.output for row in fresh.rows]


def test_copies_are_found_as_urls_and_json_write_them():
    session = session_of(prompt('DB_PASSWORD=Tr0b&4"dummy'), reply('Tr0b%264%22dummy and "Tr0b&4\\"dummy"'))
    assert messages(session, "reply") == ['[redacted] and "[redacted]"']


@pytest.mark.parametrize("value", ["postgres", "test-token", "12345678", "development"])
def test_an_ordinary_word_is_masked_only_where_it_is_a_password(value):
    session = session_of(prompt(f"DB_PASSWORD={value}"), reply(f"about {value}"))
    assert (session.title, messages(session, "reply")) == ("DB_PASSWORD=[redacted]", [f"about {value}"])


def delta(**change):
    return {"object": "chat.completion.chunk", "id": "c", "choices": [{"index": 0, "delta": change}]}


ARRIVING = [
    ("the key is ", "sk-" + "ant-api03-", VALUE * 2, " and more"),
    ("see ", "gh" + "p_", VALUE * 2, "."),
    ("see ", "AK" + "IA", "Z7XK2MP9VL4NR8TW", "."),
    ("see ", "ey" + "J", f"hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjMifQ.{VALUE}", " ok"),
    ('{"password": "', "", "Tr0b&4 dummy", '"}'),
    ("STRIPE_KEY=", "", VALUE, "\n"),
    ("postgres://app:", "", "Tr0b&4dummy", "@db/x"),
    ("<password>", "", "Tr0b4dummy", "</password>"),
    (f"API_TOKEN={VALUE}\nso it is ", "", VALUE, " then"),
]


@pytest.mark.parametrize(("before", "prefix", "secret", "after"), ARRIVING)
def test_a_growing_reply_never_shows_the_start_of_a_secret(before, prefix, secret, after):
    stream = toolrows.Stream()
    for character in before + prefix + secret + after:
        stream.feed(delta(content=character))
        assert secret[:3] not in "".join(messages(stream.session, "reply")) + stream.session.title
    stream.close()
    assert messages(stream.session, "reply")[0].endswith("[redacted]" + after.rstrip("\n"))


def test_growing_arguments_never_show_the_start_of_a_secret():
    stream = toolrows.Stream()
    stream.feed(delta(tool_calls=[{"index": 0, "id": "1", "function": {"name": "connect", "arguments": ""}}]))
    for character in json.dumps({"user": "ada", "api_key": VALUE}):
        stream.feed(delta(tool_calls=[{"index": 0, "function": {"arguments": character}}]))
        assert VALUE[:2] not in str(stream.session.rows[0].to_dict())
    assert stream.session.rows[0].arguments == {"user": "ada", "api_key": "[redacted]"}


def test_ordinary_words_show_as_they_arrive():
    stream, text = toolrows.Stream(), "The skip list has 12 buckets, as docs/a.md says."
    for end, character in enumerate(text, 1):
        stream.feed(delta(content=character))
        assert messages(stream.session, "reply") == [text[:end]]


def test_a_value_that_nothing_gives_away_any_more_is_shown_again():
    stream = toolrows.Stream()
    stream.feed(jsonl(prompt(f"build {VALUE}"), use("1", "Bash", {"command": "x"})))
    stream.result("1", f"API_TOKEN={VALUE}")
    assert messages(stream.session, "prompt") == ["build [redacted]"]
    stream.result("1", "ok")
    assert (messages(stream.session, "prompt"), stream.session.masked) == ([f"build {VALUE}"], 0)


@pytest.mark.parametrize("kind", ["html", "md", "json"])
def test_a_filtered_export_says_so_and_is_not_named_after_what_it_leaves_out(kind, tmp_path):
    (tmp_path / "s.jsonl").write_text(jsonl(prompt("close Berlin"), reply("ok"), prompt("fix typo"), reply("done")))
    mark = '"filtered": true' if kind == "json" else "filtered"
    part = run("export", tmp_path / "s.jsonl", "--turn", "2", "--format", kind, "-o", "-").stdout
    whole = run("export", tmp_path / "s.jsonl", "--turn", "1-2", "--format", kind, "-o", "-").stdout
    assert ("Berlin" in part, part.count(mark) - whole.count(mark)) == (False, 1)


def test_a_title_that_the_user_gives_outlasts_a_filter(source):
    assert run("export", source, "--turn", "2", "--title", "Mine", "--format", "md", "-o", "-").stdout[:7] == "# Mine\n"


def test_a_copy_is_found_wherever_it_stands_in_a_long_text():
    copies = f"{'.' * 4000}{VALUE}{'.' * 81}" * 100  # each a little later in its 4,096 characters
    assert session_of(GIVEN_AWAY, reply(copies)).masked == 101


def test_a_plain_password_that_is_an_edits_whole_text_is_masked():
    patch = [{"oldStart": 1, "newStart": 1, "lines": ["-DB_PASSWORD=swordfish", "+DB_PASSWORD=marlinspike"]}]
    arguments = {"file_path": "/repo/.env", "old_string": "swordfish", "new_string": "marlinspike"}
    (row,) = session_of(call("edit", "Edit", arguments, UPDATED, toolUseResult={"structuredPatch": patch})).rows
    assert row.arguments == {"file_path": "/repo/.env", "old_string": "[redacted]", "new_string": "[redacted]"}
    assert row.counts == (1, 1)
