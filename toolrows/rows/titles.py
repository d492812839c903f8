"""A row's title, in parts that a writer can style."""

from typing import Any

from toolrows import limits
from toolrows.model.actions import Action, Command
from toolrows.model.calls import Message
from toolrows.model.session import Row, TitlePart
from toolrows.rows import places
from toolrows.shell.parsing import leading_settings
from toolrows.text import paths, words

_SESSION_CHARS = 80
_MOVABLE = frozenset(
    ("add cancel close create delete get launch read remove rename send set start stop update write").split()
)
_VERBS = _MOVABLE | frozenset(
    (
        "apply check edit execute fetch find list load manage merge open poll post query reply resolve run search"
        " submit"
    ).split()
)
_SELECTORS = frozenset(("attributes columns expand fields properties select").split())
_SECRETS = frozenset(
    (
        "apikey auth authorization bearer cookie credential credentials key passphrase passwd password pat"
        " private secret signature token"
    ).split()
)
_NAMING_KEYS = frozenset(("issue project ticket epic parent board space team repo cache sort primary object").split())
_IDENTIFIERS = frozenset(["id", "number", "num", "pid", "port"])
_SHOWN_VALUES = 3
_STATE_ICONS = {"running": "running", "cancelled": "stopped", "no_output": "stopped", "turn_failed": "failed"}


def parts(action: Action, path: str | None, *, place: str = "") -> tuple[TitlePart, ...]:
    """`path` is the subject as the reader should see it, when the subject is a path.

    `place` names the checkout that the path is in, or the folder that a command went to.
    """
    subject: list[TitlePart] = []
    if action.style == "command":
        subject = _command(action.subject, place)
    elif text := words.one_line(path or action.subject, limits.TITLE_CHARS):
        subject = [TitlePart(action.style, text)]
        if place:
            subject.insert(0, TitlePart("text", words.one_line(place, limits.TITLE_CHARS) + ": "))
    if not action.verb:
        return tuple(subject) or (TitlePart("verb", "Tool call"),)
    verb = TitlePart("verb", words.one_line(action.verb, limits.TITLE_CHARS))
    if subject:
        return (verb, TitlePart("text", " "), *subject)
    return (verb,)


def _command(script: str, folder: str) -> list[TitlePart]:
    line = script
    others = 0
    if "\n" in script:
        lines = [line for line in map(str.strip, script.split("\n")) if line] or [""]
        line = next((line for line in lines if not line.startswith(("#", "//"))), lines[0]).removesuffix("\\")
        others = len(lines) - 1
    line = words.one_line(line, limits.TITLE_CHARS)
    settings = leading_settings(line)
    result: list[TitlePart] = [TitlePart("code", line[len(settings) :])]
    if settings:
        result.insert(0, TitlePart("dim", settings))
    if others:
        result.append(TitlePart("dim", " +" + words.count(others, "line")))
    if folder:
        result.append(TitlePart("dim", f" (in {words.one_line(folder, limits.TITLE_CHARS)})"))
    return result


def generic_verb(name: str, server: str | None) -> str:
    found = list(words.split(name[: limits.TITLE_CHARS]))
    if any(mark in name for mark in "<>&\"'(){}"):  # not an identifier, so it shows as written
        return name
    repeats = words.split(server) if server else ()
    if len(found) > 1 and found[0] == "sys":
        del found[0]
    while len(found) > 1 and found[0] in repeats:
        del found[0]
    if found and found[-1] in _MOVABLE and found[0] not in _VERBS:
        found.insert(0, found.pop())
    return words.sentence(tuple(found)) or name.strip()


def generic_subject(arguments: Any) -> str:
    if type(arguments) is not dict:
        return ""
    shown = []
    for key, value in arguments.items():
        key_words = words.split(key[:100])
        if (key_words and key_words[-1] in _SELECTORS) or _is_secret(key_words):
            continue
        if text := _usable(value, bool(key_words) and key_words[-1] in _IDENTIFIERS):
            shown.append(text)
            if len(shown) == _SHOWN_VALUES:
                break
    return " · ".join(shown)


def _is_secret(key_words: tuple[str, ...]) -> bool:
    """In `issue_key` and its like, a key is a name."""
    return any(
        word in _SECRETS and not (word == "key" and before in _NAMING_KEYS)
        for before, word in zip(("", *key_words), key_words, strict=False)
    )


def _usable(value: Any, identifies: bool) -> str:
    if type(value) is str:
        text = value.strip()
        if len(text) <= 200 and "\n" not in text and "\r" not in text:
            return text
        return ""
    if type(value) in (int, float):
        return str(value) if identifies else ""
    if type(value) is list and value:
        short = len(value) <= 3 and all(type(item) is str and len(item) <= 40 for item in value)
        if short:
            return ", ".join(value)
        return words.count(len(value), "item")
    return ""


def gist(reasoning: Message) -> str:
    """Reasoning is titled by its first line, which models often write as a heading."""
    first = reasoning.text.lstrip()[:400].partition("\n")[0]
    return words.one_line(first.replace("**", "").replace("`", "").lstrip("# "), 160)


def aside(row: Row) -> str:
    """The command of a shell row that is titled by its description. It follows the title, as room allows."""
    action = row.action
    if action.kind != "shell" or action.style == "command" or not isinstance(action.content, Command):
        return ""
    line = "".join([text for _, text in _command(*places.without_cd(action.content.line, row.call.cwd))])
    return "" if line == row.title else line


def brief(row: Row) -> str:
    """The title for a narrow list, where a path is only its file's name."""
    return "".join([paths.split(text)[1] if role == "path" else text for role, text in row.title_parts])


def tags(row: Row) -> list[str]:
    found = [row.server] if row.server else []
    if row.call.by_user:
        found.append("you")
    return found


def icon(row: Row) -> str:
    """A call with a result has the icon of its kind, even if it failed."""
    return _STATE_ICONS.get(row.outcome) or row.action.icon


def of_session(headline: str) -> str:
    return words.one_line(headline, _SESSION_CHARS)
