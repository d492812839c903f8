"""Tables from tool names to actions: the only place for tool names, argument keys and success phrases."""

from toolrows.harnesses import apis, claude, codex, custom, omnigent, opencode, pi
from toolrows.harnesses.files import restored
from toolrows.harnesses.table import Harness
from toolrows.model.actions import Action
from toolrows.model.calls import Call, Outcome

# For a call from no known harness, the first table that accepts it decides.
_ALL = (claude.HARNESS, codex.HARNESS, pi.HARNESS, opencode.HARNESS, omnigent.HARNESS, apis.HARNESS)
_BY_NAME = {harness.name: harness for harness in _ALL}
_OWN_FIRST = {own.name: (own, *(other for other in _ALL if other is not own)) for own in _ALL}
# These record other harnesses' calls as they are.
_VOICES = {h.name: (h,) for h in _ALL if h not in (omnigent.HARNESS, apis.HARNESS)}


def label(name: str) -> str:
    return _BY_NAME[name].label if name in _BY_NAME else name


def describe(call: Call, server: str | None, name: str) -> Action | None:
    """What a known tool did, or None. Another server's tool is never taken for a built-in one."""
    action = custom.describe(call, server, name) if custom.TOOLS else None
    if action is None and server is None:
        for harness in _OWN_FIRST.get(call.harness, _ALL):
            if (rule := harness.tools.get(name)) and (action := rule(call)):
                break
    return action and restored(call, action)


def ending(call: Call) -> Outcome | None:
    """The outcome that the harness's own wording gives a call that it did not run to its end."""
    for harness in _speakers(call):
        for outcome, wording in harness.endings:
            if wording.match(call.output or ""):
                return outcome
    return None


def unwrapped(call: Call, text: str) -> str:
    """A result without the text that the harness put around it for the model."""
    for harness in _speakers(call):
        text = harness.unwrap(text)
    return text


def _speakers(call: Call) -> tuple[Harness, ...]:
    return _VOICES.get(call.harness, _ALL)
