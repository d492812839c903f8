"""Tells what a turn already holds from what is new, when a request gives the whole conversation again."""

from toolrows.model.calls import Call, Message, MessageKind


def _squeezed(text: str) -> str:
    return "".join(text.split())


class Earlier:
    """Each entry can stand for one repeat only, and texts are taken in their order."""

    def __init__(self, entries: list[Call | Message]) -> None:
        self._calls = [entry for entry in entries if isinstance(entry, Call)]
        self._texts: dict[MessageKind, list[str]] = {}
        for entry in entries:
            if isinstance(entry, Message):
                self._texts.setdefault(entry.kind, []).append(_squeezed(entry.text))

    def take_call(self, call: Call) -> Call | None:
        for position, known in enumerate(self._calls):
            if call.id in (known.id, "") and (known.tool, known.arguments) == (call.tool, call.arguments):
                return self._calls.pop(position)
        return None

    def take_compaction(self) -> bool:
        return bool(self._texts.get("compaction")) and bool(self._texts["compaction"].pop())

    def take_text(self, kind: MessageKind, text: str) -> bool:
        """A history may join the parts that a stream kept apart, and leaves out an attempt that failed."""
        texts = self._texts.get(kind, [])
        wanted = _squeezed(text)
        for first in range(len(texts)):
            position = 0
            end = first
            while end < len(texts) and position < len(wanted) and wanted.startswith(texts[end], position):
                position = position + len(texts[end])
                end = end + 1
            if position == len(wanted):
                del texts[:end]
                return True
        return False
