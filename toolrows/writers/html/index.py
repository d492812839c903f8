"""A page that lists sessions."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct

from toolrows.rows import captions
from toolrows.text import words
from toolrows.writers.html import page
from toolrows.writers.html.options import Options


class Entry(Struct):
    href: str
    title: str
    facts: list[str]
    hits: Sequence[Any] = ()


def facts(modified: float, harness: str, workspace: str | None, hits: int = 0) -> list[str]:
    found = words.count(hits, "match", "matches") if hits else ""
    return [
        words.local_time(datetime.fromtimestamp(modified)),
        captions.harness_label(harness),
        captions.project(workspace),
        found,
    ]


def render(title: str, entries: list[Entry], form: dict[str, str] | None = None) -> str:
    options = Options()
    return page.document(
        title, options.render("index.html", "index", title, entries, form), options, connects=form is not None
    )
