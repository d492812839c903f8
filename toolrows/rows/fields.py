"""Shows any JSON value as labelled fields, record rows, chips and text."""

import re
from datetime import datetime
from itertools import islice
from typing import Any

from toolrows.data.values import compact, parsed, pruned
from toolrows.model.blocks import Block, Chips, Field, Fields, Prose, Record, Records, Text, Tone, Value
from toolrows.model.calls import Json
from toolrows.text import words
from toolrows.text.patterns import lazy

_ENTRIES = 50
_LEVELS = 3
_LINE_CHARS = 300
_RECORD_EXTRAS = 3
_PROSE_WORDS = frozenset(("body bodies comment comments description descriptions note notes summary summaries").split())
_CODE_WORDS = frozenset(
    (
        "code command commands content contents diff html json log logs output patch prompt query raw script"
        " source sql xml"
    ).split()
)
_TITLE_KEYS = ("title", "name", "label", "subject", "summary", "content", "step", "text", "message")
_STATUS_KEYS = ("status", "state")
_STATUS_NAME_KEYS = ("name", "label", "state", "status", "type")
_DETAIL_KEYS = ("description", "detail", "details", "body", "reason")
_STATUSES: dict[Tone, str] = {
    "good": "completed,complete,done,success,succeeded,passed,merged,resolved",
    "busy": "in progress,running,active,started",
    "bad": "failed,failure,error,errored,cancelled,canceled,blocked,rejected",
}
_TONES = {status: tone for tone, statuses in _STATUSES.items() for status in statuses.split(",")}
_TIME = lazy(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?")
_URL = lazy(r"https?://[^\s<>\"]+")
_XML = lazy(r"\s*(?:<\?xml|<([A-Za-z][\w:.-]*)[\s>])")
_HTML_IN_PROSE = frozenset(("details summary div p img a b br table h1 h2 h3 script").split())


def block(data: Any, prose_keys: tuple[str, ...] = ()) -> Block:
    """A whole input or result."""
    if type(data) is dict:
        return _fields(data, 1, prose_keys)
    shown = _value("", data, 1)
    if isinstance(shown, Value | Chips):
        return Fields((Field("", shown),))
    return shown


def badge(status: str) -> Value:
    label = status.replace("_", " ").replace("-", " ")
    return Value(label, "badge", _TONES.get(label.lower(), "plain"))


def _fields(data: Json, level: int, prose_keys: tuple[str, ...] = ()) -> Fields:
    fields = []
    for key, value in islice(data.items(), _ENTRIES):
        if key in prose_keys and type(value) is str:
            fields.append(Field(_label(key), Prose(value)))
        else:
            fields.append(Field(_label(key), _value(key, value, level)))
    fields += [Field("", more) for more in _more(len(data))]
    return Fields(tuple(fields))


def _label(key: str) -> str:
    if re.fullmatch(r"[A-Za-z][\w -]{0,60}", key):
        return words.label(key)
    return key


def _more(size: int) -> list[Value]:
    if size > _ENTRIES:
        return [Value(f"and {size - _ENTRIES:,} more", "muted")]
    return []


def _value(key: str, value: Any, level: int) -> Value | Chips | Block:
    if type(value) is str and ("\n" in value.strip() or len(value) > _LINE_CHARS):
        if _is_prose(key, value):
            return Prose(value)
        return Text(value)
    if not value or type(value) not in (dict, list):
        return _scalar(key, value)
    if type(value) is list and len(value) <= 20 and all(map(_is_chip, value)):
        return Chips(tuple(map(str, value)))
    if level >= _LEVELS:
        return Text(compact(pruned(value)))
    if type(value) is dict:
        return _fields(value, level + 1)
    if all(type(item) is dict for item in value) and any(_first(item, _TITLE_KEYS, 200) for item in value):
        records = [_record(item, position, level) for position, item in enumerate(value[:_ENTRIES], 1)]
        return Records((*records, *(Record("", "", detail=more.text) for more in _more(len(value)))))
    return _fields({str(position): item for position, item in enumerate(value, 1)}, level + 1)


def _is_chip(value: Any) -> bool:
    return type(value) in (int, float) or (type(value) is str and len(value) <= 60 and "\n" not in value)


def _is_prose(key: str, text: str) -> bool:
    key_words = words.split(key[:100])
    if _PROSE_WORDS.isdisjoint(key_words) or not _CODE_WORDS.isdisjoint(key_words):
        return False
    root = _XML.match(text)
    xml = root and (not root[1] or (root[1] not in _HTML_IN_PROSE and text.rstrip().endswith(f"</{root[1]}>")))
    return not xml and parsed(text) is None


def _scalar(key: str, value: Any) -> Value:
    if type(value) is bool:
        return Value("Yes" if value else "No")
    if type(value) in (int, float):
        return Value(str(value), "code")
    if not value:
        return Value("None", "muted")
    if key.lower() in _STATUS_KEYS and len(value) <= 40:
        return badge(value)
    if _URL.fullmatch(value):
        return Value(value, "link")
    if _TIME.fullmatch(value):
        try:
            moment = datetime.fromisoformat(value)
            return Value(words.local_time(moment), "time", instant=moment.isoformat())
        except (ValueError, OverflowError, OSError):
            pass
    sentence = " " in value and _CODE_WORDS.isdisjoint(words.split(key[:100]))
    return Value(value.strip("\n"), "text" if sentence and value[0].isalpha() else "code")


def _first(item: Json, keys: tuple[str, ...], longest: int) -> str | None:
    """The first of these keys whose value is one line."""
    for key in keys:
        if type(value := item.get(key)) is str and value.strip() and len(value) <= longest and "\n" not in value:
            return key
    return None


def _record(item: Json, position: int, level: int) -> Record:
    """Each part of the row takes its field from `rest`, but only if it shows all of it."""
    rest = dict(item)
    title_key = _first(item, _TITLE_KEYS, 200)
    title = rest.pop(title_key) if title_key else ""
    marker = rest.pop("id") if type(item.get("id")) is int else position
    status = _take_status(rest)
    detail = _take_detail(rest)
    short = [key for key, value in rest.items() if value != "" and (type(value) is bool or _is_chip(value))]
    extras = tuple((_label(key), _scalar(key, rest.pop(key))) for key in short[:_RECORD_EXTRAS])
    return Record(
        marker=str(marker),
        title=title,
        badge=badge(status) if status else None,
        detail=detail,
        extras=extras,
        rest=_fields(rest, level + 1) if rest else None,
    )


def _take_status(rest: Json) -> str:
    """A status is a word, or an object that names one."""
    if key := _first(rest, _STATUS_KEYS, 40):
        return str(rest.pop(key))
    for key in _STATUS_KEYS:
        status = rest.get(key)
        if type(status) is dict and (name := _first(status, _STATUS_NAME_KEYS, 40)):
            if len(status) == 1:
                del rest[key]
            return str(status[name])
    return ""


def _take_detail(rest: Json) -> str:
    for key in _DETAIL_KEYS:
        if type(text := rest.get(key)) is str and text.strip():
            line = words.one_line(text, _LINE_CHARS)
            if line == text.strip():
                del rest[key]
            return line
    return ""
