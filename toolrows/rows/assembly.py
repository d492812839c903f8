"""Keeps a session up to date with a transcript that is being read, rebuilding only what changed."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from toolrows import redaction, updates
from toolrows.files.evidence import FileEvidence
from toolrows.model.actions import Action
from toolrows.model.calls import Call, Message
from toolrows.model.session import Item, Row, Session, Turn, items_in
from toolrows.model.usage import by_model
from toolrows.reading import markup
from toolrows.reading.transcript import Draft, Transcript
from toolrows.rows import finished, folding, growing, masking, numbering, places, sub_agents, titles
from toolrows.rows.build import build


class _BuiltTurn(Struct):
    turn: Turn
    first_number: int
    next_number: int


class Assembly:
    def __init__(self, transcript: Transcript, redact: bool = True) -> None:
        self.transcript = transcript
        self._items: dict[str, list[Item]] = {}  # a reply with call markup in it becomes several
        self._turns: dict[int, _BuiltTurn] = {}
        self._secrets = redaction.Known() if redact else None
        self._numbers: dict[str, int] = {}  # in the order of building, which `session` corrects where it differs
        self._handles: dict[str, str] = {}  # the key of the call that last defined each
        self._definers: dict[str, Action] = {}
        self._origins: dict[str, str] = {}  # a handle may be used again, so a call keeps the definer that it first had
        self._workspace: str | None = None
        self._worktrees: list[str] = []
        self._saved: Session | None = None
        self._files = self._file_evidence()
        self._texts = growing.GrowingTexts(lambda message: self._pieces(message, self._masker()))
        self._inner: defaultdict[str, growing.InnerItems] = defaultdict(growing.InnerItems)
        self._busy = growing.BusyParents()
        self._before: dict[str, list[Item] | None] = {}  # what each entry was when changes were last returned

    def refresh(self) -> updates.Comparison[Item]:
        """How the rows and messages differ from the last call. A row changes with what is nested in it."""
        if saved := self.transcript.finished:
            return updates.compare([], self._take_saved(saved))
        self._catch_up()
        before = self._before
        self._before = {}
        keys = self._in_order(before)
        return updates.compare_entries(
            [item for key in keys for item in before[key] or ()], [item for key in keys for item in self._items[key]]
        )

    def session(self) -> Session:
        """Call `refresh` first."""
        if self._saved:
            return self._saved
        self._catch_up()
        transcript = self.transcript
        turns = []
        number = 1
        for draft in transcript.turns:
            built = self._turn(draft, number)
            turns.append(built.turn)
            number = built.next_number
        return Session(
            turns=tuple(turns),
            id=self._masked(transcript.id),
            harness=transcript.harness,
            title=self.title(),
            workspace=transcript.workspace and self._masked(transcript.workspace),
            warnings=tuple(map(self._masked, transcript.warnings.lines())),
            masked=self._secrets.count if self._secrets else 0,
            cost_usd=round(sum(transcript.costs.values()), 6) if transcript.costs else None,
            history=self._files.history(),
        )

    def _take_saved(self, saved: Session) -> list[Item]:
        if self._saved:
            return []
        self._saved = finished.masked_session(saved) if self._secrets else saved
        return list(items_in(self._saved.turns))

    def _stale(self) -> dict[str, Call | Message]:
        transcript = self.transcript
        stale = transcript.changed
        transcript.changed = {}
        if transcript.workspace != self._workspace:
            stale = dict(transcript.entries)
            self._workspace = transcript.workspace
            self._files = self._file_evidence()
        return stale

    def _catch_up(self) -> None:
        stale = self._stale()
        if not self.transcript.may_postpone:
            stale |= self._busy.release()
        self._rebuild(stale, may_postpone=self.transcript.may_postpone)
        if self._secrets and (holding := self._secrets.settle()):  # a secret's copies may stand in earlier entries
            self._rebuild({key: self.transcript.entries[key] for key in holding}, may_postpone=False)

    def _rebuild(self, stale: dict[str, Call | Message], *, may_postpone: bool) -> None:
        """Builds these entries, and those around them, anew."""
        transcript = self.transcript
        entries = list(stale.values())
        for entry in entries:  # grows by the calls around them
            if entry.parent is None:
                continue
            self._inner[entry.parent].forget_from(entry.key)
            parent = transcript.entries[entry.parent]
            siblings = transcript.children[entry.parent]
            if parent.key not in stale and not (may_postpone and self._busy.postpones(parent, len(siblings))):
                stale[parent.key] = parent
                entries.append(parent)
        for key, entry in stale.items():
            items = self._items.pop(key, None)
            self._before.setdefault(key, items)
            if isinstance(entry, Message) and (extended := self._texts.extended(entry, items or ())):
                self._items[key] = extended
        for number in transcript.changed_turns | {entry.turn for entry in stale.values()}:
            self._turns.pop(number, None)
        transcript.changed_turns.clear()
        for key in self._in_order(stale):
            self._built(stale[key])

    def _in_order(self, keys: Iterable[str]) -> list[str]:
        entries = self.transcript.entries
        arrival = self.transcript.arrival
        return sorted(keys, key=lambda key: (entries[key].turn, arrival[key]))

    def title(self) -> str:
        transcript = self.transcript
        headline = transcript.headline()
        if self._secrets and transcript.is_live and not transcript.title and transcript.opening() is None:
            headline = self._secrets.masker().settled(headline)  # it is a reply, which may be growing
        return titles.of_session(self._masked(headline))

    def _file_evidence(self) -> FileEvidence:
        return FileEvidence(self._workspace, self._secrets.mask if self._secrets else None)

    def _masker(self) -> redaction.Masker | None:
        if not self._secrets:
            return None
        return self._secrets.masker()

    def _masked(self, text: str) -> str:
        if self._secrets:
            return self._secrets.mask(text)
        return text

    def _turn(self, draft: Draft, first_number: int) -> _BuiltTurn:
        built = self._turns.get(draft.number)
        if built is None or built.first_number != first_number:
            unnumbered = tuple([item for entry in draft.entries for item in self._items[entry.key]])
            items, next_number = numbering.numbered(unnumbered, first_number)
            spent = by_model((model, tokens) for model, tokens in draft.usage.values() if tokens)
            turn = Turn(
                number=draft.number,
                items=items,
                state=draft.state,
                duration_ms=_length(draft),
                model=draft.model and self._masked(draft.model),
                models=by_model((self._masked(model), tokens) for model, tokens in spent.items()),
            )
            built = self._turns[draft.number] = _BuiltTurn(turn, first_number, next_number)
        return built

    def _built(self, entry: Call | Message) -> list[Item]:
        items = self._items.get(entry.key)
        if items is None:
            masker = self._masker()
            if isinstance(entry, Call):
                items = [self._row(entry, masker)]
            else:
                items = self._pieces(entry, masker)
            self._items[entry.key] = items
            if self._secrets and masker:
                self._secrets.note(entry.key, masker)
        return items

    def _row(self, call: Call, masker: redaction.Masker | None, *, ran: bool = True) -> Row:
        """The call's own row, with what only the rest of the session says about it."""
        row = build(call, self._workspace, masker, self._files if ran else None, worktrees=self._worktrees)
        action = row.action
        if row.outcome == "ok":
            self._worktrees += [
                new for new in places.added_worktrees(row, self._workspace) if new not in self._worktrees
            ]
        parent = self.transcript.entries.get(call.parent or "")
        number = self._numbers.setdefault(call.key, len(self._numbers) + 1)
        row = replace(row, number=number, parent_id=parent.id if isinstance(parent, Call) else None)
        if action.defines:
            if call.key not in self._definers:
                self._handles[action.defines] = call.key
            self._definers[call.key] = action
        if action.refers and action.refers in self._handles:
            row = self._with_origin(row, self._origins.setdefault(call.key, self._handles[action.refers]), masker)
        if inner := self.transcript.children.get(call.key):
            row = replace(row, items=sub_agents.without_repeats(self._inner[call.key].of(inner, self._built), row))
            if action.kind == "script" and row.children:
                row = replace(row, title_parts=titles.parts(Action(action.verb, folding.tally(row.children)), None))
        return row

    def _with_origin(self, row: Row, key: str, masker: redaction.Masker | None) -> Row:
        origin = self._definers[key]
        if masker:
            masker.read.append(origin.subject)  # so that this row is built again when that one is masked again
        borrowed = Action(row.action.verb, origin.subject, style=origin.style)
        return replace(row, title_parts=titles.parts(borrowed, None), origin=key)

    def _pieces(self, message: Message, masker: redaction.Masker | None) -> list[Item]:
        own_words = message.kind in ("reply", "reasoning")
        if own_words:
            pieces = markup.split(message.text, message.growing)
        else:
            pieces = [message.text]
        items: list[Item] = []
        for index, piece in enumerate(pieces):
            key = f"{message.key}p{index}" if index else message.key
            if isinstance(piece, markup.WrittenCall):
                items.append(self._unrun(piece, key, message, masker))
            elif piece.strip() or message.images:
                part = replace(message, key=key, text=piece.strip("\n"))
                items.append(masking.message(part, masker) if masker else part)
        return items

    def _unrun(self, written: markup.WrittenCall, key: str, message: Message, masker: redaction.Masker | None) -> Row:
        call = Call(written.id or f"text-{key}", written.name.removeprefix("external__"), written.arguments)
        call.key = key
        call.turn = message.turn
        call.parent = message.parent
        call.rewound = message.rewound
        call.notes = ("The model wrote this call into its text. It did not run.",)
        return self._row(call, masker, ran=False)


def _length(draft: Draft) -> int | None:
    """From the first time in a turn to the last. Notices and the user's own commands are no part of the work."""
    moments = []
    for entry in draft.entries:
        if isinstance(entry, Call):
            if not entry.by_user:
                moments += [entry.at, entry.ended]
        elif entry.kind in ("prompt", "reply", "reasoning", "error"):
            moments.append(entry.at)
    times = [moment for moment in moments if moment]
    if len(times) > 1:
        return round(max(times) - min(times))
    return None
