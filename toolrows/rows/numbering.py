"""Numbers a session's calls in the order in which they show."""

from msgspec.structs import replace

from toolrows.model.session import Item, Row


def numbered(items: tuple[Item, ...], first: int) -> tuple[tuple[Item, ...], int]:
    """The items with their rows numbered from `first`, and the next number. What is right already is kept as it is."""
    result = []
    number = first
    differs = False
    for item in items:
        if isinstance(item, Row):
            if item.items:
                inner, following = numbered(item.items, number + 1)
            else:
                inner = item.items
                following = number + 1
            if item.number != number or inner is not item.items:
                item = replace(item, number=number, items=inner)
                differs = True
            number = following
        result.append(item)
    return (tuple(result) if differs else items), number
