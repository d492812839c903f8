"""A summary's sections as Markdown. Transcript text is always code, where GitHub links no name, number or address."""

from collections.abc import Iterator
from html import escape

from toolrows.model.blocks import Tone
from toolrows.text import escapes
from toolrows.verdict import wording
from toolrows.verdict.headline import headline
from toolrows.verdict.record import Summary
from toolrows.verdict.wording import Entry, Section
from toolrows.writers.markdown.text import code, counts, fence

_MARKS: dict[Tone, str] = {"good": "✅ ", "bad": "❌ ", "busy": "⏳ ", "plain": ""}


def whole(summary: Summary) -> Iterator[str]:
    yield f"**{verdict(summary)}**"
    if summary.error:
        yield fence(escapes.strip(summary.error))
    for section in wording.sections(summary):
        yield heading(section)
        yield "\n".join(map(entry, section.in_brief))
        if section.entries != section.in_brief:
            yield f"<details><summary>All {len(section.entries):,}</summary>"
            yield "\n".join(map(entry, section.entries))
            yield "</details>"


def verdict(summary: Summary) -> str:
    text, tone = headline(summary)
    return _MARKS[tone] + text


def heading(section: Section) -> str:
    tally = " ".join(filter(None, (escape(section.tally), counts(section.counts))))
    return " · ".join(filter(None, (f"**{section.heading}**", tally, section.note)))


def entry(shown: Entry) -> str:
    """A call is not named #12, which would link to an issue."""
    text = " ".join(filter(None, (code(shown.text), counts(shown.counts), shown.place and f"in {code(shown.place)}")))
    parts = (f"{_MARKS[shown.tone]}{shown.label} {text}", shown.remark, shown.row and f"call {shown.row.number}")
    line = "- " + " · ".join(part for part in parts if part)
    if shown.detail:
        return f"{line}  \n  {code(shown.detail)}"
    return line
