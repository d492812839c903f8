"""A file's lines under the calls that wrote them, or one line with all that explains it."""

from collections.abc import Iterator
from datetime import UTC, datetime

from msgspec.structs import replace
from rich.segment import Segment

from toolrows.files.net import captions
from toolrows.model.blocks import Code
from toolrows.repository.blame import BlamedLine, runs
from toolrows.repository.ranges import short
from toolrows.repository.writings import Author
from toolrows.rows.captions import title
from toolrows.text import words
from toolrows.writers.terminal import theme
from toolrows.writers.terminal.cards import Painter
from toolrows.writers.terminal.conversation import Writer
from toolrows.writers.terminal.segments import Line, clip, hang, piece


def listing(path: str, lines: list[BlamedLine], painter: Painter, width: int) -> Iterator[Line]:
    for run in runs(lines):
        yield clip(_heading(run), width)
        yield from _code(path, run, painter, width, digits=len(str(lines[-1].number)))
    authors = [line.author for line in lines if line.author]
    sessions = {id(author.session): author for author in authors}
    yield []
    yield [Segment(f"{len(authors):,} of {words.count(len(lines), 'line')} by a known call", theme.BOLD)]
    for author in sessions.values():
        yield clip(_session(author), width)


def explained(path: str, line: BlamedLine, writer: Writer, command: str, width: int) -> Iterator[Line]:
    assert line.author
    yield clip([piece(f"{path}:{line.number}", theme.BOLD), Segment(f" · {_commits([line])}", theme.DIM)], width)
    yield from _code(path, [line], writer.painter, width, digits=0)
    yield []
    yield clip(_session(line.author), width)
    yield from writer.call(line.author.origin, width)
    yield []
    yield [piece(command, theme.CODE)]


def _heading(run: list[BlamedLine]) -> Line:
    commits = Segment(_commits(run), theme.DIM)
    author = run[0].author
    if author is None:
        return [commits, Segment(f" · {captions.NO_CALL}", theme.DIM)]
    origin = author.origin
    call = piece(origin.label, theme.ACCENT)
    return [commits, Segment(" · ", theme.DIM), call, piece(f" · {captions.reason(origin)}", theme.DIM)]


def _commits(run: list[BlamedLine]) -> str:
    first, *others = dict.fromkeys(short(line.commit) or "not committed" for line in run)
    return f"{first} +{len(others)}" if others else first


def _code(path: str, run: list[BlamedLine], painter: Painter, width: int, *, digits: int) -> Iterator[Line]:
    """The numbers of all runs end in one column."""
    block = Code("\n".join(line.text for line in run), path, run[0].number)
    indent = 2 + max(digits - len(str(run[-1].number + 1)), -1)
    drawn = replace(painter, full=True).block(block, width - indent, painter.colours is not None)
    return hang([Segment(" " * indent)], drawn)


def _session(author: Author) -> Line:
    session = author.session
    about = [session.harness_label]
    if author.seconds:
        about.append(words.local_time(datetime.fromtimestamp(author.seconds, UTC)))
    about.append(title(session.title))
    return [piece(author.origin.session, theme.ACCENT), piece(f"  {' · '.join(about)}", theme.DIM)]
