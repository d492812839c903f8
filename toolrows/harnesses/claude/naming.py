"""A session's title, from the best of the names that it was given."""

from toolrows.data.values import string
from toolrows.model.calls import Json
from toolrows.reading.transcript import Transcript

_KEYS = ("summary", "aiTitle", "customTitle")  # each outranks those before it


class Naming:
    def __init__(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self._rank = -1
        # A summary names the last record that it covers, which is often another session's.
        self.awaited: dict[str, Json] = {}

    def read(self, record: Json) -> None:
        for rank, key in enumerate(_KEYS):
            if string(record.get(key)) and rank >= self._rank:
                self.transcript.title = record[key]
                self._rank = rank
