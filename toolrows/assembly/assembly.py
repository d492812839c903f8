"""Keeps a session up to date with a transcript that is being read, rebuilding only what changed."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from toolrows import updates
from toolrows.assembly import growing, naming
from toolrows.assembly.nesting import numbered, without_repeats
from toolrows.facts.interpret import interpret
from toolrows.facts.record import Facts
from toolrows.facts.timeline import Timeline
from toolrows.files.overwrites import Overwrites
from toolrows.harnesses import registry
from toolrows.model.actions import Action
from toolrows.model.calls import Call, Message
from toolrows.model.session import Item, Row, Session, Turn, items_in
from toolrows.model.usage import by_model
from toolrows.reading import markup
from toolrows.reading.transcript import Draft, Transcript
from toolrows.redaction import Known, Masker, Redact, boundary, chosen, in_files
from toolrows.redaction.walk import masked
from toolrows.rows import folding, places, titles
from toolrows.rows.build import build
from toolrows.text import words
from toolrows.verdict.reviewer import REVIEWER, with_conclusions


class _BuiltTurn(Struct):
    turn: Turn
    first_number: int
    next_number: int


class Assembly:
    def __init__(self, transcript: Transcript, redact: Redact = True) -> None:
        self.transcript = transcript
        self._items: dict[str, list[Item]] = {}  # a reply with call markup in it becomes several
        self._turns: dict[int, _BuiltTurn] = {}
        self._secrets = Known(chosen.of(redact)) if redact else None
        self._numbers: dict[str, int] = {}  # in the order of building, which `session` corrects where it differs
        self._workspace: str | None = None
        self._worktrees: list[str] = []
        self._saved: Session | None = None
        self._timeline = Timeline()
        self._overwrites = Overwrites(None)
        self._in_files: dict[str, tuple[object, list[str]]] = {}  # by the key of an edit
        self._texts = growing.GrowingTexts(lambda message: self._pieces(message, self._masker()))
        self._inner: defaultdict[str, growing.InnerItems] = defaultdict(growing.InnerItems)
        self._busy = growing.BusyParents()
        self._before: dict[str, list[Item] | None] = {}  # what each entry was when changes were last returned

    def refresh(self) -> updates.Comparison[Item]:
        """How the rows and messages differ from the last call. A row changes with what is nested in it."""
        if saved := self.transcript.finished:
            return updates.compare([], [] if self._saved else items_in(self._reopened(saved).turns))
        self._catch_up()
        before = self._before
        self._before = {}
        keys = self._in_order(before)
        return updates.compare_entries(
            [item for key in keys for item in before[key] or ()], [item for key in keys for item in self._items[key]]
        )

    def session(self) -> Session:
        if saved := self.transcript.finished:
            return self._saved or self._reopened(saved)
        self._catch_up()
        transcript = self.transcript
        turns = []
        number = 1
        for draft in transcript.turns:
            built = self._turn(draft, number)
            turns.append(built.turn)
            number = built.next_number
        warnings = transcript.warnings.lines()
        if unread := len(self._timeline.unread):
            warnings.append(f"{words.count(unread, 'command')} too long to read, so checks and changes may be missing")
        session = Session(
            turns=tuple(turns),
            reviewer=transcript.given_reviewer or REVIEWER,
            id=transcript.id,
            harness=transcript.harness,
            harness_label=registry.label(transcript.harness),
            title=self.title(),
            workspace=transcript.workspace,
            commit=transcript.commit or None,
            warnings=tuple(warnings),
            masked=self._secrets.count if self._secrets else 0,
            cost_usd=round(sum(transcript.costs.values()), 6) if transcript.costs else None,
        )
        session = with_conclusions(session, self._timeline.copy())
        if self._secrets:
            session = boundary.around_turns(session, self._secrets.secrets())
        transcript.identity.session = session.id  # now that it is masked
        return session

    def _reopened(self, saved: Session) -> Session:
        saved = replace(saved, reviewer=self.transcript.given_reviewer or saved.reviewer)
        self._saved = boundary.saved_session(saved, self._secrets) if self._secrets else saved
        items = (item for turn in self._saved.turns for item in turn.items)
        naming.rename(self.transcript.identity, self._saved.id, items)
        return self._saved

    def _stale(self) -> dict[str, Call | Message]:
        transcript = self.transcript
        stale = transcript.changed
        transcript.changed = {}
        if transcript.workspace != self._workspace:
            stale = dict(transcript.entries)
            self._workspace = transcript.workspace
            self._overwrites = Overwrites(self._workspace)
        return stale

    def _catch_up(self) -> None:
        stale = self._stale()
        if not self.transcript.may_postpone:
            stale |= self._busy.release()
        self._rebuild(stale, may_postpone=self.transcript.may_postpone)
        if self._secrets and (holding := self._secrets.settle()):  # a secret's copies may stand in earlier entries
            self._rebuild({key: self.transcript.entries[key] for key in holding}, may_postpone=False)
        transcript = self.transcript
        items = (item for turn in transcript.turns for entry in turn.entries for item in self._items[entry.key])
        naming.rename(transcript.identity, transcript.id, items)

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
        if masker := self._masker():
            if transcript.is_live and not transcript.title and transcript.opening() is None:
                headline = masker.settled(headline)  # it is a reply, which may be growing
            headline = masker.text(headline)  # while it is whole
        return titles.of_session(headline)

    def _masker(self) -> Masker | None:
        if not self._secrets:
            return None
        return self._secrets.masker()

    def _turn(self, draft: Draft, first_number: int) -> _BuiltTurn:
        built = self._turns.get(draft.number)
        if built is None or built.first_number != first_number:
            unnumbered = tuple([item for entry in draft.entries for item in self._items[entry.key]])
            items, next_number = numbered(unnumbered, first_number)
            turn = Turn(
                number=draft.number,
                items=(),
                state=draft.state,
                duration_ms=_length(draft),
                model=draft.model,
                models=by_model((model, tokens) for model, tokens in draft.usage.values() if tokens),
                cost_rise_usd=round(draft.cost_rise, 6),
            )
            if masker := self._masker():
                turn = masked(turn, masker)
            built = self._turns[draft.number] = _BuiltTurn(replace(turn, items=items), first_number, next_number)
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

    def _row(self, call: Call, masker: Masker | None) -> Row:
        """The call's own row, with what only the rest of the session says about it."""
        if masker and call.state == "running":
            call = boundary.settled(call, masker)
        facts = interpret(call, self._workspace)
        self._timeline.add(facts)
        origin = self._timeline.origin(call.key)
        if masker and facts.files:
            masker.expect(self._secrets_in_files(facts))
        row = build(facts, edits=self._overwrites.corrected(facts), origin=origin, worktrees=self._worktrees)
        self._worktrees += [new for new in places.added_worktrees(facts) if new not in self._worktrees]
        if masker and origin and self._secrets:
            masker.recall(self._secrets.hidden_in(origin.key))  # its title is borrowed from there
        row = self._finished(row, masker)
        if inner := self.transcript.children.get(call.key):
            row = replace(row, items=without_repeats(self._inner[call.key].of(inner, self._built), row))
            if row.action.kind == "script" and row.children:
                row = replace(row, title_parts=titles.parts(Action(row.action.verb, folding.tally(row.children)), None))
        return row

    def _secrets_in_files(self, facts: Facts) -> list[str]:
        """They are kept, as the files will have changed by the time that the row is built again."""
        earlier = self._in_files.get(facts.key)
        state = (facts.files, facts.call.output)
        if earlier is None or earlier[0] != state:
            judge = partial(in_files.secrets, result=facts.call.output or "", known_text=self._overwrites.known_text)
            found = [secret for file in facts.files for secret in judge(file)]
            earlier = self._in_files[facts.key] = (state, found + (earlier[1] if earlier else []))
        return earlier[1]

    def _finished(self, row: Row, masker: Masker | None) -> Row:
        parent = self.transcript.entries.get(row.call.parent or "")
        number = self._numbers.setdefault(row.key, len(self._numbers) + 1)
        row = replace(row, number=number, parent_id=parent.id if isinstance(parent, Call) else None)
        return boundary.row(row, masker) if masker else row

    def _pieces(self, message: Message, masker: Masker | None) -> list[Item]:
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
                items.append(boundary.message(part, masker) if masker else part)
        return items

    def _unrun(self, written: markup.WrittenCall, key: str, message: Message, masker: Masker | None) -> Row:
        call = Call(written.id or f"text-{key}", written.name.removeprefix("external__"), written.arguments)
        call.key = key
        call.identity = message.identity
        call.turn = message.turn
        call.parent = message.parent
        call.rewound = message.rewound
        call.notes = ("The model wrote this call into its text. It did not run.",)
        return self._finished(build(interpret(call, self._workspace)), masker)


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
