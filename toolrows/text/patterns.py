"""Patterns that most runs never use. Compiling them all at import would slow every start."""

import re
from typing import Any, cast


class _Lazy:
    def __init__(self, source: str, flags: int) -> None:
        self._source = source
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        """Called only the first time that each method is asked for."""
        found = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, found)
        return found


def lazy(source: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.compile`, but the work is done at first use."""
    return cast("re.Pattern[str]", _Lazy(source, flags))
