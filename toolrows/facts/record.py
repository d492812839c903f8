"""All that is known of one call."""

from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct

from toolrows.model.actions import Action, Edits
from toolrows.model.calls import Call, Outcome
from toolrows.model.changes import FileDiff
from toolrows.model.file_events import FileEvent
from toolrows.text import paths
from toolrows.tools.table import ToolTable

if TYPE_CHECKING:
    from toolrows.facts.executions import Execution


class Facts(Struct, frozen=True, kw_only=True, dict=True):
    """A row needs only the fields. Commands and file events cost more, so they wait until they are asked for."""

    call: Call
    action: Action  # the paths of its edits are from the workspace
    table: ToolTable  # of the harness that recorded the call
    workspace: str | None
    server: str | None
    name: str  # the tool's own, without its server's
    outcome: Outcome
    exit_code: int | None
    started: bool  # the tool was run, whatever came of it
    path: str | None = None  # the action's subject from the workspace, if that is a path
    # These two come from later calls, so only `Timeline.in_order` fills them.
    polls: "tuple[Facts, ...]" = ()  # the calls that heard more from what this one started
    inner: "tuple[Facts, ...]" = ()  # the calls that a script made

    @property
    def key(self) -> str:
        return self.call.key

    @property
    def text(self) -> str:
        """The result without wrappers."""
        return self.action.result_text(self.call)

    @property
    def files(self) -> tuple[FileDiff, ...]:
        content = self.action.content
        return content.files if isinstance(content, Edits) else ()

    def placed(self, path: str) -> str:
        """A path that the call gave, from the workspace."""
        return paths.placed(path, self.call.cwd, self.workspace)

    @cached_property
    def executions(self) -> "tuple[Execution, ...]":
        """The command lines that it started."""
        from toolrows.facts import executions

        return executions.of(self)

    @cached_property
    def events(self) -> tuple[FileEvent, ...]:
        """What it shows of files and does to them, with paths from the workspace."""
        from toolrows.facts import file_events

        return file_events.of(self)
