import pytest
from workshop import Workshop

CART = """\
def total(items):
    amount = sum(item.price for item in items)
    return round(amount, 2)


def count(items):
    return len(list(items))
"""


@pytest.fixture
def shop(home):
    """A repository with one commit."""
    workshop = Workshop(home)
    workshop.write("cart.py", CART)
    workshop.write("notes.md", "Prices are in euros.\n")
    workshop.commit()
    return workshop
