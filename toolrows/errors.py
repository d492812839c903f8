"""The one error that callers catch."""


class Error(Exception):
    """Input or a request that cannot be used. The message is one line that names the cause."""
