"""Keys that do not depend on the order in which a session's files or threads were read."""

from zlib import adler32, crc32

from toolrows.model.calls import Call, Message


class Keys:
    """A call is known by its id, and a message by its rank in its turn or sub-agent."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def new(self, entry: Call | Message) -> str:
        if isinstance(entry, Message):
            # A sub-agent's task may be read after its first words, from another file.
            is_task = entry.parent is not None and entry.kind == "prompt"
            stem = f"{'q' if is_task else 'm'}{entry.parent or entry.turn}"
            use = self._uses[stem] = self._uses.get(stem, 0) + 1
            return f"{stem}-{use}"
        # An id may hold anything, and a key has to be short and safe in an address.
        name = f"{entry.parent or ''}/{entry.id}".encode(errors="replace")
        stem = f"{crc32(name):08x}{adler32(name) % 251:02x}"
        use = self._uses[stem] = self._uses.get(stem, 0) + 1
        return stem if use == 1 else f"{stem}x{use}"
