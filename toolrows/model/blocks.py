"""The inside of a card: views, made of a small closed set of blocks. A writer has one function per block."""

from typing import Literal

from msgspec import Struct

from toolrows.model.calls import Image
from toolrows.model.changes import ChangeKind, Counts, Hunk

Tone = Literal["good", "busy", "bad", "plain"]


class Value(Struct, frozen=True):
    """One line beside a label."""

    text: str
    style: Literal["text", "code", "muted", "link", "time", "badge"] = "text"
    tone: Tone = "plain"
    instant: str = ""  # a time's ISO form


class Chips(Struct, frozen=True):
    texts: tuple[str, ...]


class Field(Struct, frozen=True):
    label: str
    value: "Value | Chips | Block"


class Fields(Struct, frozen=True):
    fields: tuple[Field, ...]


class Record(Struct, frozen=True):
    marker: str
    title: str
    badge: Value | None = None
    detail: str = ""
    extras: tuple[tuple[str, Value], ...] = ()
    rest: Fields | None = None  # all that the row has no room for


class Records(Struct, frozen=True):
    records: tuple[Record, ...]


class Checklist(Struct, frozen=True):
    steps: tuple[tuple[str, Tone], ...]


class Heading(Struct, frozen=True):
    text: str


class Text(Struct, frozen=True):
    """Monospace text. Its ANSI colours show, unless it is `exact`: then every character does."""

    text: str
    exact: bool = False


class Code(Struct, frozen=True):
    text: str
    language: str  # a language's name or a file's
    first_line: int | None = None


class Prose(Struct, frozen=True):
    markdown: str


class Diff(Struct, frozen=True):
    path: str  # the file as it is called afterwards
    name: str  # the path that leads the title
    remark: str
    counts: Counts | None
    hunks: tuple[Hunk, ...]
    empty: str = ""  # what to say in place of lines
    change: ChangeKind = "modified"
    new_text: str | None = None  # what to copy, where the hunks make no patch
    lacks_final_newline: bool = False


class Terminal(Struct, frozen=True):
    prompt: str
    command: str
    output: str
    footer: str = ""
    tone: Tone = "plain"


class Failure(Struct, frozen=True):
    text: str
    label: str = "Error"  # for a writer that has no colour to mark it with


class Note(Struct, frozen=True):
    text: str


Block = Fields | Records | Checklist | Heading | Text | Code | Prose | Diff | Terminal | Image | Failure | Note


class View(Struct, frozen=True):
    name: str  # empty where the view needs no name: Raw is then a toggle
    blocks: tuple[Block, ...]
    caption: str = ""
    path: str | None = None  # set when the caption is a file
