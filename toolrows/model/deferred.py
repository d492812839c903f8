"""A part of a session that is worked out when it is first needed."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Deferred(Generic[T]):
    """`make` must give the same value whenever it is called. It may hold unmasked text, so it is never pickled."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make: Callable[[], T] | None = make
        self._value: T

    def get(self) -> T:
        if make := self._make:
            self._value = make()
            self._make = None
        return self._value

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Deferred) and self.get() == other.get())

    def __reduce__(self) -> tuple[Any, ...]:
        return ready, (self.get(),)


def ready(value: T) -> Deferred[T]:
    return Deferred(lambda: value)
