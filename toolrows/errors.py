"""Errors that a caller can act on."""


class Error(Exception):
    """Input or a request that cannot be used. The message is one line that names the cause."""


class UsageError(Error):
    """A command was given options that make no sense together."""


def reason_for(error: OSError) -> str:
    """The system's own words, to go inside a sentence."""
    return (error.strerror or str(error)).lower().removesuffix(".")
