"""E-mail addresses, and which of them git gives as an author's or a committer's."""

import re
from collections.abc import Iterator

from toolrows.redaction.rule import Value, line_before
from toolrows.redaction.spans import MASK
from toolrows.text import escapes

_HIDDEN = re.escape(MASK)  # a part of an address may be a text that the user has hidden
_PART = rf"(?:[\w-]|{_HIDDEN}){{1,63}}"
# Most of these signs start a package's name or a decorator, and have no mailbox before them.
_DOMAIN = re.compile(rf"@(?:(?<=[\w.+-]@)|(?<={_HIDDEN}@)){_PART}(?:\.{_PART}){{0,8}}", re.ASCII)
_MAILBOX = re.compile(rf"(?:\\[nrt]|\[[\d;]*m)?(?P<name>(?:\w|{_HIDDEN})(?:[\w.+-]|{_HIDDEN})*)\Z", re.ASCII)
_MAILBOX_CHARS = 64
_NAME = r"[^<>\"\n]*<"
# What git writes before an address, from the start of the line. In a test's code, a quote or a line number comes first.
_LABEL = re.compile(
    r"(?:(?:\A|\r)[ \t|*/\\]*|\\n(?=Author|Commit))"
    rf"(?:(?i:author|commit|committer|tagger|[a-z-]+-by): {_NAME}"  # headers and trailers
    rf"|(?:author|committer|tagger)(?:-mail)? {_NAME}"  # objects, and `blame --porcelain`
    r"|\^?[0-9a-f]{7,40} (?:\S+ +)?\(<"  # `blame -e`
    r"|(?:\S+\t)?user\.email[= ]|(?<=\t)email = )\Z"  # its configuration
)
_SENDER = re.compile(rf"From: {_NAME}\Z")
_PATCH_MARK = " Mon Sep 17 00:00:00 2001"  # the date on the first line of all that `format-patch` writes
_ASKS_FOR_ADDRESSES = re.compile(
    r"%[ac][eE]|(?:author|committer|tagger)email|shortlog|_IDENT\b|user\.email *(?:$|[;&|)\n]|2>)|--json \S*commits"
)


def find(text: str) -> Iterator[Value]:
    for domain in _DOMAIN.finditer(text):
        at = domain.start()
        if mailbox := _MAILBOX.search(text, max(at - _MAILBOX_CHARS, 0), at):
            yield Value(mailbox["name"] + domain[0], mailbox.start("name"))


def of_authors(text: str, command: str = "") -> Iterator[str]:
    """In lower case. `command` is the one that printed the text."""
    if "@" not in text:
        return
    text = escapes.strip(text) if "\x1b" in text else text
    was_asked = bool(_ASKS_FOR_ADDRESSES.search(command)) and ("git " in command or "gh " in command)
    is_patch = _PATCH_MARK in text
    for address in find(text):
        before = line_before(text, address.start)
        is_labelled = _LABEL.search(before) or (is_patch and _SENDER.match(before))
        if (is_labelled or (was_asked and _is_listed(address.text, before))) and not _is_nobodys(address.text):
            yield address.text.lower()


def _is_listed(address: str, before: str) -> bool:
    """Unlike a line of a diff, or a version such as `react@18`, that the same command printed."""
    return not before.startswith(("+", "-")) and not address[-1].isdigit()


def _is_nobodys(address: str) -> bool:
    return address.startswith(("noreply@", "git@"))
