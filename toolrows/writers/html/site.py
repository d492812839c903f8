"""The index of an exported folder: a table of its sessions, which the reader can sort."""

from msgspec import Struct

from toolrows.review.summary_line import HEADINGS, SummaryLine
from toolrows.writers.html import assets, page
from toolrows.writers.html.options import Options


class Entry(Struct, kw_only=True):
    href: str
    summary: SummaryLine
    about: list[str]  # its harness and project
    started: float  # epoch milliseconds


def index(title: str, entries: list[Entry]) -> str:
    options = Options()
    columns = {
        n: heading for n, heading in enumerate(HEADINGS) if any(entry.summary.cells[n].text for entry in entries)
    }
    body = options.render("site.html", "index", title, entries, columns)
    scripts, styles = (*assets.DOCUMENT_SCRIPTS, "page/sorting.js"), (*assets.PAGE_STYLES, "site.css")
    return page.document(title, body, options, scripts, styles)
