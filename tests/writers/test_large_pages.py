"""A page that was rendered on several cores is the same as one that was rendered on one."""

import base64
import json
import re
import zlib

import pytest
from support import call, jsonl, prompt, reply, result, run_process, use

import toolrows
from toolrows.writers.parallel import cores

pytestmark = pytest.mark.skipif(cores() < 2, reason="it needs a second core")
CARD_PACK = re.compile(r'<script type="application/zlib" data-cards="([^"]*)">([^<]*)</script>\n')
SECRET = "Zq8" + "vXk2Lm9Pw4Rt"


def cards_of(page):
    """Every card in a page, with its key."""
    found = []
    for keys, packed in CARD_PACK.findall(page):
        found += zip(keys.split(), json.loads(zlib.decompress(base64.b64decode(packed))), strict=True)
    return sorted(found)


def filler(name):
    edit = {"file_path": "/repo/a.py", "old_string": "x = 1\n" * 300, "new_string": "x = 2\n" * 300}
    calls = [call(f"{name}{n}", "Bash", {"command": f"make {n}"}, f"line {n}\n" * 600) for n in range(150)]
    return [prompt(name), *call(f"{name}-edit", "Edit", edit), *(one for pair in calls for one in pair), reply("ok")]


def test_workers_make_the_same_page_with_late_results_and_secrets(tmp_path):
    early = [
        prompt("first", uuid="u1", parentUuid=None),
        *call("read", "Read", {"file_path": "/repo/b.py"}, "     1\timport os"),
        *call("copy", "Bash", {"command": "cat notes"}, f"try {SECRET} tomorrow"),
        use("slow", "Bash", {"command": "make slow"}),
    ]
    late = [result("slow", "finally"), *call("env", "Bash", {"command": "env"}, f"DB_PASSWORD={SECRET}")]
    (tmp_path / "s.jsonl").write_text(jsonl(early, filler("a"), filler("b"), late, filler("c")))
    run_process("export", tmp_path / "s.jsonl", "-o", tmp_path / "s.html")
    page, on_one_core = (tmp_path / "s.html").read_text(), toolrows.to_page(toolrows.load(tmp_path / "s.jsonl"))
    cards = cards_of(page)
    assert (cards, CARD_PACK.sub("", page)) == (cards_of(on_one_core), CARD_PACK.sub("", on_one_core))
    text = "".join(html for _, html in cards)
    assert (SECRET in text, "try [redacted] tomorrow" in text, "finally" in text) == (False, True, True)
