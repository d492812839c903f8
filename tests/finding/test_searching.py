"""Every search finds what a page shows: titles, phrases across Markdown, and text that is composed or not."""

import json
import unicodedata

import pytest
from support import RECORDINGS, UPDATED, call, jsonl, prompt, records, reply, run, session_of

import toolrows
from toolrows.finding.catalogue import Catalogue
from toolrows.finding.search import candidates

SHOWN = [
    (reply("Call the `parse` function."), "the parse function"),
    (reply("It is un**believ**able, [as noted](https://example.com/a) here."), "unbelievable, as noted here"),
    (reply("See [the issue](https://example.com/12345)."), "example.com/12345"),
    (reply("Fish &amp; chips, snake\\_case"), "fish & chips, snake_case"),
    (prompt("Fix the `parse` function"), "the parse function"),
    (reply("请先**备份**数据库"), "先备份数据"),
    (call("a", "Read", {"file_path": "/repo/src/greet.py"}), "Read src/greet.py"),
    (call("a", "Grep", {"pattern": "IndexError"}), "arch: IndexErr"),
    (
        call("a", "mcp__hub__issue_create", {"repo": "acme/shop", "more": {}, "id": 4711}),
        "create issue acme/shop · 4711",
    ),
    (call("a", "Bash", {"command": "cd /repo/web && make lint"}), "make lint (in web)"),
    (call("a", "Bash", {"command": "ls"}, "un\x1b[1;31mcolour\x1b[0med"), "uncoloured"),
    (
        call("a", "Edit", {"file_path": "/repo/a.py", "old_string": "x", "new_string": "ΟΔΟΣ İzmir"}, UPDATED),
        "οδος izmir",
    ),
]


def sessions_with(folder, query):
    return {hit["id"] for hit in records("search", query, folder)}


@pytest.mark.parametrize(("record", "query"), SHOWN, ids=[query for _, query in SHOWN])
def test_the_search_of_a_folder_finds_what_is_shown(tmp_path, record, query):
    (tmp_path / "s1.jsonl").write_text(jsonl(prompt("go"), record))
    assert sessions_with(tmp_path, query) == {"s1"}


@pytest.mark.parametrize("escaped", [False, True])
@pytest.mark.parametrize(("written", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
@pytest.mark.parametrize("word", ["RÉSUMÉ", "한글", "ガイド", "Việt", "мой"])
def test_text_is_found_composed_or_not(tmp_path, word, written, typed, escaped):
    lines = [prompt("go"), *call("a", "Bash", {"command": "ls"}, f"a {unicodedata.normalize(written, word)}.txt")]
    path = tmp_path / "s1.jsonl"
    path.write_text("".join(json.dumps(line, ensure_ascii=escaped) + "\n" for line in lines), encoding="utf-8")
    query = unicodedata.normalize(typed, word.lower())
    assert [hit["snippet"] for hit in records("search", query, tmp_path)] == [f"a {word}.txt"]
    assert len(records("calls", path, "--grep", query)) == 1


def test_a_letter_without_its_accent_is_another_letter(tmp_path):
    (tmp_path / "s1.jsonl").write_text(jsonl(prompt("cafe\u0301")))
    assert not sessions_with(tmp_path, "cafe")


def test_the_longest_word_is_found_though_a_colour_code_splits_it(tmp_path):
    (tmp_path / "s1.jsonl").write_text(jsonl(prompt("the RECONFIG\x1b[1mURATION failed")))
    [(_, may_hold)] = candidates(Catalogue([tmp_path]).sessions(), "the reconfiguration failed", is_shown=True)
    assert may_hold


def test_the_scan_of_bytes_passes_every_title():
    """If this fails for a new verb, add its words to `_TITLE_WORDS` in toolrows/finding/clues.py."""
    missed = set()
    seen = set()
    for found in Catalogue([RECORDINGS]).sessions():
        for row in toolrows.load(found.path, found.session).rows:
            if row.title not in seen and not next(candidates([found], row.title, is_shown=True))[1]:
                missed.add(row.title)
            seen.add(row.title)
    assert len(seen) > 100
    assert not missed


@pytest.mark.parametrize("query", ["no such text", "Read greet.py", "привет мир", "deploy service", "list.py"])
def test_the_scan_of_bytes_spares_reading_a_session_without_the_text(tmp_path, query):
    said = reply("No such file. Some text. Привет всем, мир. Deploy the service.")
    (tmp_path / "s1.jsonl").write_text(jsonl(prompt("go"), call("a", "Read", {"file_path": "a.py"}), said))
    assert [may_hold for _, may_hold in candidates(Catalogue([tmp_path]).sessions(), query, is_shown=True)] == [False]


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**注意：**先备份", "<strong>注意：</strong>先备份"),
        ("これは**「重要」**です。**次**も", "これは<strong>「重要」</strong>です。<strong>次</strong>も"),
        ("**스크립트(script)**는 **`x`**를", "<strong>스크립트(script)</strong>는 <strong><code>x</code></strong>를"),
        ("a**(b)**c `d`, 名前_一_二", "a**(b)**c <code>d</code>, 名前_一_二"),
    ],
)
def test_bold_may_end_in_punctuation_beside_an_east_asian_letter(tmp_path, text, html):
    assert html in toolrows.to_html(session_of(prompt("go"), reply(text)))
    (tmp_path / "s1.jsonl").write_text(jsonl(prompt("go"), reply(text)))
    assert ("**" in run("show", tmp_path / "s1.jsonl").stdout) == ("**" in html)
