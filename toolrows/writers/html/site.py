"""The index of an exported folder: a table of its sessions, which the reader can sort."""

from msgspec import Struct

from toolrows.verdict import overview
from toolrows.verdict.summary_line import HEADINGS, SummaryLine
from toolrows.writers.html import assets, page
from toolrows.writers.html.options import Options


class Entry(Struct, kw_only=True):
    href: str
    summary: SummaryLine
    about: list[str]  # its harness, project, and id or file
    started: float  # epoch milliseconds


def index(title: str, entries: list[Entry], unread: list[str]) -> str:
    """`unread` names the files of runs that left no session to show."""
    options = Options()
    columns = {}
    for position, heading in enumerate(HEADINGS):
        if any(entry.summary.cells[position].text for entry in entries):
            columns[position] = heading
    summaries = [entry.summary for entry in entries]
    distinguished = list(zip(entries, overview.distinctions(summaries), strict=True))
    body = options.render("site.html", "index", title, distinguished, unread, columns, overview.legend(summaries))
    styles = (*assets.PAGE_STYLES, "site.css")
    return page.document(title, body, options, entry="site.js", styles=styles)
