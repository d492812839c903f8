"""`row` and `load`."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args
from zlib import crc32

from msgspec.structs import replace

from toolrows import redaction
from toolrows.assembly.assembly import Assembly
from toolrows.data import results, values
from toolrows.errors import Error
from toolrows.facts.interpret import interpret
from toolrows.model.calls import Call, Outcome
from toolrows.model.session import Row, Session
from toolrows.redaction import Redact, boundary, chosen
from toolrows.rows.build import build

if TYPE_CHECKING:
    from toolrows.reading.sources import Source


def row(
    name: str,
    arguments: Any = None,
    output: Any = None,
    *,
    workspace: str | os.PathLike[str] | None = None,
    is_error: bool | None = None,
    duration_ms: float | None = None,
    state: Outcome | None = None,
    harness: str | None = None,
    id: str | int | None = None,
    redact: bool = True,
    hide: Iterable[str] = (),
) -> Row:
    """One call as a row.

    `arguments` is a mapping or text. `output` is text, content blocks, an MCP result or other JSON data; None means
    that there is no result, and `state` can then say why: `running`, `cancelled`, `declined` or `turn_failed`. Give
    `is_error` where you know it, and failures are not guessed from the text. Secrets are masked unless `redact` is
    false, and so are the texts in `hide`.
    """
    if state is not None and state not in get_args(Outcome):
        raise Error(f"unknown state {state!r}; choose from {', '.join(get_args(Outcome))}")
    call = Call("", values.encodable(name), values.given_arguments(arguments), harness or "")
    call.is_error = is_error
    call.duration_ms = duration_ms
    call.state = state
    if output is not None:
        result = results.given(output)
        call.output = result.text
        call.images = result.images
        call.is_error = result.is_error if is_error is None else is_error
    made_up = crc32(values.compact([call.tool, values.pruned(call.arguments)]).encode())
    call.turn = 1
    call.id = call.key = f"call-{made_up:08x}" if id in (None, "") else values.encodable(str(id))
    folder = os.fspath(workspace) if workspace else None
    masking = chosen.with_texts(redact, hide)
    if not masking:
        return build(interpret(call, folder))
    if state == "running":
        call = boundary.settled(call, redaction.Masker())
    return redaction.at_once(partial(boundary.row, build(interpret(call, folder))), chosen.of(masking))[0]


def load(
    path: str | os.PathLike[str] | Iterable[Any],
    session: str | None = None,
    *,
    redact: bool = True,
    hide: Iterable[str] = (),
) -> Session:
    """A stored transcript in any supported form, recognised by its content, or a list of what `Stream.feed` takes.

    `session` is an id, or the start of one, in a store of many; without it the newest is read. Secrets are masked
    unless `redact` is false, and so are the texts in `hide`. Raises `Error` for input that cannot be used.
    """
    masking = chosen.with_texts(redact, hide)
    if isinstance(path, str | os.PathLike):
        from toolrows.opening import open_source

        return read_all(open_source(Path(path), session), masking)
    from toolrows.objects import source_of

    if session is not None:
        raise Error("a list is one session, so none can be chosen from it")
    return read_all(source_of(list(path) if isinstance(path, tuple | Iterator) else path), masking)


def read_all(source: "Source", redact: Redact) -> Session:
    assembly = Assembly(source.transcript, redact)
    source.pump()
    source.close()
    if source.transcript.is_empty:
        skipped = "".join(f" ({warning})" for warning in source.transcript.warnings.lines()[:1])
        raise Error(f"{source.name} {'holds no conversation' if source.feed.reader else 'is empty'}{skipped}")
    session = assembly.session()
    path = source.feed.path
    # A saved session comes with its title, which only one that the user gives replaces.
    if source.transcript.given_title:
        session = replace(session, title=assembly.title())
    if path:
        return replace(session, path=values.encodable(str(path)))
    return session
