"""A session on its way to a page or to Markdown, without the user's home folder and the authors' addresses."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace

from toolrows.model.actions import Command
from toolrows.model.calls import Message
from toolrows.model.deferred import Deferred
from toolrows.model.history import History, KnownText
from toolrows.model.session import Item, Reviewer, Session, Turn, items_in
from toolrows.redaction import Redact, addresses, chosen, homes, mask
from toolrows.redaction.homes import Home
from toolrows.redaction.masker import Masker
from toolrows.redaction.rule import Value
from toolrows.redaction.spans import cut_short, hide
from toolrows.redaction.walk import masked

if TYPE_CHECKING:
    from toolrows.model.net import NetChange, Stage
    from toolrows.model.session import StageChanges

T = TypeVar("T")


def shared(session: Session) -> Session:
    """The session itself, if it was read without masking or has been through here."""
    return Sharing().session(session)


def label(text: str, redact: Redact, *folders: str | None) -> str:
    """What a list says beside its sessions, such as the name of their folder. `folders` are where they ran."""
    if not redact:
        return text
    text = mask(text, chosen.of(redact))[0]
    for home in set(map(homes.around, folders)):
        text = Anonymiser(home).text(text)
    return text


def real_path(path: str, home: str | None) -> str:
    """A path of a shared session as it was, for a link that opens the file."""
    if home and path[:2] in ("~", "~/", "~\\"):
        return home + path[1:]
    return path


class Anonymiser(Masker):
    """Takes a masker's place in the walk. Secrets are masked by now, so it runs none of their rules."""

    def __init__(self, home: Home | None, authors: Collection[str] = ()) -> None:
        super().__init__()
        self.home = home
        self.authors = frozenset(authors)
        self._spellings = homes.Spellings(home) if home else None
        self._rewritten = lru_cache(maxsize=512)(self._rewrite)  # most fields repeat another

    def text(self, text: str, secrets: Collection[str] = ()) -> str:
        rewritten = self._rewritten(text)
        if rewritten is None:
            return text
        self.times_hidden += 1
        return rewritten

    def value(self, value: Any, name: str = "") -> Any:
        return masked(value, self)

    def _rewrite(self, text: str) -> str | None:
        spans = list(self._spellings.find(text)) if self._spellings else []
        if self.authors and "@" in text:
            spans += [found.span for found in addresses.find(text) if self._is_authors(found, text)]
        if text.endswith("…") and self.home:  # a title that was cut inside the login name
            cut = cut_short(self.home.path, text)
            if cut and cut.end - cut.start > len(self.home.path) - len(self.home.login):
                spans.append(cut._replace(mask="~"))
        return hide(text, spans)[0] if spans else None

    def _is_authors(self, found: Value, text: str) -> bool:
        address = found.text.lower()
        if text[found.span.end : found.span.end + 3] in ("…", ".…"):  # a title that was cut inside the address
            return any(author.startswith(address) for author in self.authors)
        return address in self.authors


class Sharing:
    """Takes each state of one session. Only what is new is read and rewritten, until a home or an author is learned."""

    def __init__(self) -> None:
        self._anonymiser = Anonymiser(None)
        self._authors: set[str] = set()
        self._worked_in: Home | None = None
        self._mentions = Counter[Home]()
        # Each as it came, and as it is shared.
        self._turns: dict[int, tuple[Turn, Turn]] = {}
        self._items: dict[str, tuple[Item, Item]] = {}

    def session(self, plain: Session) -> Session:
        if plain.concealer is None:
            return plain
        self._learn_from(plain)
        anonymiser = self._anonymiser
        another = partial(Anonymiser, anonymiser.home, anonymiser.authors)  # the deferred parts may run in any thread
        return replace(
            masked(replace(plain, turns=()), anonymiser),
            turns=tuple(map(self._turn, plain.turns)),
            history=Deferred(lambda: masked(_without_lines(plain.history.get()), another())),
            findings=Deferred(lambda: masked(plain.findings.get(), another())),
            reviewer=_reviewer(plain, another),
            concealer=None,
            home=anonymiser.home.path if anonymiser.home else None,
        )

    def _learn_from(self, plain: Session) -> None:
        self._worked_in = homes.around(plain.workspace) or self._worked_in
        new_turns = [turn for turn in plain.turns if not _has(self._turns, turn.number, turn)]
        for item in items_in(new_turns):
            if not _has(self._items, item.key, item):
                self._read(item)
        home = self._worked_in or max(self._mentions, key=self._mentions.__getitem__, default=None)
        if home != self._anonymiser.home or self._authors != self._anonymiser.authors:
            self._anonymiser = Anonymiser(home, self._authors)
            self._turns.clear()
            self._items.clear()

    def _read(self, item: Item) -> None:
        if isinstance(item, Message):
            self._look_for_home([item.text])
            if not item.growing:  # or its last address may be half of one
                self._authors.update(addresses.of_authors(item.text))
            return
        content = item.action.content
        command = content.line if isinstance(content, Command) else ""
        self._authors.update(addresses.of_authors(item.result_text, command), addresses.of_authors(command))
        self._worked_in = self._worked_in or homes.around(item.call.cwd)
        if not self._worked_in:
            self._mentions.update(filter(None, [homes.around(item.path)]))
            self._look_for_home([command, item.result_text])

    def _look_for_home(self, texts: Iterable[str]) -> None:
        """For a session that ran outside the home, or that does not say where it ran."""
        if not self._worked_in:
            self._mentions.update(home for text in texts for home in homes.mentioned(text))

    def _turn(self, plain: Turn) -> Turn:
        if not _has(self._turns, plain.number, plain):
            self._turns[plain.number] = (plain, self._with_items(plain, plain.items))
        return self._turns[plain.number][1]

    def _item(self, plain: Item) -> Item:
        if not _has(self._items, plain.key, plain):
            if isinstance(plain, Message) or not plain.items:
                shown: Item = masked(plain, self._anonymiser)
            else:
                shown = self._with_items(plain, plain.items)
            self._items[plain.key] = (plain, shown)
        return self._items[plain.key][1]

    def _with_items(self, holder: Any, items: tuple[Item, ...]) -> Any:
        """A turn or a row, of whose items only those that changed are walked again."""
        return replace(masked(replace(holder, items=()), self._anonymiser), items=tuple(map(self._item, items)))


def _has(done: dict[Any, tuple[T, T]], key: object, plain: T) -> bool:
    return key in done and done[key][0] is plain


def _without_lines(history: History) -> History:
    """A shared session's net change comes from the real lines, so its own history need only tell who changed what."""
    files = []
    for file in history.files:
        steps = tuple(replace(step, text=None, splices=()) for step in file.steps)
        files.append(replace(file, text=KnownText(), steps=steps))
    return replace(history, files=tuple(files))


def _reviewer(plain: Session, another: Callable[[], Anonymiser]) -> Reviewer:
    """It works from the real lines, so a rewritten one changes no count and leaves its file exact."""
    reviewer = plain.reviewer
    stage_changes = reviewer.stage_changes and partial(_stage_changes, reviewer.stage_changes, plain, another)
    return replace(reviewer, net_change=partial(_net_change, plain, another), stage_changes=stage_changes)


def _net_change(plain: Session, another: Callable[[], Anonymiser], session: Session) -> "NetChange":
    return _rewritten(plain.reviewer.net_change(_with_real_lines(session, plain)), another())


def _stage_changes(
    real: "StageChanges", plain: Session, another: Callable[[], Anonymiser], session: Session, stages: "list[Stage]"
) -> "Iterator[NetChange]":
    anonymiser = another()
    return (_rewritten(changes, anonymiser) for changes in real(_with_real_lines(session, plain), stages))


def _with_real_lines(session: Session, plain: Session) -> Session:
    return replace(session, history=plain.history, workspace=plain.workspace, concealer=plain.concealer)


def _rewritten(changes: "NetChange", anonymiser: Anonymiser) -> "NetChange":
    files = []
    for file in changes:
        shown = masked(replace(file, origins={}), anonymiser)
        # A rewritten patch would put the wrong lines in the file.
        files.append(replace(shown, origins=file.origins, patch=file.patch if shown.patch == file.patch else None))
    return changes.only(files)
