"""Masks a finished history line for line, so that a changed secret is still a changed line."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from msgspec.structs import replace

from toolrows.files.replay import Replay
from toolrows.model.history import FileHistory, FileLine, FileStep, History, KnownText, MaskedLine

Mask = Callable[[str], str]  # it keeps every line in its place


def masked(history: History, mask: Mask) -> History:
    """A line is masked in the same way wherever it occurs, as a file may take the place of another."""
    secret_lines: dict[FileLine, MaskedLine] = {}
    first_number = history.masked_lines  # a saved history is masked again, by rules that may be newer
    for file in history.files:
        passages = dict.fromkeys(tuple(filter(None, passage)) for passage in _passages(file))  # unseen lines are None
        lines = list(chain.from_iterable(passages))
        for line, shown in _masked_lines(lines, mask):
            secret_lines.setdefault(line, MaskedLine(shown, first_number + len(secret_lines)))
    if not secret_lines:
        return history
    files = tuple([_file(file, secret_lines) for file in history.files])
    return replace(history, files=files, masked_lines=first_number + len(secret_lines))


def _passages(file: FileHistory) -> Iterator[Sequence[FileLine]]:
    """Every line, among its neighbours: a line of a private key is known only by those around it."""
    yield file.text.lines
    replay = Replay(file)
    added: list[FileLine] = []  # since the last text, each run after the line above it
    for step in file.steps:
        if step.text is not None:
            if added:
                yield from (added, replay.part.lines)
            yield step.text.lines
            added = []
        for splice in step.splices:
            before = replay.part.lines if step.text is None else step.text.lines
            added += [*before[max(splice.at - 1, 0) : splice.at], *splice.added]
        replay.apply(step)
    if added:
        yield from (added, replay.part.lines)


def _masked_lines(lines: Sequence[FileLine], mask: Mask) -> Iterator[tuple[str, str]]:
    known = [line for line in lines if type(line) is str]
    text = "".join(known)
    if text.count("\n") < len(known):  # some version lacks its final newline
        text = "".join([line if line[-1] == "\n" else line + "\n" for line in known])
    if not known or (hidden := mask(text)) == text:
        return
    for line, shown in zip(known, hidden.split("\n"), strict=False):
        if shown != line.removesuffix("\n"):
            yield line, shown + "\n" * line.endswith("\n")


def _file(file: FileHistory, secret_lines: dict[FileLine, MaskedLine]) -> FileHistory:
    def lines(plain: tuple[FileLine, ...]) -> tuple[FileLine, ...]:
        if secret_lines.keys().isdisjoint(plain):
            return plain
        return tuple([secret_lines.get(line, line) for line in plain])

    def text(plain: KnownText) -> KnownText:
        return replace(plain, lines=lines(plain.lines))

    def step(plain: FileStep) -> FileStep:
        splices = tuple([replace(splice, added=lines(splice.added)) for splice in plain.splices])
        return replace(plain, text=plain.text and text(plain.text), splices=splices)

    return replace(file, text=text(file.text), steps=tuple(map(step, file.steps)))
