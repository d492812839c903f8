"""A tool that no table knows, such as an MCP server's, can change files too. Only its name and arguments say so."""

from toolrows.data.values import obj
from toolrows.harnesses import names
from toolrows.model.calls import Call
from toolrows.model.file_events import Touched
from toolrows.text import words

_CHANGING = frozenset(
    "append apply create delete edit format insert move patch remove rename replace update write".split()
)
_PLACES = frozenset("destination file filename filepath path source".split())


def doubts(call: Call) -> list[Touched]:
    """The files that it may have changed. They may also be another machine's, so none is listed for this alone."""
    if _CHANGING.isdisjoint(words.split(call.tool[-100:])):
        return []
    why = f"may have been changed by {words.one_line(names.identify(call)[1], 60)}"
    return [
        Touched(value, why, sure=False)
        for key, value in obj(call.arguments).items()
        if type(value) is str and value and not _PLACES.isdisjoint(words.split(key[:100])[-1:])
    ]
