import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import UPDATED, call, card, jsonl, link, printed, prompt, reply, run, session_of, words

import toolrows

TAG = '<x-evil a="b">'
ESCAPES = "\x1b[2J\x1b]0;title\x07\x1b]52;c;YQ==\x07\x1b]8;;http://x\x1b\\\x1bPq\x1b\\\x9b2J\x08\x1b[31mred\x1b[0m\u202e[/tmp/x][bold]"


def everywhere(text):
    edit = {"file_path": text, "old_string": "a", "new_string": text}
    data = json.dumps({text: text, "body": f"{text}\n{text}", "list": [{"title": text, "status": text[:40]}]})
    return [
        {"type": "custom-title", "customTitle": text, "sessionId": text, "cwd": text},
        prompt(text),
        call(f"1{text}", text, {text: text}, data),
        call("2", "Edit", edit, UPDATED),
        call("3", "Bash", {"command": text}, text, is_error=True),
        call("4", "Read", {"file_path": text}, text),
        call("5", "TodoWrite", {"todos": [{"content": text}]}),
        reply(text),
        {"type": text},
    ]


def test_tags_show_as_written():
    session = session_of(*everywhere(TAG))
    rendered = MarkdownIt().enable("table").render(toolrows.to_markdown(session))
    for html in (toolrows.to_html(session), toolrows.to_page(session), rendered):
        assert "<x-evil" not in html
        assert words(html).count(TAG) >= 9


@pytest.mark.parametrize(
    "command",
    [
        "show --expand",
        "show --raw",
        "summary",
        "calls --json",
        "export -o - --format md",
        "export -o - --format json",
        "export -o -",
    ],
)
def test_only_colour_reaches_a_terminal(command):
    colour = [] if "export" in command else ["--color=always"]
    done = run(*command.split(), "-", *colour, stdin=jsonl(*everywhere(ESCAPES)), env={"COLUMNS": "200"})
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", re.sub(r"\x1b\[[\d;]*m", "", done.stdout + done.stderr))
    assert "[/tmp/x][bold]" in done.stdout
    assert "\x1b[31mred" in done.stdout or command != "show --expand"


def test_rich_markup_and_overrides_are_visible():
    assert printed(toolrows.row("x", {"a": "[error]\u202eb"})).rstrip() == "⊘ X [error]⟨U+202E⟩b"


@given(st.text(alphabet="\x1b[];0138m\x07\\P\x9b\r\na\u2066"))
def test_no_escape_sequence_survives_a_card(output):
    assert not re.search("[\x1b\x07\x9b\r\u2066]", toolrows.to_html(toolrows.row("Bash", {"command": output}, output)))


def test_links_and_images():
    text = "[a](https://example.com) [b](mailto:a@example.com) [c](javascript:x) [d](/etc/passwd) [e](ftp://x) ![f](https://example.com/p.png)"
    session = session_of(reply(text))
    for html in (toolrows.to_html(session), MarkdownIt().render(toolrows.to_markdown(session))):
        assert re.findall('href="([^"]*)', html) == [
            "https://example.com",
            "mailto:a@example.com",
            "https://example.com/p.png",
        ]
        assert "<img" not in html


def test_only_raster_images_are_inline():
    blocks = [
        {"type": "image", "mimeType": "image/svg+xml", "data": "PHN2Zz4="},
        {"type": "image", "mimeType": "image/png", "data": '"><x'},
    ]
    assert card(toolrows.row("x", {}, blocks)) == "Result [image/svg+xml not shown] [image/png not shown]"


def test_the_page_has_a_strict_policy():
    policy = re.search(r'Content-Security-Policy" content="([^"]*)', toolrows.to_page(session_of(prompt("p"))))[1]
    assert policy.startswith("default-src &#39;none&#39;")
    assert "unsafe" not in policy


@settings(max_examples=200)
@given(
    st.lists(
        st.sampled_from(
            [
                "```",
                "````",
                "~~~",
                "`",
                "\n",
                "\n\n",
                "\r",
                TAG,
                "</details>",
                "<!--",
                "\\",
                "![a](//x)",
                "[a]: b:c",
                "    ",
                "\t",
                "> ",
                "- ",
                "|",
            ]
        ),
        max_size=9,
    )
)
def test_nothing_breaks_out_of_a_markdown_export(pieces):
    session = session_of(*everywhere("".join(pieces)), prompt("next"), reply("**The end**"))
    html = MarkdownIt().enable("table").render(toolrows.to_markdown(session))
    assert html.endswith("<p><strong>The end</strong></p>\n")
    assert not re.search("<x-evil|<img|<!--", html)
    assert html.count("<details>") == html.count("</details>")


def test_a_path_in_a_transcript_reads_nothing_outside_its_folder(tmp_path):
    (tmp_path / "private.txt").write_text("PRIVATE")
    (tmp_path / "agent-out.jsonl").write_text(jsonl(reply("PRIVATE")))
    folder = tmp_path / "project"
    (folder / "s1" / "tool-results").mkdir(parents=True)
    link(folder / "s1" / "tool-results" / "link.txt", tmp_path / "private.txt")
    link(folder / "agent-link.jsonl", tmp_path / "agent-out.jsonl")
    spills = [str(tmp_path / "private.txt"), "../../../private.txt", "link.txt"]
    records = [
        call(p, "Bash", {"command": "c"}, "<persisted-output>", toolUseResult={"persistedOutputPath": p})
        for p in spills
    ]
    records += [call(name, "Task", {}, toolUseResult={"agentId": name}) for name in ("link", "x/../../agent-out")]
    (folder / "s1.jsonl").write_text(jsonl(*records))
    assert "PRIVATE" not in toolrows.to_html(toolrows.load(folder / "s1.jsonl"))


def test_a_files_ending_cannot_break_the_fence_around_its_text():
    session = session_of(call("1", "Read", {"file_path": "/repo/a.x`y"}, "1\t<x-evil>"))
    html = MarkdownIt().render(toolrows.to_markdown(session))
    assert ("&lt;x-evil&gt;" in html, "<x-evil" in html) == (True, False)


@pytest.mark.parametrize("levels", [19, 20, 21, 39, 40, 41, 60])
def test_deeply_nested_markdown_loses_no_words(levels):
    for text in (
        ">" * levels + " deepest",
        "".join(f"{'  ' * n}- a\n" for n in range(levels)) + "  " * levels + "- deepest",
    ):
        session = session_of(prompt("Go"), reply(text))
        assert "deepest" in toolrows.to_html(session)
        assert "deepest" in printed(session, width=300)
