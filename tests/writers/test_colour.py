"""A page colours a file's line once, and shows it in every card that has it."""

import json
import re

from scripted_agents import Claude

import toolrows
from toolrows import limits


def cards_of(agent):
    """By their keys. The page is small, so its packs are plain JSON."""
    packs = re.findall(r'<script type="application/json" data-cards="([^"]*)">(.*)</script>', page_of(agent))
    return {key: html for keys, pack in packs for key, html in zip(keys.split(), json.loads(pack), strict=True)}


def page_of(agent):
    return toolrows.to_page(agent.session())


def net_diff(agent):
    [html] = [html for key, html in cards_of(agent).items() if re.fullmatch(r"f\w{10}", key)]
    return html


def test_a_diff_that_starts_inside_a_docstring_has_the_colours_of_the_file_that_was_read():
    words = [f"wait for job {number}\n" for number in range(12)]
    agent = Claude({"a.py": "".join(['"""\n', *words, '"""\n'])})
    agent.read("a.py")
    agent.edit("a.py", words[6], "")
    assert '<span class="tr-string">wait for job 6</span>' in net_diff(agent)


def test_a_line_that_is_code_in_one_place_and_text_in_another_is_coloured_for_its_place():
    agent = Claude({"a.py": 'x = """\npass\n"""\n' + "".join(f"n{n} = 0\n" for n in range(9)) + "pass\nend = 1\n"})
    agent.read("a.py")
    agent.edit("a.py", "pass\nend = 1\n", "end = 1\n")
    assert '<del data-o="13" data-by="2"><code><span class="tr-keyword">pass</span>' in net_diff(agent)


def test_lines_that_a_long_read_left_plain_are_coloured_in_a_diff(monkeypatch):
    monkeypatch.setattr(limits, "HIGHLIGHT_BLOCK_CHARS", 200)
    agent = Claude({"a.py": "".join(f"import m{number}\n" for number in range(60))})
    agent.read("a.py")
    agent.edit("a.py", "import m50\n", "")
    assert '<span class="tr-keyword">import </span>m50' in net_diff(agent)


def test_a_go_module_is_not_taken_for_modula():
    row = toolrows.row("Read", {"file_path": "go.mod"}, "     1\tgo 1.22")
    assert "<li>go 1.22<" in toolrows.to_html(row)
