"""The history of some turns or calls only."""

from collections.abc import Container

from msgspec.structs import replace

from toolrows.model.history import FileHistory, FileLine, FileStep, History, KnownText

_LEFT_OUT = "also changed in a turn that is left out"


def over_turns(history: History, turns: Container[int]) -> History:
    narrowed = (_file(file, turns) for file in history.files)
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
        self.path, self.exists = file.path, file.existed
        self._text = file.text
        self._lines: list[FileLine] = list(file.text.lines)

    def apply(self, step: FileStep) -> None:
        if step.text is not None:
            self._text, self._lines = step.text, list(step.text.lines)
        for splice in step.splices:
            self._lines[splice.at : splice.at + splice.removed] = splice.added
        self.path = step.moves_to or self.path
        if step.sure:
            self.exists = not step.deletes

    def text(self) -> KnownText:
        return replace(self._text, lines=tuple(self._lines))


def _file(file: FileHistory, turns: Container[int]) -> FileHistory | None:
    chosen = [index for index, step in enumerate(file.steps) if step.turn in turns]
    if not chosen:
        return None
    replay = _Replay(file)
    for step in file.steps[: chosen[0]]:
        replay.apply(step)
    start = FileHistory(path=replay.path, existed=replay.exists, text=replay.text(), steps=())
    steps = []
    for index in range(chosen[0], chosen[-1] + 1):
        step = file.steps[index]
        replay.apply(step)
        if step.turn in turns:
            steps.append(step)
        elif file.steps[index + 1].turn in turns:
            gone = replay.exists is False
            steps.append(
                FileStep(turn=step.turn, text=replay.text(), deletes=gone, moves_to=replay.path, doubt=_LEFT_OUT)
            )
    return replace(start, steps=tuple(steps))
