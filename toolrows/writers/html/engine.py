"""The Jinja environment, and what templates may use."""

from collections.abc import Callable
from datetime import datetime
from functools import cache, lru_cache
from typing import Any

import jinja2
from markupsafe import Markup

from toolrows import resources
from toolrows.data import values
from toolrows.files.net import captions as net_captions
from toolrows.files.net.tree import tree
from toolrows.model.session import iso_time
from toolrows.rows import captions, folding, previews, titles, views
from toolrows.text import paths, words
from toolrows.verdict import stages, wording
from toolrows.verdict.headline import headline
from toolrows.writers.html import changes, narrowed, prose, spans

# Compiled templates suit only the Jinja that made them.
COMPILED = f"compiled/jinja-{jinja2.__version__}"


@cache
def _icon(name: str) -> Markup:
    path = values.decode(resources.static("icons.json"))[name]
    return Markup('<svg class="tr-icon tr-i-{}" viewBox="0 0 16 16" aria-hidden="true"><path d="{}"/></svg>').format(
        name, path
    )


def _moment(at: float | None) -> Markup:
    """Epoch milliseconds in this machine's zone, which the script changes to the reader's."""
    iso = iso_time(at)
    if iso is None:
        return Markup()
    return Markup('<time datetime="{}" data-ui>{}</time>').format(iso, words.local_time(datetime.fromisoformat(iso)))


@lru_cache(maxsize=4096)
def _reused(macro: Callable[..., Markup], *arguments: Any) -> Markup:
    """`macro | reused(x)` is `macro(x)`, for small parts that recur all through a session, such as a path."""
    return macro(*arguments)


# Filters rather than functions or methods, as Jinja calls a filter directly, at a tenth of the cost.
_FILTERS: dict[str, Callable[..., Any]] = {
    "between_tags": lambda text: Markup(spans.escape(text)),
    "aside": titles.aside,
    "brief": titles.brief,
    "card": views.card,
    "code_spans": spans.code,
    "diff_spans": spans.diff,
    "coloured": lambda item, o: o.colours(item.key),
    "duration": words.duration,
    "gist": titles.gist,
    "headline": headline,
    "icon": _icon,
    "icon_name": titles.icon,
    "kind": lambda value: type(value).__name__,
    "layout": folding.layout,
    "link": lambda path, o: o.link(path),
    "moment": _moment,
    "more": previews.more,
    "prompt_parts": previews.prompt_parts,
    "prose": prose.render,
    "put_key": lambda node, o: o.put_key(node),
    "raw_blocks": lambda views, o: views[-1].blocks,  # a host's copy of card.html uses it too
    "reused": _reused,
    "sections": wording.sections,
    "standing": wording.standing_of,
    "split_path": paths.split,
    "switch_name": lambda row, o: o.switch_name(row),
    "tags": titles.tags,
    "text_spans": spans.text,
    # For the net change.
    "anchor": changes.anchor,
    "context_lines": changes.context,
    "file_tree": tree,
    "height": changes.height,
    "line_count": changes.line_count,
    "net_lines": changes.lines,
    "stage_anchor": narrowed.anchor,
    "stages": stages.of,
    "version": changes.version,
}


def _environment(loader: jinja2.BaseLoader) -> jinja2.Environment:
    env = jinja2.Environment(
        loader=loader,
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    env.filters.update(_FILTERS)
    env.tests.update(short=previews.fits)
    env.globals.update(captions=captions, net_captions=net_captions, words=words)
    return env


def from_source(*overrides: str) -> jinja2.Environment:
    return _environment(jinja2.FileSystemLoader([*overrides, str(resources.folder("templates"))]))


@cache
def environment(overrides: str | None) -> jinja2.Environment:
    if overrides:
        return from_source(overrides)
    compiled = resources.folder(COMPILED)
    if compiled.is_dir():
        return _environment(jinja2.ModuleLoader(compiled))
    return from_source()
