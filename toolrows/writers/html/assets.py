"""Makes one stylesheet, or one script, out of the files of static/.

The scripts are ES modules, but a page is one file and a host gets one classic script. So each module becomes a block,
which is its own scope, and its imports and exports go through one table. Only these forms are understood:

    import "./a.js";
    import { b, c } from "./d.js";
    export const e …, export function f …, export async function g …, export class H …
"""

import posixpath
import re
from functools import cache

from toolrows import resources

FRAGMENT_STYLES = ("rows.css", "cards.css", "net.css", "text.css")
PAGE_STYLES = (*FRAGMENT_STYLES, "page.css", "verdict.css", "changes.css")
SERVED_STYLES = (*PAGE_STYLES, "live.css")

_IMPORT = re.compile(r'^import (?:(?P<names>\{[^}]*\}) from )?"(?P<path>[^"]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|(?:async )?function\*?|class) ([\w$]+))", re.MULTILINE)
_TYPE_COMMENT = re.compile(r"^ */\*\*(?:[^*]|\*(?!/))*\*/\n", re.MULTILINE)


@cache
def script(entry: str) -> str:
    """The module `entry` and all that it imports, each after those that it needs."""
    blocks: dict[str, str] = {}

    def add(name: str) -> None:
        if name in blocks:
            return
        for found in _IMPORT.finditer(resources.static(name)):
            add(_imported(name, found))
        blocks[name] = _block(name)

    add(entry)
    return "const modules = {};\n" + "".join(blocks.values())


def _imported(importer: str, found: re.Match[str]) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer), found["path"]))


def _block(name: str) -> str:
    def binding(found: re.Match[str]) -> str:
        if not found["names"]:
            return ""
        return f'const {found["names"]} = modules["{_imported(name, found)}"];\n'

    source = _TYPE_COMMENT.sub("", resources.static(name))
    exports = ", ".join(_EXPORT.findall(source))
    body = _EXPORT.sub("", _IMPORT.sub(binding, source))
    return f'{{\n{body}modules["{name}"] = {{ {exports} }};\n}}\n'
