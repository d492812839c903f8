"""Asks the right harness's table what a call did, and what its result's wording means."""

from functools import cache

from msgspec.structs import replace

from toolrows.data import results
from toolrows.diffs import compare
from toolrows.harnesses import custom, names
from toolrows.harnesses.registry import BY_NAME, HARNESSES
from toolrows.model.actions import Action, Described, Edits
from toolrows.model.calls import Call, Outcome
from toolrows.tools.table import ToolTable

_NO_TABLE = ToolTable(rules={})


@cache
def _tables(harness: str) -> tuple[ToolTable, ...]:
    """A harness's own table, and then the others if its calls may be theirs."""
    own = BY_NAME.get(harness)
    if own and not own.borrows_tools:
        return (own.tools(),)
    others = [other for other in HARNESSES if other is not own]
    return tuple(one.tools() for one in ([own, *others] if own else others))


def describe(call: Call, server: str | None, name: str) -> Action | None:
    """What a known tool did, or None. Another server's tool is never taken for a built-in one."""
    registered = custom.find(call, server, name) if custom.TOOLS else None
    action = None
    if registered and registered.like:
        action = _built_in(registered.as_built_in(call), registered.like)
    if action is None and isinstance(call.evidence, Described):
        action = replace(call.evidence.action)
    if action is None and server is None:
        action = _built_in(call, name)
    if action and isinstance(action.content, Edits) and call.output:
        action.content = _as_worded(call, action, action.content)
    if registered:
        action = action or Action(icon="plug" if server else "wrench")
        registered.adjust(action, call)
    return action


def _built_in(call: Call, name: str) -> Action | None:
    owner = names.owner(call)
    for position, table in enumerate(_tables(owner)):
        rule = table.rules.get(name)
        is_own = position == 0 and owner in BY_NAME
        if rule and (is_own or table.lends(name, call.arguments)) and (action := rule(call)):
            return action
    return None


def _as_worded(call: Call, action: Action, changes: Edits) -> Edits:
    """Adds what only the words of an edit's result say: that it was applied, or that the file is new."""
    unflagged = not changes.confirmed and call.is_error is None
    overwrites = [file.change for file in changes.files] == ["written"]
    if not unflagged and not overwrites:
        return changes
    words = results.opened(action.text or unwrapped(call, call.output or ""))[1].lstrip()
    tables = _tables(call.harness)
    created = any(table.says_created.match(words) for table in tables)
    if created and overwrites:
        changes = replace(changes, files=(compare.as_added(changes.files[0]),))
    if unflagged and (created or any(table.says_applied.match(words) for table in tables)):
        changes = replace(changes, confirmed=True)
    return changes


def ending(call: Call) -> Outcome | None:
    """The outcome that the harness's own wording gives a call that it did not run to its end."""
    for table in _tables(call.harness):
        for outcome, wording in table.endings:
            if wording.match(call.output or ""):
                return outcome
    return None


def never_started(call: Call) -> bool:
    if call.unapproved:
        return True
    return any(table.says_never_started.match(call.output or "") for table in _tables(call.harness))


def own_table(call: Call) -> ToolTable:
    """An application's tool of the same name keeps none of a harness's promises, so it has an empty table."""
    own = BY_NAME.get(call.harness)
    return own.tools() if own else _NO_TABLE


def unwrapped(call: Call, text: str) -> str:
    """A result without the text that the harness put around it for the model."""
    for table in _tables(call.harness):
        text = table.unwrap(text)
    return text


def ends_in_remark(call: Call, listing: str) -> bool:
    """Whether the last paragraph of a file's listing is the tool's own."""
    start = listing.rfind("\n") + 1
    is_paragraph = start > 1 and listing[start - 2] == "\n"
    return is_paragraph and any(table.closing_remark.match(listing, start) for table in _tables(call.harness))
