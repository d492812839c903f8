"""How every search compares text: in any case, composed or not. static/page/words.js has the same rule for a page."""

import unicodedata
from collections.abc import Iterator


def composed(text: str) -> str:
    """It looks the same, but a letter and its accents are one character wherever Unicode has one."""
    return unicodedata.normalize("NFC", text)


def folded(text: str) -> str:
    """The form that is compared. It has one character for each of `composed(text)`."""
    # A dotted capital I would become two characters, and a sigma's small form depends on its place in the word.
    return composed(text).replace("İ", "i").lower().replace("ς", "σ")


def holds(text: str, query: str) -> bool:
    return folded(query) in folded(text)


def spans(text: str, query: str) -> Iterator[tuple[int, int]]:
    """Where each match starts and ends in `composed(text)`."""
    text, query = folded(text), folded(query)
    start = text.find(query)
    while start >= 0:
        yield start, start + len(query)
        start = text.find(query, start + max(len(query), 1))
