"""Claude Code writes much into the user's turn that the user did not type. It marks that with tags."""

from collections.abc import Iterator

from msgspec import Struct

from toolrows.text.patterns import lazy

_FOR_THE_MODEL = ("system-reminder", "local-command-caveat", "total_tokens")
_CONTEXT = ("ide_opened_file", "ide_selection", "ide_diagnostics", "user-prompt-submit-hook", "session-start-hook")
_LEADING = lazy(rf"\s*<({'|'.join(_FOR_THE_MODEL + _CONTEXT)})>")
_PASTE = lazy(r'</?pasted_content id="[0-9a-f]{4}">\n?')

_SENDER_TAGS = (
    "teammate-message|cross-session-message|agent-message|coordinator-relay|remote-review|channel|slack-ping"
    "|slack-tag-message"
)
_MESSAGE = lazy(rf"<({_SENDER_TAGS})(\s[^>]{{0,2000}})?>")
_INTRODUCTION = lazy(r"(?:Another Claude|A peer) session sent a message[^\n]{0,100}:\s*")
_ATTRIBUTE = lazy(r'\b(\w{1,30})="([^"]*)"')


class PeerMessage(Struct, frozen=True, kw_only=True):
    label: str
    text: str


def inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def opens_with(text: str, *tags: str) -> bool:
    """A tag that never closes is something that the user typed."""
    return any(text.startswith(f"<{tag}>") and f"</{tag}>" in text for tag in tags)


def without_context(text: str) -> tuple[str, list[str]]:
    """The text itself, and what an editor or a hook put before it. Reminders for the model are left out."""
    if "</" not in text:
        return text.rstrip(), []
    context = []
    start, end = 0, len(text.rstrip())
    while opening := _LEADING.match(text, start):
        closing = f"</{opening[1]}>"
        closed_at = text.find(closing, opening.end())
        if closed_at < 0:
            break
        if opening[1] in _CONTEXT:
            context.append(text[opening.end() : closed_at].strip())
        start = closed_at + len(closing)
    while text.endswith("</system-reminder>", start, end):
        cut = text.rfind("\n<system-reminder>", start, end)
        if cut < 0:
            break
        end = cut
        while end > start and text[end - 1].isspace():
            end -= 1
    words = text[start:end].lstrip() if start else text[:end]
    return _PASTE.sub("", words), context


def peer_messages(text: str) -> list[PeerMessage]:
    """What teammates and other sessions sent, if that is what the text is."""
    introduction = _INTRODUCTION.match(text)
    start = introduction.end() if introduction else 0
    found = []
    if _MESSAGE.match(text, start):
        found = list(_tagged_messages(text, start))
    if introduction and not found:
        return [PeerMessage(label="Message from another session", text=text[start:])]
    return found


def _tagged_messages(text: str, position: int) -> Iterator[PeerMessage]:
    while opening := _MESSAGE.search(text, position):
        position = text.find(f"</{opening[1]}>", opening.end())
        if position < 0:
            return
        attributes = dict(_ATTRIBUTE.findall(opening[2] or ""))
        sender = attributes.get("teammate_id") or attributes.get("name") or attributes.get("from")
        label = f"Message from {sender or attributes.get('source') or 'another agent'}"
        if summary := attributes.get("summary"):
            label += f": {summary}"
        yield PeerMessage(label=label, text=text[opening.end() : position].strip())
