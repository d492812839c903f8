"""The history of some turns or calls only."""

from collections.abc import Collection, Container

from msgspec.structs import replace

from toolrows.model.history import FileHistory, FileLine, FileStep, History, KnownText

_LEFT_OUT = "also changed in a turn that is left out"


def over_turns(history: History, turns: Collection[int]) -> History:
    """From the start of the first of these turns to the end of the last."""
    span = range(min(turns, default=0), max(turns, default=0) + 1)
    narrowed = (_file(file, turns, span) for file in history.files)
    return replace(
        history,
        files=tuple(file for file in narrowed if file),
        command_turns=tuple(turn for turn in history.command_turns if turn in turns),
    )


def of_calls(history: History, keys: Container[str | None]) -> History:
    """The files that one of these calls changed, each with all its steps."""
    return replace(history, files=tuple(file for file in history.files if any(step.key in keys for step in file.steps)))


class _Replay:
    def __init__(self, file: FileHistory) -> None:
        self.path = file.path
        self.exists = file.existed
        self._text = file.text
        self._lines: list[FileLine] = list(file.text.lines)

    def apply(self, step: FileStep) -> None:
        if step.text is not None:
            self._text = step.text
            self._lines = list(step.text.lines)
        for splice in step.splices:
            self._lines[splice.at : splice.at + splice.removed] = splice.added
        self.path = step.moves_to or self.path
        if step.sure:
            self.exists = not step.deletes

    def text(self) -> KnownText:
        return replace(self._text, lines=tuple(self._lines))


def _file(file: FileHistory, turns: Container[int], span: range) -> FileHistory | None:
    if not any(step.turn in turns for step in file.steps):
        return None
    within = [index for index, step in enumerate(file.steps) if step.turn in span]
    replay = _Replay(file)
    for step in file.steps[: within[0]]:
        replay.apply(step)
    start = FileHistory(path=replay.path, existed=replay.exists, text=replay.text(), steps=())
    steps = []
    for index in range(within[0], within[-1] + 1):
        step = file.steps[index]
        replay.apply(step)
        if step.turn in turns:
            steps.append(step)
        elif index == within[-1] or file.steps[index + 1].turn in turns:
            gone = replay.exists is False
            steps.append(
                FileStep(turn=step.turn, text=replay.text(), deletes=gone, moves_to=replay.path, doubt=_LEFT_OUT)
            )
    return replace(start, steps=tuple(steps))
