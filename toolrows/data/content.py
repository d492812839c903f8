"""Reads a list of content blocks, in any harness's or API's spelling, as text and images."""

import re
from typing import Any

from toolrows.data.values import compact, dig, obj, string
from toolrows.model.calls import Image, Json

_RASTER = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/avif", "image/bmp")
_DATA_URL = re.compile(r"data:([\w.+/-]{1,100})[^,]{0,100};base64,")
_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
_MEDIA = ("image", "input_image", "image_url", "file", "input_file", "document", "audio", "resource")
BLOCK_TYPES = ("text", "input_text", "output_text", "resource_link", *_MEDIA)


def flatten(content: Any, separator: str = "\n\n") -> tuple[str, tuple[Image, ...]]:
    if type(content) is str:
        return content, ()
    if content is None:
        return "", ()
    if type(content) is not list:
        return compact(content), ()
    texts: list[str] = []
    images: list[Image] = []
    for block in content:
        piece: str | Image | None
        if type(block) is str:
            piece = block
        elif type(block) is dict:
            piece = _read(block)
        else:
            piece = compact(block)
        if isinstance(piece, Image):
            images.append(piece)
        elif piece:
            texts.append(piece)
    return separator.join(texts), tuple(images)


def is_block_list(value: Any) -> bool:
    return (
        type(value) is list
        and bool(value)
        and all(obj(block).get("type") in BLOCK_TYPES for block in value)
        and any(type(block.get("text")) is str or "data" in block or "source" in block for block in value)
    )


def _read(block: Json) -> str | Image:
    text = block.get("text", dig(block, "resource", "text"))
    if type(text) is str:
        return text
    kind = block.get("type")
    if kind in _MEDIA:
        return _media(block)
    if kind == "encrypted_content":
        return "[encrypted]"
    return string(block.get("tool_name")) or string(block.get("refusal")) or compact(block)


def _media(block: Json) -> str | Image:
    holder = obj(block.get("source")) or obj(block.get("image_url")) or obj(block.get("resource")) or block
    data = _first(holder, "data", "blob", "url", "uri", "image_url", "file_data")
    media_type = _first(holder, "media_type", "mimeType", "mime_type", "mime")
    if url := _DATA_URL.match(data):
        media_type = url[1]
        data = data[url.end() :]
    elif not _first(holder, "data", "blob"):
        return f"[{block['type']}: {_first(block, 'filename', 'name') or data}]"
    return image(media_type, data) or f"[{media_type or block['type']} not shown]"


def image(media_type: str, data: str) -> Image | None:
    """Only raster types in sound base64 become images: an SVG could carry script."""
    data = data.replace("\n", "")
    sound = media_type in _RASTER and data.isascii() and not data.encode().translate(None, _BASE64)
    if sound and data:
        return Image(media_type, data)
    return None


def _first(block: Json, *keys: str) -> str:
    return next((block[key] for key in keys if string(block.get(key))), "")
