"""Takes what a program hands over, decoded records or a framework's own objects, to the reader that knows it."""

from collections.abc import Mapping
from typing import Any

from toolrows import limits, opening
from toolrows.data import python, values
from toolrows.errors import Error
from toolrows.harnesses.harness import Sdk
from toolrows.harnesses.registry import HARNESSES
from toolrows.reading.feed import Feed
from toolrows.reading.sources import Source, errors_named

_BY_PACKAGE = {package: harness for harness in HARNESSES for package in harness.packages}
_WRAPPER_LEVELS = 6  # a framework may put its objects in tuples and mappings, so deep


class Intake:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._sdk: Sdk | None = None

    def take(self, value: Any) -> None:
        """Raises `Error`, before it has changed anything, for an object that no reader knows."""
        sdk = _sdk_in(value, _WRAPPER_LEVELS)
        if sdk and isinstance(value, list):
            for item in value:
                self.take(item)
        elif sdk and (records := sdk.records_of(value)) is not None:
            self._hand_over(sdk, records)
        elif self._sdk and type(value) is tuple and (records := self._sdk.records_of(value)) is not None:
            self._hand_over(self._sdk, records)  # one of its events that holds none of its objects
        elif isinstance(value, list | tuple):
            self._feed.record([self._decoded(item) for item in value])
        else:
            self._feed.record(self._decoded(value))

    def _hand_over(self, sdk: Sdk, records: list[Any]) -> None:
        self._sdk = sdk
        self._feed.hand_to(sdk.reader, values.plain(records))

    def _decoded(self, value: Any) -> Any:
        """A model API's own SDK has objects that dump as the API's records."""
        is_data = isinstance(value, (Mapping, list, tuple, *python.SCALARS))
        if not is_data and (isinstance(value, type) or not hasattr(value, "model_dump")):
            raise _not_understood(value)
        record = values.plain(values.pruned(value, limits.NESTING_LEVELS * 2))
        if is_data or opening.reader_for(values.obj(record)) or (self._feed.reader and "type" in values.obj(record)):
            return record
        raise _not_understood(value)


def source_of(finished: Any) -> Source:
    source = Source("the list", opening.reader_for)
    with errors_named(source.name):
        if finished != []:
            Intake(source.feed).take(finished)
    return source


def _sdk_in(value: Any, levels: int) -> Sdk | None:
    """The framework that the value, or the first object inside it, comes from."""
    if isinstance(value, python.SCALARS):
        return None
    if type(value) not in (dict, list, tuple):
        for kind in type(value).__mro__:
            if (harness := _BY_PACKAGE.get(python.package_of(kind))) and harness.sdk:
                return harness.sdk()
    if levels and isinstance(value, Mapping | list | tuple):
        for inner in value.values() if isinstance(value, Mapping) else value:
            if sdk := _sdk_in(inner, levels - 1):
                return sdk
    return None


def _not_understood(value: Any) -> Error:
    name = f"{type(value).__module__}.{type(value).__qualname__}".removeprefix("builtins.")
    return Error(f"was given an object of type {name}, which toolrows does not read")
