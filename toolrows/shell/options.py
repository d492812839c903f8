"""Tells a command's options from its operands."""

from collections.abc import Sequence

from toolrows.shell.commands import Word


def operands(arguments: Sequence[Word], *, valued: str = "") -> list[Word]:
    """The words that are not options. `valued` lists the options that take the next word as their value."""
    found: list[Word] = []
    takes_value = valued.split()
    remaining = iter(arguments)
    for word in remaining:
        if word.text == "--":
            found += remaining
        elif word.text in takes_value:
            next(remaining, None)
        elif not word.text.startswith("-"):
            found.append(word)
    return found


def has(arguments: Sequence[str], options: str) -> bool:
    """Whether one of these options is given. A single letter also counts inside a cluster, as `-f` does in `-rf`."""
    wanted = options.split()
    for argument in arguments:
        if argument == "--":
            break
        if argument.partition("=")[0] in wanted:
            return True
        is_cluster = argument.startswith("-") and argument[1:].isalpha()
        if is_cluster and any(f"-{letter}" in wanted for letter in argument[1:]):
            return True
    return False
