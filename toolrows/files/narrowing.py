"""The history of some turns or calls only."""

import sys
from collections.abc import Callable, Collection, Container, Iterable

from msgspec.structs import replace

from toolrows.files.net import renames
from toolrows.files.replay import Replay
from toolrows.model.history import FileHistory, FileLine, FileStep, History, KnownText, MaskedLine

_ALL_TURNS = range(sys.maxsize)
_LEFT_OUT = "also changed by a call that is left out"


def over_turns(history: History, turns: Collection[int]) -> History:
    """From the start of the first of these turns to the end of the last."""
    span = range(min(turns, default=0), max(turns, default=0) + 1)
    narrowed = (_file(file, lambda step: step.turn in turns, span) for file in history.files)
    return replace(
        history,
        files=tuple(file for file in narrowed if file),
        command_turns=tuple(turn for turn in history.command_turns if turn in turns),
        unread_turns=tuple(turn for turn in history.unread_turns if turn in turns),
    )


def over_calls(history: History, keys: Container[str | None]) -> History:
    """From just before the first of these calls to just after the last."""
    narrowed = (_over_calls(file, keys) for file in history.files)
    return replace(history, files=tuple(file for file in narrowed if file))


def _over_calls(file: FileHistory, keys: Container[str | None]) -> FileHistory | None:
    within = [index for index, step in enumerate(file.steps) if step.key in keys]
    if not within:
        return None
    end = within[-1] + 1
    # A change that the very next look at the file gave away may have been made during these calls.
    if end < len(file.steps) and file.steps[end].key is None and file.steps[end].turn == file.steps[end - 1].turn:
        end += 1
    return _between(file, lambda step: step.key is None or step.key in keys, range(within[0], end))


def of_calls(history: History, keys: Container[str | None]) -> History:
    """The files that one of these calls changed, without the steps of other calls."""
    changed = (file for file in history.files if any(step.key in keys for step in file.steps))
    narrowed = (_file(file, lambda step: step.key is None or step.key in keys, _ALL_TURNS) for file in changed)
    return replace(history, files=tuple(file for file in narrowed if file))


def of_files(history: History, takes: Callable[[list[str]], bool]) -> History:
    """The files that `takes` accepts by their first and last paths."""
    files = renames.by_path(history.files)
    return replace(history, files=tuple(file for file in files if takes([file.path, renames.last_path(file) or ""])))


def pieces(history: History, span_of: Callable[[FileStep], str | None]) -> dict[str, list[FileHistory]]:
    """For each span, the piece of each file that narrowing to it looks at. A file is replayed once for them all."""
    found: dict[str, list[FileHistory]] = {}
    for file in history.files:
        spans = list(map(span_of, file.steps))
        ends = {span: index + 1 for index, span in enumerate(spans) if span}
        replay = Replay(file)
        for index, (step, span) in enumerate(zip(file.steps, spans, strict=True)):
            if not ends:
                break
            if span and span in ends:
                steps = file.steps[index : ends.pop(span) + 1]  # `over_calls` looks one step further
                found.setdefault(span, []).append(replace(_as_it_stands(replay), steps=steps))
            replay.apply(step)
    return found


def _as_it_stands(replay: Replay) -> FileHistory:
    return FileHistory(path=replay.path, existed=replay.exists, text=replay.text(), steps=())


def to_lines(history: History, shown: Iterable[str]) -> History:
    """Forgets each line that the steps did not write, and that is not among those shown."""
    allowed = {line.strip() for line in shown}

    def kept(line: FileLine) -> FileLine:
        words = line.text if isinstance(line, MaskedLine) else line
        return line if words and words.strip() in allowed else None

    def text(known: KnownText) -> KnownText:
        return replace(known, lines=tuple(map(kept, known.lines)))

    def step(whole: FileStep) -> FileStep:
        return whole if whole.writes or whole.text is None else replace(whole, text=text(whole.text))

    files = (replace(file, text=text(file.text), steps=tuple(map(step, file.steps))) for file in history.files)
    return replace(history, files=tuple(files))


def _file(file: FileHistory, keeps: Callable[[FileStep], bool], span: range) -> FileHistory | None:
    if not any(map(keeps, file.steps)):
        return None
    within = [index for index, step in enumerate(file.steps) if step.turn in span]
    return _between(file, keeps, range(within[0], within[-1] + 1))


def _between(file: FileHistory, keeps: Callable[[FileStep], bool], within: range) -> FileHistory:
    """The steps at these indexes. Each run of those that are not kept becomes one doubt."""
    replay = Replay(file)
    for step in file.steps[: within[0]]:
        replay.apply(step)
    start = _as_it_stands(replay)
    steps = []
    for index in within:
        step = file.steps[index]
        replay.apply(step)
        if keeps(step):
            steps.append(step)
        elif index == within[-1] or keeps(file.steps[index + 1]):
            gone = replay.exists is False
            steps.append(
                FileStep(turn=step.turn, text=replay.text(), deletes=gone, moves_to=replay.path, doubt=_LEFT_OUT)
            )
    return replace(start, steps=tuple(steps))
