"""Fields of a query, a form or a connection string. A value ends at the list's separator."""

from toolrows.redaction.patterns import Pattern
from toolrows.redaction.rule import Value, group

_IN_QUERY = Pattern(r"""[^\s&#"'`<>\\)\]\x1b]+""")
_IN_CONNECTION_STRING = Pattern(
    r"""\{(?P<braced>[^}\n]+)\}(?=[;"'\s]|\Z)|(?:&[a-z]{2,4};|[^;"'`\n\r\\\x1b<]|\\[^nr"])+"""
)
_FIELD = (
    r"(?i:server|host|(?:data )?source|user(?: ?(?:id|name))?|uid|database|(?:initial )?catalog|endpoint|\w*name|dsn)="
)
_FIELD_BEFORE = Pattern(rf"\b{_FIELD}[^;]*;(?:[^;]*;)* ?\Z")
_FIELD_AFTER = Pattern(rf";{_FIELD}")
_QUERY_BEFORE = Pattern(r"(?:[^\s&](?:[?&#]|&amp;))\Z")


def field_at(text: str, start: int, before: str) -> Value | None:
    """The value that starts here, if its name is one of such a list. `before` is the line up to the name."""
    if _QUERY_BEFORE.search(before[-8:]):
        found = _IN_QUERY.match(text, start)
        return group(found, 0) if found else None
    found = _IN_CONNECTION_STRING.match(text, start)
    if found and (_FIELD_AFTER.match(text, found.end()) or (";" in before and _FIELD_BEFORE.search(before))):
        return group(found, found.lastgroup or 0)
    return None
