"""Finds templates/, static/ and stories/: inside the package in a wheel, beside it in a checkout."""

from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent


def folder(name: str) -> Path:
    inside = _PACKAGE / name
    if inside.is_dir():
        return inside
    return _PACKAGE.parent / name


@cache
def static(*names: str) -> str:
    """The named files of static/, joined."""
    return "\n".join((folder("static") / name).read_text(encoding="utf-8") for name in names)
