"""What one rendering is asked to do. Templates see it as `o`."""

import os
import re
from collections import Counter
from collections.abc import Callable, Container
from hashlib import blake2s
from typing import Any
from zlib import crc32

from markupsafe import Markup
from msgspec import Struct, field

from toolrows.data import values
from toolrows.errors import UsageError
from toolrows.model.session import Row, Turn
from toolrows.rows.folding import Fold, Node
from toolrows.text import escapes
from toolrows.writers import syntax
from toolrows.writers.html.engine import environment

FileLink = Callable[[str], str | None]
Folder = str | os.PathLike[str]

_RUNS_SCRIPT = re.compile(r"(?i)(?:javascript|vbscript|data):")

_WORTH_PACKING_CHARS = 20_000


def templates_folder(folder: Folder | None) -> str | None:
    if not folder:
        return None
    if not os.path.isdir(folder):
        raise UsageError(f"there is no templates folder at {os.fspath(folder)}")
    return os.fspath(folder)


class Options(Struct, frozen=True):
    templates: str | None = None
    file_link: FileLink | None = None
    page: bool = False  # cards are filled in when they open, and everything has an anchor
    packs: bool = False  # the page is too large to be plain markup throughout
    coloured: Container[str] | None = None  # the keys of the items that get syntax colour; None is all
    colour: syntax.Colour = syntax.colour
    keep: Container[str] = ()  # the keys of nodes that a live page already has
    scope: str = ""
    conversations: str = ""  # the names of each one in a fragment, for `put`
    mark_failed: bool = False
    home: str | None = None  # the address of the list that a page belongs to
    _switches: Counter[str] = field(default_factory=Counter)

    def link(self, path: str) -> str | None:
        url = self.file_link(path) if self.file_link else None
        # A browser ignores blanks and controls in a scheme, and the path in it is the transcript's.
        if not url or _RUNS_SCRIPT.match(re.sub(r"[\x00- ]", "", url)):
            return None
        return url

    def colours(self, key: str) -> syntax.Colour | None:
        """What colours the code of the item or file with this key. None if it stays plain."""
        return self.colour if self.coloured is None or key in self.coloured else None

    def names(self, node: Node | Turn) -> tuple[str, ...]:
        """What a host's page knows the node's conversation by: its present name, then its earlier ones."""
        if isinstance(node, Fold | Turn):
            inside = node.nodes if isinstance(node, Fold) else node.items
            return self.names(inside[0]) if inside else ()
        if not self.scope:
            return node.identity.names
        scope = crc32(self.scope.encode(errors="replace"))
        return tuple(f"{name}-{scope:x}" for name in node.identity.names)

    def put_key(self, node: Node | Turn) -> str:
        """What `put` matches the node by."""
        key = f"turn {node.number}" if isinstance(node, Turn) else node.key
        return "/".join((*self.names(node)[:1], key))

    def switch_name(self, row: Row) -> str:
        """Radio buttons are grouped by name across a whole document, so a fragment's come from the call itself."""
        if self.page:  # the script names each switch
            return "view"
        call = values.compact([self.scope, row.key, row.id, row.tool, row.arguments, row.call.at, row.output])
        name = "tr-" + blake2s(call.encode(), digest_size=8).hexdigest()
        self._switches[name] += 1
        return f"{name}-{self._switches[name]}"

    def packed(self, html: Markup) -> Markup:
        """Some markup that is not needed at once, as a pack if that is worth it."""
        if not self.packs or len(html) < _WORTH_PACKING_CHARS:
            return html
        from toolrows.writers.html import packs

        return packs.markup(html)

    def render(self, template: str, macro: str, *arguments: Any) -> Markup:
        module = environment(self.templates).get_template(template).module
        return Markup(escapes.visible(getattr(module, macro)(*arguments, self)))
