"""Markdown as HTML that fetches nothing, links only to the web and carries no inline style."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from markupsafe import Markup, escape

from toolrows.text import escapes, prose
from toolrows.writers import syntax
from toolrows.writers.html import spans

if TYPE_CHECKING:
    from markdown_it.renderer import RendererHTML
    from markdown_it.token import Token


def render(text: str, colour: syntax.Colour | None = None, typed: bool = False) -> Markup:
    text = escapes.strip(text)
    if prose.is_plain(text, typed):
        paragraphs = "".join(f"<p>{spans.escape(part)}</p>" for part in text.strip("\n").split("\n\n") if part.strip())
        return Markup(f'<div class="tr-prose tr-typed">{paragraphs}</div>')
    parser = prose.parser(typed)
    inside = _renderer().render(parser.parse(text), parser.options, {"coloured": bool(colour), "links": []})
    return Markup(f'<div class="tr-prose{" tr-typed" * typed}">{inside}</div>')


@cache
def _renderer() -> "RendererHTML":
    from markdown_it.renderer import RendererHTML

    renderer = RendererHTML()
    rules: dict[str, Any] = {"fence": _fence, "image": _image, "link_open": _link_open, "link_close": _link_close}
    rules |= {"th_open": _cell, "td_open": _cell, "heading_open": _heading, "heading_close": _heading}
    rules |= {"table_open": _table, "table_close": _table}
    renderer.rules.update(rules)
    return renderer


def _fence(tokens: Sequence["Token"], index: int, _: Any, env: Any) -> str:
    lines = syntax.fenced(tokens[index].content, tokens[index].info, env["coloured"])
    return "<pre><code>" + "\n".join(map(spans.painted, lines)) + "</code></pre>"


def _opening(url: str) -> tuple[str, str]:
    if prose.is_link(url):
        return f'<a href="{escape(url)}" rel="noopener noreferrer" target="_blank">', "</a>"
    return f'<span class="tr-aside" title="{escape(url)}">', "</span>"


def _image(tokens: Sequence["Token"], index: int, _: Any, env: Any) -> str:
    url = str(tokens[index].attrs["src"])
    opening, closing = ("", "") if env["links"] else _opening(url)
    return f"{opening}{escape(prose.image_label(tokens[index]))}{closing}"


def _link_open(tokens: Sequence["Token"], index: int, _: Any, env: Any) -> str:
    opening, closing = _opening(str(tokens[index].attrs["href"]))
    env["links"].append(closing)
    return opening


def _link_close(tokens: Sequence["Token"], index: int, _: Any, env: Any) -> str:
    return str(env["links"].pop())


def _cell(tokens: Sequence["Token"], index: int, _: Any, env: Any) -> str:
    side = str(tokens[index].attrs.get("style", "")).partition(":")[2]
    if side:
        return f'<{tokens[index].tag} class="tr-{side}">'
    return f"<{tokens[index].tag}>"


def _table(tokens: Sequence["Token"], index: int, _: Any, env: Any) -> str:
    """A wide table scrolls, by keyboard too."""
    if tokens[index].nesting > 0:
        return '<div class="tr-table" tabindex="0"><table>'
    return "</table></div>"


def _heading(tokens: Sequence["Token"], index: int, _: Any, env: Any) -> str:
    """A transcript's headings rank below the page's own."""
    token = tokens[index]
    level = min(int(token.tag[1]) + 1, 6)
    if token.nesting < 0:
        return f"</h{level}>"
    return f"<h{level}>"
