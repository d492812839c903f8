"""Which ids of calls can tell one conversation from another."""

from toolrows.text.patterns import lazy

# The second is the end of a UUID, or a time in milliseconds.
_RANDOM = lazy(r"[A-Za-z0-9]{16}|[0-9a-f]{12}")


def is_random(call_id: str) -> bool:
    """Unlike a counter, such as `item_0` or `functions.read_file:0`, which every run repeats."""
    return bool(_RANDOM.search(call_id))
