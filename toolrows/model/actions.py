"""What a call did, in words that no longer depend on the harness."""

from typing import Any, Literal

from msgspec import Struct

from toolrows.model.calls import Call, Evidence, Outcome
from toolrows.model.changes import FileDiff

Kind = Literal["shell", "listing", "read", "edit", "search", "script", "agent", "other"]
Icon = Literal[
    "terminal", "file", "edit", "folder", "search", "globe", "checklist", "robot", "send", "inbox", "timer", "ban",
    "code", "book", "question", "image", "route", "plug", "wrench",
]  # fmt: skip
Shell = Literal["bash", "powershell", "cmd"]


class _Content(Struct, frozen=True, tag=True):
    """The tag is how the JSON export tells one kind from another, so a class keeps its name."""


class Command(_Content, frozen=True):
    line: str
    cwd: str | None = None
    timed_out: bool = False
    prompt: str = "$"
    files: tuple[FileDiff, ...] = ()  # what the harness saw change on the disk while it ran
    shell: Shell | None = None  # None if the harness does not tell


class ProcessNews(Struct, frozen=True, kw_only=True):
    """What a call's words say about a command, beyond what its row shows."""

    exit_code: int | None = None
    is_exact: bool = False  # the code is the command's own, though the result does not state it
    remark: str = ""  # what the harness added after the output
    goes_on: bool = False  # in the background
    log: str | None = None  # the file that its output goes to
    starts: tuple[Command, ...] = ()  # those in a script's source, for when its calls are not known


class FileText(_Content, frozen=True):
    """The result is the text of the file at the action's path."""

    first_line: int = 1
    numbered: bool = True  # the harness puts a number before each line
    has_remark: bool = False  # the last paragraph is the tool's own, such as "(12 more lines)"


class Edits(_Content, frozen=True):
    files: tuple[FileDiff, ...]
    confirmed: bool  # the transcript says that the edit was applied


class Step(Struct, frozen=True):
    text: str
    status: str


class Plan(_Content, frozen=True):
    steps: tuple[Step, ...]
    explanation: str = ""


class Script(_Content, frozen=True):
    source: str
    language: str = "javascript"


class Brief(_Content, frozen=True):
    """The result is prose, and so are the arguments named here."""

    keys: tuple[str, ...] = ()


class Advice(Struct, frozen=True):
    task: str
    agent: str
    model: str
    rationale: str


class Routing(_Content, frozen=True):
    caption: str
    advice: tuple[Advice, ...]


class Shown(_Content, frozen=True):
    """Data to show in place of the arguments. Text is Markdown."""

    value: Any
    covers_result: bool = False


class UnifiedDiff(_Content, frozen=True):
    """The result is a diff of edits that other calls made, so it counts towards nothing."""


Content = Command | FileText | Edits | Plan | Script | Brief | Routing | Shown | UnifiedDiff


class Action(Struct, omit_defaults=True):
    verb: str = ""
    subject: str = ""
    style: Literal["text", "code", "command", "path"] = "text"  # what the subject is
    kind: Kind = "other"
    icon: Icon = "wrench"
    content: Content | None = None  # None: labelled fields
    text: str | None = None  # the result without the harness's wrapper, where there is one
    outcome: Outcome | None = None  # the harness's verdict, where the general rules would not reach it
    exit_code: int | None = None
    duration_ms: float | None = None
    pinned: bool = False  # never folded away
    trailing: bool = False  # bookkeeping after the answer, which joins the work before it
    note: str = ""
    unread: bool = False  # a limit kept part of what the call ran from being read
    # A handle such as "process 12" lets a later call borrow the subject of the call that started it.
    defines: str | None = None
    refers: str | None = None
    polls: bool = False  # it only waits for, or looks at, what it refers to
    todo: str = ""  # the status that it gives to the todo that it defines or refers to

    def result_text(self, call: Call) -> str:
        """The result without the text that the harness put around it for the model."""
        if call.full_output:
            return call.full_output
        if self.text is None:
            return call.output or ""
        return self.text

    @property
    def starts_open(self) -> bool:
        """A routing decision is a card rather than a row."""
        return isinstance(self.content, Routing)

    @property
    def shows_inner_calls(self) -> bool:
        """A script's calls are visible while its row is closed, and a sub-agent's are not."""
        return self.kind == "script"


class Described(Evidence, frozen=True):
    """The format itself says what the call did, with a title, a kind or changes, so no table is asked."""

    action: Action
