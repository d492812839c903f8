"""The files that a session's checks made: reports, logs and binaries. Making or removing one changes no work."""

from collections.abc import Sequence

from toolrows.facts.record import Facts
from toolrows.shell import visibility
from toolrows.shell.programs import checks
from toolrows.text import paths


def of(calls: Sequence[Facts]) -> frozenset[str]:
    """Paths are from the workspace. A file that an edit tool also changed is no artifact."""
    made = set()
    for facts in calls:
        for execution in facts.executions:
            for index in checks.in_line(execution.run.line):
                command = execution.run.parsed.commands[index]
                named = [visibility.log_of(command), *map(command.path, checks.outputs(command))]
                made |= {paths.placed(path, execution.folder, facts.workspace) for path in named if path}
    return frozenset(made.difference(file.path for facts in calls for file in facts.files))
