"""Messages that arrive while the agent works wait in a queue.

One that is dequeued becomes a `user` record. One that is removed was given to the model in mid-turn, and the queue's
records may be its only trace. Newer releases also write an attachment for it.
"""

from collections import Counter
from typing import Literal

from toolrows.data.content import flatten
from toolrows.model.calls import Json


class Queue:
    def __init__(self) -> None:
        self._waiting: list[str] = []
        self._balance: Counter[str] = Counter()  # deliveries told by the queue, less those told by attachments

    def apply(self, record: Json) -> str:
        """Returns the message that this operation removed, if it is a removal."""
        operation = record.get("operation")
        text = flatten(record.get("content"))[0]
        if operation == "enqueue":
            self._waiting.append(text)
        elif operation == "dequeue":
            self._take(text, mid_turn=False)
        elif operation == "remove":
            return self._take(text, mid_turn=True)
        elif operation in ("popAll", "popOne"):  # taken back into the editor
            self._take(text, mid_turn=False)
        return ""

    def left_over(self) -> list[str]:
        """What the user typed and no record has taken, as when the program was killed."""
        typed = [text for text in self._waiting if text.strip() and not text.startswith(("/", "<"))]
        return [text for text in typed if self._balance[text.strip()] >= 0]

    def is_first_record(self, text: str, told_by: Literal["queue", "attachment"]) -> bool:
        """False for the second record of one delivery. The queue has no ids: it knows a message by its text."""
        step = 1 if told_by == "queue" else -1
        self._balance[text.strip()] += step
        return self._balance[text.strip()] * step > 0

    def _take(self, text: str, *, mid_turn: bool) -> str:
        """Older releases do not say which message went, so it is the one that was next."""
        if not text:
            candidates = [one for one in self._waiting if not (mid_turn and one.startswith("/"))]
            typed = [one for one in candidates if not one.startswith("<task-notification>")]
            text = next(iter(typed or candidates), "")
        if text in self._waiting:
            self._waiting.remove(text)
        return text
