"""What has to be known of a row, a message or a session before the walk can mask it."""

from collections.abc import Iterable
from typing import Any, TypeVar, cast

from msgspec.structs import replace

from toolrows.data.values import compact
from toolrows.model.actions import Command
from toolrows.model.calls import Call, Message
from toolrows.model.deferred import Deferred
from toolrows.model.findings import Findings
from toolrows.model.history import History
from toolrows.model.session import Concealer, Item, Row, Session
from toolrows.redaction import chosen, printed
from toolrows.redaction.chosen import Redact
from toolrows.redaction.known import Known, Secrets
from toolrows.redaction.masker import Masker
from toolrows.redaction.repeats import Repeats
from toolrows.redaction.walk import masked

T = TypeVar("T")


def row(plain: Row, masker: Masker) -> Row:
    masker.expect(_bare_secrets(plain))
    shown = masked(plain, masker)
    if shown is plain or not plain.files:
        return shown
    repeats = Repeats(masker)
    shown = masked(_without_bare_values(shown, masker), repeats)
    masker.count += repeats.count
    return shown


def _without_bare_values(shown: Row, masker: Masker) -> Row:
    """An edit's old or new text can be just the value, which only its line in the diff has shown to be secret."""
    texts = compact([shown.arguments, [file.new_text for file in shown.files]])
    bare = [value for value in masker.hidden if compact(value) in texts]
    if not bare:
        return shown
    masker.expect(bare)
    call = replace(shown.call, arguments=masker.value(shown.arguments))
    return replace(shown, call=call, action=masked(shown.action, masker))


def _bare_secrets(plain: Row) -> list[str]:
    """Values with no name beside them, which only the command or the file's name gives away."""
    content = plain.action.content
    in_diffs = [
        secret for file in plain.files for hunk in file.hunks for secret in printed.by_path(file.path, hunk.text)
    ]
    if isinstance(content, Command) and plain.result_text:
        return [*printed.by_command(content.line, plain.result_text), *in_diffs]
    if plain.action.kind == "read":
        return printed.by_path(plain.action.subject, plain.result_text)
    return in_diffs


def message(plain: Message, masker: Masker) -> Message:
    if plain.growing:
        plain = replace(plain, text=masker.settled(plain.text))
    return masked(plain, masker)


def settled(call: Call, masker: Masker) -> Call:
    """A running call's arguments, while they are text, and its output so far may stop in the middle of a secret."""
    arguments = call.arguments
    if type(arguments) is str:
        arguments = masker.settled(arguments)
    return replace(call, arguments=arguments, full_output=call.full_output and masker.settled(call.full_output))


def around_turns(plain: Session, secrets: Secrets) -> Session:
    """Masks all of a session but its turns, which are masked one by one."""
    return replace(
        masked(replace(plain, turns=()), secrets.masker()),
        turns=plain.turns,
        concealer=_Concealer(secrets),
        history=Deferred(lambda: _history(plain.history.get(), secrets)),
        findings=Deferred(lambda: tuple(_findings(found, secrets) for found in plain.findings.get())),
    )


def concealer(redact: Redact) -> Concealer:
    """For text that belongs to no session."""
    return _Concealer(Known(chosen.of(redact)).secrets())


class _Concealer:
    """It holds the secrets themselves, so it is pickled without them, and takes no part in comparing sessions."""

    def __init__(self, secrets: Secrets | None = None) -> None:
        self._secrets = secrets or Known().secrets()

    def masked(self, value: T) -> T:
        if isinstance(value, History):
            return cast(T, _history(value, self._secrets))
        return masked(value, self._secrets.masker())

    def having_read(self, files: Iterable[tuple[str, str]]) -> Concealer:
        found = []
        for path, text in files:
            masker = Masker()
            masker.text(text, printed.by_path(path, text))
            found += masker.found
        return _Concealer(self._secrets.including(found))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Concealer)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Concealer, ()


def _history(plain: History, secrets: Secrets) -> History:
    from toolrows.redaction import file_lines

    return masked(file_lines.masked(plain, lambda text: secrets.masker().text(text)), secrets.masker())


def _findings(plain: Findings, secrets: Secrets) -> Findings:
    quoted = [plain.key, *(key for run in plain.runs for key in run.shown_by)]
    return masked(plain, secrets.masker(recalling=quoted))


def saved_session(plain: Session, known: Known) -> Session:
    """It may have been saved unmasked, or by a release that knew fewer secrets."""

    def item(one: Item) -> Item:
        masker = known.masker()
        if isinstance(one, Message):
            shown: Item = message(one, masker)
        else:
            shown = replace(row(replace(one, items=()), masker), items=tuple(map(item, one.items)))
        known.note(one.key, masker)
        return shown

    while True:
        turns = []
        for turn in plain.turns:
            turns.append(replace(masked(replace(turn, items=()), known.masker()), items=tuple(map(item, turn.items))))
        if not known.settle():  # the second time at the latest
            break
    return around_turns(replace(plain, turns=tuple(turns), masked=plain.masked + known.count), known.secrets())
