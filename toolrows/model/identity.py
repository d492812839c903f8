"""What tells one conversation from another, where several are shown together. Keys are unique only within one."""


class Identity:
    """A conversation's name, which all its entries share. It changes while the first of them are arriving.

    It is no part of what an entry says, so it is not saved, and it never makes two entries differ.
    """

    def __init__(self) -> None:
        self.names: tuple[str, ...] = ()  # the present one, then those that a viewer may still know it by
        self.session = ""  # the id that the transcript gives itself

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Identity)

    def __hash__(self) -> int:
        return 0

    def __repr__(self) -> str:
        return "Identity()"


NAMELESS = Identity()
