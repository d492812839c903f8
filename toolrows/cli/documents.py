"""One session as a file's content, for `export` and for a site."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from toolrows.errors import Error
from toolrows.model.session import Session
from toolrows.redaction.sharing import shared

if TYPE_CHECKING:
    from toolrows.verdict.record import Summary


def refuse_inputs(target: Path, inputs: Iterable[Path | int]) -> None:
    """An input is a file, a folder with all that is in it, or a file descriptor."""
    for given in inputs:
        inside = isinstance(given, Path) and given.is_dir() and target.resolve().is_relative_to(given.resolve())
        if inside or (target.exists() and os.path.exists(given) and os.path.samestat(target.stat(), os.stat(given))):
            raise Error(f"{target} is an input, and is not written over")


def prepared(session: Session, kind: str) -> Session:
    """A page and Markdown are made to be shared. JSON is an archive, and keeps real paths."""
    return session if kind == "json" else shared(session)


def render(
    session: Session,
    kind: str,
    editor: str | None,
    *,
    home: str | None = None,
    summary: "Summary | None" = None,
    mark_failed: bool = False,
) -> Iterable[bytes]:
    """`session` has been `prepared`."""
    if kind == "json":
        from toolrows.writers.records import document

        return [document(session)]
    if kind == "md":
        from toolrows.verdict.summary import summarise
        from toolrows.writers.markdown import conversation

        return [conversation.document(summary or summarise(session), mark_failed=mark_failed).encode()]
    from toolrows.writers.html import page

    link = page.editor_link(editor, session) if editor else None
    return page.pieces(session, link, home=home, summary=summary, mark_failed=mark_failed)
