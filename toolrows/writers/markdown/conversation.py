"""The whole conversation, with the work folded into `<details>`."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from toolrows import limits
from toolrows.model import blocks
from toolrows.model.calls import Image, Message
from toolrows.model.net import NetChange, NetFile
from toolrows.model.session import Row, Session, Showable, TitlePart, Turn
from toolrows.redaction.sharing import shared
from toolrows.rows import captions, folding, previews, titles, views
from toolrows.text import escapes, paths, prose, words
from toolrows.verdict.record import Summary
from toolrows.verdict.summary import summarise
from toolrows.writers.markdown import changes
from toolrows.writers.markdown.summary import whole
from toolrows.writers.markdown.text import counts, fence, html, inline

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_RISKY = re.compile(r"<|\]\(|\]:|```|~~~")
_CODE_OR_RISK = re.compile(r"(`[^`\n]{1,2000}`)|<|!(?=\[)|\](?=:|\((?!https?://|mailto:))")
_ASIDE_CHARS = 60
_END = "toolrows-end-of-text"
_TITLE_TAGS = {"verb": "b", "code": "code", "path": "code"}


def to_markdown(what: Showable | NetChange | NetFile, *, mark_failed: bool = False) -> str:
    """A session, a turn, a row, a list of rows, or a session's changes or one of them, as GitHub-flavoured Markdown."""
    if isinstance(what, Session):
        return document(summarise(shared(what)), mark_failed=mark_failed)
    if isinstance(what, NetChange):
        pieces = changes.every_file(what)
    elif isinstance(what, NetFile):
        pieces = changes.files([what])
    elif isinstance(what, Turn):
        pieces = _nodes(folding.layout(what), mark_failed)
    elif isinstance(what, Row | Message):
        pieces = _nodes([what], mark_failed)
    else:
        pieces = _nodes(what, mark_failed)
    return _joined(pieces)


def document(summary: Summary, *, mark_failed: bool = False) -> str:
    """A whole session, under its summary."""
    return _joined(_session(summary, mark_failed))


def _joined(pieces: Iterable[str]) -> str:
    return escapes.visible("\n\n".join(filter(None, pieces))) + "\n"


def _session(summary: Summary, mark_failed: bool) -> Iterator[str]:
    session = summary.session
    yield f"# {inline(captions.title(session.title))}"
    yield inline(" · ".join(captions.facts(session, len(summary.rows))))
    yield "\n".join(f"- {inline(remark)}" for remark in captions.remarks(session))
    yield from whole(summary)
    for turn in session.turns:
        yield f"## Turn {turn.number}"
        if effort := captions.effort(turn):
            yield f"<sub>{' · '.join(effort)}</sub>"
        yield from _nodes(folding.layout(turn), mark_failed)


def _nodes(nodes: Iterable[folding.Node], mark_failed: bool) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, Row):
            yield from _row(node, mark_failed)
        elif isinstance(node, Message):
            yield from _message(node)
        else:
            yield from _fold(node, mark_failed)


def _fold(fold: folding.Fold, mark_failed: bool) -> Iterator[str]:
    """A page on GitHub cannot be opened all at once, so a run of calls shares the fold that it is in."""
    inner: list[folding.Node] = []
    for node in fold.nodes:
        if isinstance(node, folding.Fold) and node.kind == "run":
            inner += node.nodes
        else:
            inner.append(node)
    label = " · ".join(filter(None, (fold.label, fold.hint, counts(fold.counts))))
    return _details(html(label), _indented(inner, mark_failed))


def _indented(nodes: Iterable[folding.Node], mark_failed: bool) -> list[str]:
    return ["<blockquote>", *_nodes(nodes, mark_failed), "</blockquote>"]


def _details(summary: str, inside: Iterable[str]) -> Iterator[str]:
    yield f"<details><summary>{summary}</summary>"
    yield from inside
    yield "</details>"


def _message(message: Message) -> Iterator[str]:
    if message.withdrawn:
        return
    if message.kind == "prompt":
        start, rest = previews.prompt_parts(message.text)
        yield _quoted(start)
        if rest:
            yield from _details(previews.more(rest), [_quoted(rest)])
    elif message.kind == "reply":
        yield _prose(message.text)
    elif message.kind == "reasoning":
        yield from _details("Thought", [_prose(message.text)])
    elif message.kind == "error":
        yield from ("**Error**", fence(message.text))
    elif message.detail:
        yield from _details(f"<i>{html(message.text)}</i>", [fence(message.detail)])
    else:
        yield f"*{inline(message.text)}*"
    yield from map(_image, message.images)


def _row(row: Row, mark_failed: bool) -> Iterator[str]:
    title = "".join(map(_title_part, row.title_parts))
    if row.duration_ms is None:
        duration = ""
    else:
        duration = words.duration(row.duration_ms)
    extras = (counts(row.counts), *titles.tags(row), "failed" if mark_failed and row.failed else "", duration)
    if aside := titles.aside(row):
        title += f" <sub><code>{html(words.one_line(aside, _ASIDE_CHARS))}</code></sub>"
    summary = " · ".join([title, *(html(extra) for extra in extras if extra)])
    card = [_block(block) for block in views.card(row)[0].blocks]
    nested = _indented(row.items, mark_failed) if row.items else []
    if row.action.shows_inner_calls:
        yield from _details(summary, card)
        yield from nested
    else:
        yield from _details(summary, card + nested)


def _title_part(part: TitlePart) -> str:
    role, text = part
    if tag := _TITLE_TAGS.get(role):
        return f"<{tag}>{html(text)}</{tag}>"
    return html(text)


def _block(block: blocks.Block) -> str:
    match block:
        case blocks.Heading():
            return f"**{inline(block.text)}**"
        case blocks.Fields():
            return "\n".join(map(_field, block.fields))
        case blocks.Records():
            return "\n".join(map(_record, block.records))
        case blocks.Checklist():
            return "\n".join(f"- [{'x' if tone == 'good' else ' '}] {inline(text)}" for text, tone in block.steps)
        case blocks.Text():
            return fence(block.text if block.exact else escapes.strip(block.text))
        case blocks.Code():
            return fence(block.text, paths.split(block.language)[1].rpartition(".")[2])
        case blocks.Prose():
            return _prose(block.markdown)
        case blocks.Diff():
            title = " ".join(filter(None, (f"**{inline(block.name)}**", inline(block.remark), counts(block.counts))))
            lines = "\n@@\n".join(hunk.text for hunk in block.hunks)
            body = fence(lines, "diff") if lines else f"*{block.empty}*"
            return f"{title}\n\n{body}"
        case blocks.Terminal():
            return _terminal(block)
        case blocks.Failure():
            return f"**{block.label}**\n\n{fence(escapes.strip(block.text))}"
        case blocks.Note():
            return f"*{inline(block.text)}*"
    return _image(block)


def _terminal(block: blocks.Terminal) -> str:
    typed = f"{block.prompt} {block.command}" if block.command else ""
    text = fence("\n".join(filter(None, (typed, escapes.strip(block.output)))), "console")
    if block.footer:
        text += f"\n\n*{block.footer}*"
    return text


def _field(field: blocks.Field) -> str:
    label = f"**{inline(field.label)}:** " if field.label else ""
    value = field.value
    if isinstance(value, blocks.Value):
        return f"- {label}{_value(value)}"
    if isinstance(value, blocks.Chips):
        return f"- {label}{', '.join(map(inline, value.texts))}"
    return f"- {label}\n" + "\n".join("  " + line for line in ["", *_block(value).split("\n")])


def _record(record: blocks.Record) -> str:
    extras = [f"{inline(label)}: {_value(value)}" for label, value in record.extras]
    parts = (
        inline(f"{record.marker} {record.title}"),
        _value(record.badge) if record.badge else "",
        inline(record.detail),
    )
    rest = _block(record.rest).split("\n") if record.rest else []
    return "\n  ".join(["- " + " · ".join(filter(None, (*parts, *extras))), *rest])


def _value(value: blocks.Value) -> str:
    text = inline(value.instant or value.text)
    if value.style == "badge":
        return f"<kbd>{text}</kbd>"
    if value.style == "muted":
        return f"*{text}*"
    return text


def _image(image: Image) -> str:
    return f"*Image ({image.media_type}), shown in the HTML export*"  # GitHub does not show data: addresses


def _quoted(prompt: str) -> str:
    return "\n".join("> " + line for line in _typed(prompt).split("\n"))


def _typed(text: str) -> str:
    if "```" in text:
        return fence(text)
    return _prose(text.replace("\n", "  \n"))


def _prose(text: str) -> str:
    """Markdown as it was written if that is harmless, else with its tags escaped, else as a code block."""
    text = escapes.line_ends(escapes.strip(text))
    if not _RISKY.search(text):
        return text
    # What indentation means depends on the list or quote around the text, which the check below cannot see.
    text = text.expandtabs(4).lstrip()
    if len(text) <= limits.MARKDOWN_CHARS:
        if _is_harmless(text):
            return text
        pieces = text.split("```")
        pieces[::2] = [_CODE_OR_RISK.sub(lambda found: found[1] or "\\" + found[0], piece) for piece in pieces[::2]]
        if _is_harmless(escaped := "```".join(pieces).replace("\\![", "!\\[")):
            return escaped
    return fence(text)


@cache
def _github() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    reader = MarkdownIt("commonmark").enable("table")
    reader.validateLink = lambda url: True  # type: ignore[method-assign]
    return reader


def _is_harmless(text: str) -> bool:
    """As a reader that allows HTML would parse it: no tag, image or odd link, and no block left open."""
    found: dict[str, object] = {}
    tokens = _github().parse(f"{text}\n\n{_END}", found)
    for token in (inner for outer in tokens for inner in (outer, *(outer.children or ()))):
        odd_link = token.type == "link_open" and not prose.is_link(str(token.attrs["href"]))
        if odd_link or token.type in ("html_block", "html_inline", "image"):
            return False
    return not found.get("references") and [token.content for token in tokens[-2:-1]] == [_END]
