"""The branches of a Pi session."""

from toolrows.model.calls import Call, Message
from toolrows.reading.transcript import Transcript


class Tree:
    """Keeps entries marked as rewound unless they lie between the root and the newest entry."""

    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.nodes: dict[str, tuple[str, list[Call | Message]]] = {}
        self.path: dict[str, None] = {}

    def grow(self, node: str, parent: str, entries: list[Call | Message]) -> None:
        if parent in self.nodes or not parent:  # a parent that is missing was lost, not abandoned
            regained: dict[str, None] = {}
            fork = parent
            while fork in self.nodes and fork not in self.path and fork not in regained:
                regained[fork] = None
                fork = self.nodes[fork][0]
            while self.path and next(reversed(self.path)) != fork:
                self.transcript.rewind(self.nodes[self.path.popitem()[0]][1])
            for again in reversed(regained):
                self.path[again] = None
                self.transcript.rewind(self.nodes[again][1], rewound=False)
        else:
            parent = next(reversed(self.path), "")
        self.nodes[node] = parent, entries
        self.path[node] = None
