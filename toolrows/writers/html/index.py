"""The served list of sessions, and of those that a search found."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct

from toolrows.rows import captions
from toolrows.text import words
from toolrows.writers.html import page
from toolrows.writers.html.options import Options


class Entry(Struct, frozen=True, kw_only=True):
    href: str
    title: str
    facts: list[str]
    hits: Sequence[Any] = ()
    more_hits: int = 0  # beyond those


def facts(modified: float, harness_label: str, workspace: str | None, hits: int = 0) -> list[str]:
    found = words.count(hits, "match", "matches") if hits else ""
    return [
        words.local_time(datetime.fromtimestamp(modified, UTC)),
        harness_label,
        captions.project(workspace),
        found,
    ]


def render(entries: list[Entry], unreadable: list[str], *, token: str, query: str) -> str:
    options = Options()
    return page.document(
        "Sessions", options.render("index.html", "index", entries, token, query, unreadable), options, connects=True
    )
