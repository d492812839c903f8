"""Keeps a session up to date with a transcript that is being read, rebuilding only what changed."""

from msgspec.structs import replace

from toolrows import secrets
from toolrows.model.actions import Action
from toolrows.model.calls import Call, Message
from toolrows.model.session import Item, Row, Session, Turn, Usage
from toolrows.reading import markup
from toolrows.reading.transcript import Draft, Transcript
from toolrows.rows import folding, masking, titles
from toolrows.rows.build import build
from toolrows.text import words

_TITLE_CHARS = 80


def session_title(text: str, redact: bool) -> str:
    return words.one_line(secrets.mask(text)[0] if redact else text, _TITLE_CHARS)


class Assembly:
    def __init__(self, log: Transcript, redact: bool = True) -> None:
        self.log = log
        self.redact = redact
        self._items: dict[str, list[Item]] = {}  # a reply with call markup in it becomes several
        self._turns: dict[int, Turn] = {}
        self._masks: dict[str, int] = {}
        self._handles: dict[str, Action] = {}
        self._workspace: str | None = None

    def refresh(self) -> list[Item]:
        """The rows and messages that are new or different since the last call, with the rows around nested ones."""
        log = self.log
        stale, log.changed = log.changed, {}
        if log.workspace != self._workspace:
            stale, self._workspace = dict(log.entries), log.workspace
        for entry in list(stale.values()):
            while entry.parent is not None and entry.parent not in stale:
                entry = stale.setdefault(entry.parent, log.entries[entry.parent])
        before = {key: self._items.pop(key) for key in stale if key in self._items}
        for number in log.changed_turns | {entry.turn for entry in stale.values()}:
            self._turns.pop(number, None)
        log.changed_turns.clear()
        changed: list[Item] = []
        for key in sorted(stale, key=int):
            items = self._built(stale[key])
            changed += [item for item in items if item not in before[key]] if key in before else items
        return changed

    def session(self) -> Session:
        """Call `refresh` first."""
        log = self.log
        turns = tuple(self._turn(draft) for draft in log.turns)
        return Session(
            turns,
            self._masked(log.id),
            log.harness,
            session_title(log.headline(), self.redact),
            log.workspace and self._masked(log.workspace),
            tuple(map(self._masked, log.warnings.lines())),
            sum(self._masks.values()),
        )

    def _masked(self, text: str) -> str:
        return secrets.mask(text)[0] if self.redact and text else text

    def _turn(self, draft: Draft) -> Turn:
        if draft.number not in self._turns:
            items = tuple([item for entry in draft.entries for item in self._items[entry.key]])
            usage = Usage(*map(sum, zip(*draft.usage.values(), strict=True))) if draft.usage else None
            model = draft.model and self._masked(draft.model)
            self._turns[draft.number] = Turn(draft.number, items, draft.state, _length(draft), model, usage)
        return self._turns[draft.number]

    def _built(self, entry: Call | Message) -> list[Item]:
        items = self._items.get(entry.key)
        if items is None:
            self._masks.pop(entry.key, None)
            items = self._items[entry.key] = [self._row(entry)] if isinstance(entry, Call) else self._said(entry)
        return items

    def _count(self, key: str, masks: int) -> None:
        if masks:
            self._masks[key] = self._masks.get(key, 0) + masks

    def _row(self, call: Call) -> Row:
        row, masks = build(call, self._workspace, self.redact)
        self._count(call.key, masks)
        action = row.action
        if call.parent is not None and isinstance(parent := self.log.entries[call.parent], Call):
            row.parent_id = parent.id
        if action.defines:
            self._handles[action.defines] = action
        if action.refers and (origin := self._handles.get(action.refers)):
            row.title_parts = titles.parts(Action(action.verb, origin.subject, origin.style), None)
        if inner := self.log.children.get(call.key):
            row.items = tuple(item for entry in inner for item in self._built(entry) if not _repeats(item, row))
            if action.kind == "script" and row.children:
                row.title_parts = titles.parts(Action(action.verb, folding.tally(row.children)), None)
        return row

    def _said(self, message: Message) -> list[Item]:
        own_words = message.kind in ("reply", "reasoning")
        pieces = markup.split(message.text, message.growing) if own_words else [message.text]
        items: list[Item] = []
        for index, piece in enumerate(pieces):
            key = f"{message.key}-{index}" if index else message.key
            if isinstance(piece, markup.Written):
                items.append(self._unrun(piece, key, message))
            elif piece.strip() or message.images:
                part = replace(message, key=key, text=piece.strip("\n"))
                part, masks = masking.message(part) if self.redact else (part, 0)
                self._count(message.key, masks)
                items.append(part)
        return items

    def _unrun(self, written: markup.Written, key: str, message: Message) -> Row:
        call = Call(written.id or f"text-{key}", written.name.removeprefix("external__"), written.arguments)
        call.key, call.turn, call.parent, call.rewound = key, message.turn, message.parent, message.rewound
        call.notes = ("The model wrote this call into its text. It did not run.",)
        row = self._row(call)
        self._count(message.key, self._masks.pop(key, 0))
        return row


def _repeats(item: Item, row: Row) -> bool:
    """A sub-agent's task and report are already in its call's card."""
    if not isinstance(item, Message):
        return False
    if item.kind == "prompt" and type(row.arguments) is dict:
        return any(
            type(value) is str and value.strip() == item.text.removeprefix("Task: ").strip()
            for value in row.arguments.values()
        )
    return item.kind == "reply" and item.text in (row.output or "")


def _length(draft: Draft) -> int | None:
    times = [
        moment
        for entry in draft.entries
        if (not entry.by_user if isinstance(entry, Call) else entry.kind in ("prompt", "reply", "reasoning", "error"))
        for moment in (entry.at, entry.ended if isinstance(entry, Call) else None)
        if moment
    ]
    return round(max(times) - min(times)) if len(times) > 1 else None
