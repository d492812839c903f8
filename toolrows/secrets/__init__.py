"""Finds secrets in text and masks them, keeping every line in its place.

The patterns run on RE2, which scans for all of them in one pass and cannot take more than linear time.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

import re2

from toolrows.text import escapes

MASK = "[redacted]"

_TOKENS = (
    r"sk-(?:ant|proj|or|svcacct|admin)-[\w-]{8,}|sk-[A-Za-z0-9_-]{20,}|[sr]k_(?:live|test)_\w{12,}|whsec_\w{20,}",
    r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{18,}|x(?:ox[abeprs]|app)-[\w-]{10,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}",
    r"(?:npm|hf|gsk|ntn|lin_api|dop_v1|shpat|shpss|r8|sbp)_[A-Za-z0-9]{30,}|(?:xai|pplx)-[A-Za-z0-9]{30,}",
    r"pypi-AgE[\w-]{20,}|dapi[a-f0-9]{32}|sntry[su]_[\w+/=]{30,}|SG\.[\w-]{16,}\.[\w-]{20,}|AGE-SECRET-KEY-\w{20,}",
    r"eyJ[\w-]{8,}\.ey[\w-]{8,}(?:\.[\w-]*)?",
)
_NAME = (
    r"(?:pass(?:word|wd|phrase)|[_.-]pass|[_.-]pwd|secret|token|credentials?|[_.-]auth|_pat"
    r"|(?:api|access|private|secret|signing|encryption|master|account|license|auth|app|client)[_-]?key(?:_base)?)"
)
_QUOTE = r"""\\*["'`]"""
_GAP = r"(?:[ \t]|\\t)*"
_ASSIGNS = rf"(?:{_QUOTE})?\]?(?:: ?(?:str|string|String|&str) *=|{_GAP}(?::=|=>|[:=])){_GAP}"
# A token may follow an escaped line end, a colour code or a URL-encoded character with no word boundary between.
_START = r"(?:\b|_|\\[nrt]|\[[0-9;]*m|%[0-9A-F]{2})"
_BARE = r"""[^\s"'`\\,;&<>(){}\[\]]+"""
_PATTERN = "|".join(
    (
        rf"{_START}(?P<token>{'|'.join(_TOKENS)})",
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<hook>[\w/-]{20,})",
        r"""://[^\s/:@"'\\]*:(?P<url>[^\s/"'\\?]+)@""",
        rf"""curl [^\n]{{0,20}}?(?:-u|--user) ?["']?[^\s:"']+:(?P<user>{_BARE})""",
        rf"(?i:authorization{_ASSIGNS}(?:{_QUOTE})?(?:basic|bearer|token|apikey) +)(?P<schemed>[\w.~+/=-]{{4,}})",
        rf"(?i:authorization{_ASSIGNS}(?:{_QUOTE})?|\bbearer +)(?P<header>[\w.~+/=-]{{8,}})",
        rf"""(?i:\bcookie(?:{_QUOTE})?: *)(?:{_QUOTE})?(?P<cookie>[\w.-]+=[^\n"'\\]{{8,}})""",
        rf"(?i:--[a-z-]*(?:password|token|secret|api-key) +)(?:{_QUOTE})?(?P<flag>{_BARE})",
        rf"(?P<name>(?i:{_NAME})){_ASSIGNS}[bru]?(?:"
        r"""\\+"(?P<escaped>[^"\\\n]+)|"(?P<double>(?:[^"\\\n]|\\[^\n])+)|'(?P<single>[^'\n]+))""",
        rf"(?P<bare_name>(?i:{_NAME})){_ASSIGNS}(?P<bare>{_BARE})",
    )
)
_KEY_MARK = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_LINE = re.compile(r"(?<![\\\w/])[A-Za-z0-9/][A-Za-z0-9+/]{23,}={0,2}|(?<=\\n)[A-Za-z0-9+/]{24,}={0,2}")
_KEY_TAIL = re.compile(
    r"""((?:\\+[nr]|[\s"',+-]|\d{1,9}[→:|\t]){1,30}+)[A-Za-z0-9/][A-Za-z0-9+/]{1,22}={0,2}(?![\w ])"""
)
_KEY_CHARS = 8_000
_SECRET_NAME = re.compile(rf"(?i)(?:{_NAME}|authorization|cookie)\Z")
_PUBLIC_NAME = re.compile(
    r"(?i)(?:page|next|continuation|sync|cursor|start|end|pad|eos|bos|unk|sep|mask|cls|stop|progress|cancel(?:lation)?"
    r"|first|last|prev|current|max|per|design|color)[_-]?token\Z"
    r"|(?:second|first|single|multi|by|render|one)[_.-]pass\Z"
)
_PLACEHOLDER = re.compile(
    r"(?i)[$%{<\[(*#]|.*(?:\$\{|\{\{|\{\w*\}|\.\.\.|…|\*\*\*|redacted|placeholder)"
    r"|(?:your|my)[_ -]|x{3,}\Z|(?:\.{0,2}|~)/"
    r"|(?:true|false|null|none|nil|undefined|string|str|number|bool(?:ean)?|any|required|optional|write|read"
    r"|include|omit|same-origin|inherit|bearer|basic|oauth2?)\Z"
)
_IDENTIFIER = re.compile(r"[*&!]?[A-Za-z_][A-Za-z_]*\d{0,3}(?:(?:\??\.|::|->)[A-Za-z_]\w*)*[.:!?]?\Z")
_VARIABLE_NAME = re.compile(r"[A-Z]+(?:_[A-Z0-9]+)+\Z")
_WORD_BEFORE = re.compile(rb"[\w.-]{0,40}\Z")


@cache
def _scanner(captures: bool = True) -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # the patterns are ASCII, so bytes will do, and faster
    options.max_mem = 64 << 20
    return re2.compile((_PATTERN if captures else re.sub(r"\(\?P<\w+>", "(?:", _PATTERN)).encode(), options)


def mask(text: str) -> tuple[str, int]:
    """The text with its secrets masked, and their number."""
    masked, count = _mask(text)
    if "\x1b" in text:
        # Colour codes can split a secret, as grep's do. Then the colours have to go.
        bare, bare_count = _mask(escapes.strip(text))
        if bare_count and bare != escapes.strip(masked):
            return bare, bare_count
    return masked, count


def _mask(text: str) -> tuple[str, int]:
    count = 0
    if "PRIVATE KEY" in text:
        text, count = _mask_private_keys(text)
    data = text.encode()
    if not _scanner(False).search(data):  # with nothing to capture, the usual answer comes sooner
        return text, count
    pieces, position = [], 0
    for start, end in _spans(data):
        pieces.append(data[position:start])
        position = end
    if pieces:
        text = MASK.encode().join([*pieces, data[position:]]).decode(errors="replace")
    return text, count + len(pieces)


def _spans(data: bytes) -> Iterator[tuple[int, int]]:
    scanner, position = _scanner(), 0
    while found := scanner.search(data, position):
        index = max(n for n in range(1, scanner.groups + 1) if found.start(n) >= 0)
        start, end = found.span(index)
        kind, value = _group_names()[index], data[start:end].decode(errors="replace")
        if kind in ("escaped", "double", "single", "bare"):
            name_end = max(found.end(scanner.groupindex[name]) for name in (b"name", b"bare_name"))
            name = _WORD_BEFORE.search(data[max(name_end - 40, 0) : name_end])
            joint, after = data[name_end:start], data[end : end + 1]
            secret = _is_literal(name[0].decode() if name else "", value, None if kind != "bare" else (joint, after))
        else:
            secret = _is_credential(kind, value)
        if secret:
            yield start, end
        # A value that is not a secret may hold one. Only a short one is scanned again, which keeps this linear.
        position = end if secret else max(start if end - start < 4096 else end - 4096, position + 1)


@cache
def _group_names() -> dict[int, str]:
    return {index: name.decode() for name, index in _scanner().groupindex.items()}


def _looks_random(value: str) -> bool:
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _is_credential(kind: str, value: str) -> bool:
    if kind == "token":
        return not value.startswith("sk-") or not value.replace("-", "").isalpha() or not value.islower()
    if _PLACEHOLDER.match(value[:200]):
        return False
    if kind == "header":
        return _looks_random(value) or not (_IDENTIFIER.match(value[:200]) or value.islower()) or _is_mixed(value)
    if kind == "flag":
        return len(value) >= 6 and _looks_random(value)
    return not (kind == "schemed" and (_SECRET_NAME.search("_" + value[-60:]) or _VARIABLE_NAME.match(value[:200])))


def _is_mixed(value: str) -> bool:
    """Letters whose case changes too often for camelCase, as in base64."""
    changes = sum(a.islower() and b.isupper() for a, b in pairwise(value[:100]))
    return changes * 5 >= min(len(value), 100) >= 12


def _is_word(value: str) -> bool:
    return value.replace("/", "").isalpha() and not _is_mixed(value) and not value.isupper()


def _is_literal(name: str, value: str, unquoted: tuple[bytes, bytes] | None = None) -> bool:
    """Whether a value given to a secret-looking name is the secret itself, rather than code or a stand-in."""
    value = value[:200]
    password = "pass" in name[-10:].lower() or name.lower().endswith("pwd")
    if len(value) < (4 if password else 6) or _PUBLIC_NAME.search(name) or _PLACEHOLDER.match(value):
        return False
    if _VARIABLE_NAME.match(value) or value.lower() == name.lower() or "://" in value:
        return False
    if unquoted is None:
        if " " in value:  # a label or a message, unless it is a passphrase
            return password and value[0] != " " and "pass" not in value.lower() and not value.endswith((".", ":", " "))
        return _looks_random(value) or len(value) >= 20 or name.lower() not in ("token", "credentials")
    joint, after = unquoted
    if after in (b"(", b"[", b"<", b"{") or value[0] in "=:-/" or not any(map(str.isalnum, value)):
        return False
    if joint == b"=" and name.isupper():  # an environment variable
        return not (_IDENTIFIER.match(value) and "." in value)
    if not _IDENTIFIER.match(value):
        return _looks_random(value) or (password and "/" not in value) or len(value) >= 20
    # A lone word is more often a variable or a type. At the end of a line of settings it is the password.
    ends_line = after in (b"", b"\n", b"\r", b"\\", b"&")
    word = value.isalnum() and not _SECRET_NAME.search(value)
    setting = joint in (b"=", b": ") and value.islower() and len(value) >= 8
    return _is_mixed(value) or (word and password and (_looks_random(value) or (ends_line and setting)))


def _mask_private_keys(text: str) -> tuple[str, int]:
    """Masks line by line, so that diffs and numbered reads keep their shape. A cut key has only one of its marks."""
    pieces, position, count = [], 0, 0
    marks = list(_KEY_MARK.finditer(text))
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        limit = following.start() if following else len(text)
        if mark[1] == "BEGIN":
            start, end = mark.end(), min(limit, mark.end() + _KEY_CHARS)
        else:
            start, end = max(position, mark.start() - _KEY_CHARS), mark.start()
        body = _KEY_LINE.sub(lambda line: line[0] if _is_word(line[0]) else MASK, text[start:end])
        if body != text[start:end]:
            count += 1
            cut = body.rfind(MASK) + len(MASK)
            if tail := _KEY_TAIL.match(body, cut):  # the last line is short
                body = body[:cut] + tail[1] + MASK + body[tail.end() :]
        pieces += [text[position:start], body]
        position = end
    return "".join(pieces) + text[position:], count


@lru_cache(maxsize=4096)
def _is_secret_name(key: str) -> bool:
    return bool(_SECRET_NAME.search("_" + key[-60:]))


def mask_value(value: Any, key: str = "") -> tuple[Any, int]:
    """Decoded JSON with its secrets masked, and their number."""
    if type(value) is str:
        if key and _is_secret_name(key):
            if key.lower().endswith(("authorization", "cookie")):
                masked, count = mask(f"{key}: {value}")
                return masked.partition(": ")[2], count
            if "\n" not in value and _is_literal(key, value):
                return MASK, 1
        return mask(value)
    if type(value) is dict:
        pairs = [(mask(name), mask_value(item, name)) for name, item in value.items()]
        return {name: item for (name, _), (item, _) in pairs}, sum(a + b for (_, a), (_, b) in pairs)
    if type(value) is list:
        items = [mask_value(item, key) for item in value]
        return [item for item, _ in items], sum(count for _, count in items)
    return value, 0


def suspect(texts: list[str], value: Any = None) -> bool:
    """A quick test of many texts and a decoded value at once. False means that masking would change nothing."""
    pending = [value]
    while pending:
        item = pending.pop()
        if type(item) is str:
            texts.append(item)
        elif type(item) is dict:
            if any(map(_is_secret_name, item)):
                return True
            texts += item
            pending += item.values()
        elif type(item) is list:
            pending += item
    return mask("\n".join(texts))[1] > 0
