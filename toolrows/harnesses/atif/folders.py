"""The files that a trajectory names. A name is untrusted, so it must lead to a file in or below its own folder."""

import re
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path

from toolrows import limits
from toolrows.data import content
from toolrows.data.values import parsed
from toolrows.harnesses.atif import USUAL_NAME
from toolrows.model.calls import Image
from toolrows.reading import files

_REFERENCE = re.compile(rb'"(?:trajectory_path|continued_trajectory_ref)":\s*("(?:[^"\\]|\\.){1,4096}")')
_IMAGE_STARTS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF")


def trial_name(path: Path) -> str:
    """Every trial's file has the same name, so its folder names it."""
    if files.unpacked_name(path) != USUAL_NAME:
        return ""
    folder = path.absolute().parent
    if folder.name == "agent":
        folder = folder.parent
    if folder.parent.name == "steps":  # of a task that has several
        return f"{folder.parent.parent.name}/{folder.name}"
    return folder.name


def named_file(document: Path | None, name: str) -> Path | None:
    if document is None:
        return None
    return files.inside(document.parent, document.parent / name)


def documents_named_in(path: Path) -> Iterator[Path]:
    seen = {path.resolve()}
    waiting = [path]
    while waiting:
        document = waiting.pop()
        for quoted in _REFERENCE.findall(files.whole(document)):
            for name in parsed(f"[{quoted.decode(errors='replace')}]") or ():
                if (found := named_file(document, name)) and found.resolve() not in seen:
                    seen.add(found.resolve())
                    waiting.append(found)
                    yield found


def image_in(path: Path, media_type: str) -> Image | None:
    """Only a file that begins like a picture is one, whatever the document says."""
    try:
        data = path.read_bytes() if path.stat().st_size <= limits.RECORD_BYTES else b""
    except OSError:
        return None
    if not data.startswith(_IMAGE_STARTS):
        return None
    return content.image(media_type, b64encode(data).decode())
