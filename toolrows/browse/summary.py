"""The summary and the net change as documents, whose entries lead to calls."""

from toolrows.browse.document import Document, Drawn, Entry, Outline
from toolrows.model.session import Row, Session
from toolrows.review.summary import summarise
from toolrows.writers.terminal import summary
from toolrows.writers.terminal.conversation import Writer
from toolrows.writers.terminal.lines import Line

Linked = tuple[Line, Row | None]


class Summary(Document[Linked]):
    empty = "Reading…"

    def __init__(self, writer: Writer) -> None:
        super().__init__()
        self.writer = writer

    def outline_of(self, session: Session, width: int) -> Outline[Linked]:
        return Outline(
            Entry(str(n), (line, None))
            for n, line in enumerate(line for line, _ in summary.lines(summarise(session), width))
        )

    def draw(self, entry: Entry[Linked], width: int) -> Drawn:
        return Drawn([entry.node[0]])
