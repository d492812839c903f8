"""The JSON export holds every field of the model under its own name, but for the few that are named here."""

from collections.abc import Container
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from toolrows.model.calls import Json

FORMAT = "toolrows.session"
VERSION = 2

# These are written in a form of their own, or follow from the rest.
SESSION_APART = ("turns", "reviewer", "harness_label", "path", "left_out", "history", "findings", "concealer", "home")
CALL_APART = ("turn", "parent", "harness", "output", "full_output", "evidence", "measured", "changed_after", "identity")
# These stand beside the keys of the call record. A call's other fields are under `recorded`.
CALL_ON_TOP = ("key", "id", "tool", "arguments", "rewound", "at", "ended", "by_user", "images", "notes")

S = TypeVar("S", bound=Struct)


def of(struct: Struct, *, without: Container[str] = ()) -> Json:
    return {name: getattr(struct, name) for name in struct.__struct_fields__ if name not in without}


def restored(kind: type[S], saved: Json, /, **given: Any) -> S:
    """Each field that is not `given` is checked against its type. One that was not saved has its default."""
    for name, annotation in _types(kind).items():
        if name in saved and name not in given:
            value = msgspec.convert(saved[name], annotation)
            given[name] = saved[name] if type(value) is float else value  # a whole number stays as it was written
    return kind(**given)


@cache
def _types(kind: type[Struct]) -> dict[str, Any]:
    return {field.name: field.type for field in msgspec.structs.fields(kind)}
