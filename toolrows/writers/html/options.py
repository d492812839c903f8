"""What one rendering is asked to do. Templates see it as `o`."""

import os
import re
from collections.abc import Callable, Container
from hashlib import blake2s
from typing import Any

from markupsafe import Markup
from msgspec import Struct

from toolrows.data import values
from toolrows.model.session import Row
from toolrows.text import escapes
from toolrows.writers.html.engine import environment

FileLink = Callable[[str], str | None]
Folder = str | os.PathLike[str]

_RUNS_SCRIPT = re.compile(r"(?i)(?:javascript|vbscript|data):")


class Options(Struct, frozen=True):
    templates: str | None = None
    file_link: FileLink | None = None
    page: bool = False  # cards are filled in when they open, and everything has an anchor
    coloured: Container[str] | None = None  # the keys of the items that get syntax colour; None is all
    keep: Container[str] = ()  # the keys of nodes that a live page already has
    scope: str = ""

    def link(self, path: str) -> str | None:
        url = self.file_link(path) if self.file_link else None
        # A browser ignores blanks and controls in a scheme, and the path in it is the transcript's.
        return None if not url or _RUNS_SCRIPT.match(re.sub(r"[\x00- ]", "", url)) else url

    def colours(self, key: str) -> bool:
        return self.coloured is None or key in self.coloured

    def switch_name(self, row: Row) -> str:
        """Radio buttons are grouped by name across a whole document, so the name comes from the call itself."""
        if self.page:
            return f"v{row.key}"
        call = values.compact([self.scope, row.key, row.id, row.tool, row.arguments, row.call.at, row.output])
        return "tr-" + blake2s(call.encode(), digest_size=8).hexdigest()

    def render(self, template: str, macro: str, *arguments: Any) -> Markup:
        module = environment(self.templates).get_template(template).module
        return Markup(escapes.visible(getattr(module, macro)(*arguments, self)))
