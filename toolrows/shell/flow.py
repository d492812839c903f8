"""Follows a script as the shell would, to tell where each command runs and what it depends on."""

from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from toolrows import limits
from toolrows.model.actions import Shell
from toolrows.shell import syntax
from toolrows.shell.commands import FED, CommandLine, Redirect, SimpleCommand, Word
from toolrows.shell.programs import plain, wrappers
from toolrows.shell.syntax import Chain, Pipeline, Stage
from toolrows.text import paths

_VALUES = 64  # of variables; one with more is taken as unknown


class _Status(NamedTuple):
    """What the exit code of a part of the script says about its commands."""

    proves: tuple[int, ...] = ()  # 0 means that these succeeded, and so did all that they need
    blames: tuple[int, ...] = ()  # anything else comes from one of these
    exact: bool = False  # the success of `proves` is also enough for a 0


class _Shell(Struct):
    """What a subshell gets a copy of."""

    folder: str | None = ""
    last_folder: str | None = None  # where `cd -` leads
    variables: tuple[tuple[str, Word], ...] = ()
    language: Shell = "bash"
    exits_on_error: bool = False
    pipefail: bool = False
    may_have_stopped: bool = False  # by an `exit`, or by a failure that `needs` cannot express
    may_have_passed: bool = False  # by an `exit` whose code can be 0

    def assign(self, assignments: list[tuple[str, Word]], *, surely: bool) -> None:
        names = {name for name, _ in assignments} if surely else set()
        values = (*(pair for pair in self.variables if pair[0] not in names), *assignments)
        self.variables = values if len(values) <= _VALUES else ()

    def set_options(self, options: tuple[str, ...] | list[str]) -> None:
        turns_on = True
        for option in options:
            if option.startswith(("-", "+")) and not option.startswith("--"):
                turns_on = option[0] == "-"
                if "e" in option:
                    self.exits_on_error = turns_on
            elif option == "errexit":
                self.exits_on_error = turns_on
            elif option == "pipefail":
                self.pipefail = turns_on


class _Place(Struct, frozen=True):
    """What a command inherits from the parts around it."""

    needs: tuple[int, ...] = ()
    conditional: bool = False
    tested: bool = False  # its status is being tested, which suspends `set -e`
    background: bool = False
    repeated: bool = False
    captured: bool = False
    elsewhere: bool = False
    redirects: tuple[Redirect, ...] = ()
    depth: int = 0


def follow(script: str) -> CommandLine:
    walk = _Walk()
    try:
        status = walk.script(script, _Shell(), _Place())
    except syntax.TooDeep:
        return CommandLine(understood=False)
    if not walk.understood:
        doubted = [replace(command, conditional=True, needs=()) for command in walk.commands]
        return CommandLine(tuple(doubted), understood=False)
    proven = set(status.proves)
    for command in reversed(walk.commands):
        if command.index in proven:
            proven.update(command.needs)
    deciding = proven.union(status.blames)
    for index in deciding:
        walk.commands[index] = replace(walk.commands[index], proven=index in proven, decides=True)
    return CommandLine(tuple(walk.commands))


class _Walk:
    def __init__(self) -> None:
        self.commands: list[SimpleCommand] = []
        self.understood = True

    def script(self, text: str, shell: _Shell, place: _Place) -> _Status:
        if shell.language == "bash":
            chains, understood = syntax.parse(text)
        else:
            from toolrows.shell import powershell  # most sessions need not pay for loading it

            chains, understood = powershell.parse(text, is_cmd=shell.language == "cmd")
        self.understood &= understood
        return self.block(chains, shell, place)

    def block(self, chains: list[Chain], shell: _Shell, place: _Place) -> _Status:
        if place.depth > limits.SHELL_LEVELS:
            raise syntax.TooDeep
        status = _Status()
        blames = list[int]()
        for chain in chains:
            if chain.background:
                self.chain(chain.pipelines, replace(shell), replace(place, background=True))
                status = _Status()
                continue
            guarded = _ends_in_failing_exit(chain)
            pipelines = chain.pipelines[:-1] if guarded else chain.pipelines
            status = self.chain(pipelines, shell, place)
            stops = shell.exits_on_error and not place.tested and not pipelines[-1].negated
            if not (guarded or stops):
                continue
            blames += status.blames
            # `set -e` lets the script go on when any but the last part of `a && b` fails.
            is_needed = bool(status.proves) and (guarded or _is_one_step(pipelines))
            if is_needed:
                place = replace(place, needs=status.proves)
            shell.may_have_stopped |= not (is_needed and status.exact)
        if shell.may_have_passed:
            return _Status(blames=(*blames, *status.blames))
        return _Status(status.proves or place.needs, (*blames, *status.blames), status.exact)

    def chain(self, pipelines: list[Pipeline], shell: _Shell, outer: _Place) -> _Status:
        status = _Status()
        blames = list[int]()
        place = outer
        folder_is_sure = True
        dependable = True
        for pipeline in pipelines:
            if pipeline.after == "&&":
                doubtful = place.conditional or not status.exact
                place = replace(outer, needs=status.proves or outer.needs, conditional=doubtful)
            elif pipeline.after == "||":
                place = replace(outer, conditional=True)
                blames = []
            folder = shell.folder
            first = len(self.commands)
            status = self.pipeline(pipeline, shell, place if pipeline is pipelines[-1] else replace(place, tested=True))
            blames += status.blames
            if pipeline.after == "||":
                status = _Status()
            if shell.folder != folder and (not dependable or place.conditional != outer.conditional):
                folder_is_sure = False
            dependable = dependable and all(map(plain.hardly_fails, self.commands[first:]))
        if not folder_is_sure:
            shell.folder = shell.last_folder = None
        return _Status(status.proves, tuple(blames), status.exact)

    def pipeline(self, pipeline: Pipeline, shell: _Shell, place: _Place) -> _Status:
        if pipeline.negated:  # a later `$?` is not its own status, so nothing is concluded about it
            place = replace(place, conditional=True)
        if len(pipeline.stages) == 1:
            status = self.stage(pipeline.stages[0], shell, place)
            return _Status() if pipeline.negated else status
        statuses: list[_Status] = []
        writers: list[int] = []
        for stage in pipeline.stages:
            first = len(self.commands)
            statuses.append(self.stage(stage, replace(shell), place))
            own = [command.index for command in self.commands[first:] if command.captured == place.captured]
            if writers and own:
                self.commands[own[0]] = replace(self.commands[own[0]], piped_from=writers[-1])
                for index in writers:
                    self.commands[index] = replace(self.commands[index], piped_to=own[0])
            writers = [index for index in own if self.commands[index].piped_to is None]
        if pipeline.negated:
            return _Status()
        if not (shell.pipefail or pipeline.pipefail):
            return statuses[-1]
        return _Status(
            proves=tuple(index for status in statuses for index in status.proves),
            blames=tuple(index for status in statuses for index in status.blames),
            exact=all(status.exact for status in statuses),
        )

    def stage(self, stage: Stage, shell: _Shell, place: _Place) -> _Status:
        for body in stage.substitutions:
            inner = replace(place, captured=True, redirects=(), depth=place.depth + 1)
            self.block(body, replace(shell, exits_on_error=False), inner)
        if stage.kind == "simple":
            return self.simple(stage, shell, place)
        place = _inside(stage, place)
        if stage.kind == "braces":
            return self.block(stage.body, shell, place)
        if stage.kind == "subshell":
            return self.block(stage.body, replace(shell), place)
        inner_shell = replace(shell)
        place = replace(place, repeated=place.repeated or stage.repeats)
        inner_shell.assign(stage.assignments, surely=True)
        if stage.kind == "branch":
            self.block(stage.body[:1], inner_shell, replace(place, tested=True))
        body = stage.body[1:] if stage.kind == "branch" else stage.body
        first = len(self.commands)
        if stage.kind not in ("loop", "block"):
            # Arms follow one another in the body, so none may be taken to need the one before it.
            place = replace(place, conditional=True, tested=True)
        self.block(body, inner_shell, place)
        shell.may_have_stopped = inner_shell.may_have_stopped
        shell.may_have_passed = inner_shell.may_have_passed
        shell.variables = inner_shell.variables
        if inner_shell.folder != shell.folder:
            shell.folder = shell.last_folder = None
        return _Status(blames=tuple(range(first, len(self.commands))))

    def simple(self, stage: Stage, shell: _Shell, place: _Place) -> _Status:
        found = wrappers.unwrap(stage.words)
        words = stage.words[found.start :]
        if found.folder:
            folder = _moved(shell.folder, found.folder)
        else:
            folder = shell.folder
        if found.elsewhere:
            place = replace(place, elsewhere=True)
        if found.detached:
            place = replace(place, background=True)
        if found.fed or shell.may_have_stopped:
            place = replace(place, conditional=True)
        if script := wrappers.inner_script(words, stage.stdin):
            inner_shell = _Shell(folder, variables=shell.variables, language=script.shell)
            inner_shell.set_options(script.options)
            status = self.script(script.text, inner_shell, replace(_inside(stage, place), tested=False))
            if found.fed or found.detached:
                return _Status()
            return status
        if found.fed:
            words = [*(Word(word.text, word.literal and "{}" not in word.text) for word in words), FED]
        command = SimpleCommand(
            index=len(self.commands),
            program=wrappers.program_name(words[0]) if words else "",
            words=tuple(words),
            wrappers=tuple(stage.words[: found.start]),
            assignments=tuple(stage.assignments),
            variables=shell.variables,
            redirects=(*place.redirects, *stage.redirects),
            merges_errors=stage.merges_errors,
            stdin=stage.stdin,
            text=" ".join(stage.written),
            folder=folder,
            shell=shell.language,
            is_cmdlet=stage.is_cmdlet,
            elsewhere=place.elsewhere,
            needs=place.needs,
            conditional=place.conditional,
            background=place.background,
            repeated=place.repeated,
            captured=place.captured,
        )
        self.commands.append(command)
        _change_shell(command, shell)
        if found.detached:
            return _Status()
        return _Status((command.index,), (command.index,), exact=True)


def _inside(stage: Stage, place: _Place) -> _Place:
    shared = [replace(redirect, shared=True) for redirect in stage.redirects]
    return replace(place, redirects=(*place.redirects, *shared), depth=place.depth + 1)


def _is_one_step(pipelines: list[Pipeline]) -> bool:
    stages = pipelines[0].stages
    return len(pipelines) == 1 and (len(stages) > 1 or stages[0].kind != "braces")


def _is_failing_exit(words: list[Word] | tuple[Word, ...]) -> bool:
    return len(words) == 2 and words[0].text == "exit" and words[1].text.isdecimal() and words[1].text != "0"


def _ends_in_failing_exit(chain: Chain) -> bool:
    """As in `cd build || exit 1`."""
    last = chain.pipelines[-1]
    return last.after == "||" and len(last.stages) == 1 and _is_failing_exit(last.stages[0].words)


def _change_shell(command: SimpleCommand, shell: _Shell) -> None:
    if command.program in ("cd", "pushd"):
        targets = [word for word in command.words[1:] if word.text not in ("--", "-P", "-L")]
        target = targets[0] if targets else Word("~")
        if target.text == "-":
            folder = shell.last_folder
        else:
            folder = _moved(shell.folder, target)
        shell.folder, shell.last_folder = folder, shell.folder
    elif command.program == "popd":
        shell.folder = None
    elif not command.words:
        shell.assign(list(command.assignments), surely=not command.conditional)
    elif command.program == "set":
        shell.set_options(command.arguments)
    elif command.program in ("exit", "return"):
        shell.may_have_stopped = True
        shell.may_have_passed |= not _is_failing_exit(command.words)


def _moved(folder: str | None, target: Word) -> str | None:
    if not target.literal or target.text == "-":
        return None
    if folder is None and not paths.is_absolute(target.text):
        return None
    return paths.join(folder or ".", target.text)
