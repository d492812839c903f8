"""Finished HTML inside script elements, where a browser neither parses it nor lays it out. page/packs.js reads them."""

from base64 import b64encode
from collections.abc import Iterable

import msgspec
from markupsafe import Markup
from zlib_ng import zlib_ng

from toolrows.text import escapes

_LEVEL = 4  # the higher levels are a few percent smaller, and half as slow again


def _compressed(data: bytes) -> str:
    return b64encode(zlib_ng.compress(data, _LEVEL)).decode()


def markup(html: str) -> Markup:
    """An element that the page's script replaces with `html`."""
    data = escapes.visible(html).encode()
    return Markup(f'<script type="application/zlib" data-markup>{_compressed(data)}</script>')


def cards(keys: Iterable[str], htmls: Iterable[str], *, compress: bool) -> str:
    """Cards, to be looked up by key. Uncompressed, they stay readable to grep and to a scanner for secrets."""
    data = msgspec.json.encode([str(html) for html in htmls])
    if compress:
        kind = "application/zlib"
        text = _compressed(data)
    else:
        kind = "application/json"
        text = data.decode().replace("</", "<\\/").replace("<!", "\\u003c!")
    return f'<script type="{kind}" data-cards="{" ".join(keys)}">{text}</script>\n'
