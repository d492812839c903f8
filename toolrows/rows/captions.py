"""The lines of text that name and describe a session or a turn."""

from toolrows.model.session import Session, Turn
from toolrows.model.usage import Tokens, Usage, by_model, in_all
from toolrows.text import paths, words


def title(recorded: str) -> str:
    """What a session is called, even if nothing in it gives a name."""
    return recorded or "Session"


def facts(session: Session, calls: int) -> list[str]:
    """The line under a session's title."""
    worked = session.duration_ms
    parts = [
        session.harness_label,
        project(session.workspace),
        _turns(session),
        words.count(calls, "call"),
        words.elapsed(worked) if worked else "",
        "filtered" if session.filtered else "",
    ]
    return list(filter(None, parts))


def _turns(session: Session) -> str:
    if session.left_out == "turns" and len(session.turns) == 1:
        return f"turn {session.turns[0].number}"
    return words.count(len(session.turns), "turn")


def project(workspace: str | None) -> str:
    """The workspace's name. A worktree's may be as bare as "1", so its project's name goes before it."""
    folder, name = paths.split(workspace or "")
    name = name.rstrip("/\\")
    *above, holder = paths.from_home(folder).replace("\\", "/").rstrip("/").split("/")
    if not holder.endswith("worktrees"):
        return name
    # The project is named as in `shop-worktrees`, or else is the nearest folder above that is not hidden.
    for owner in (holder.removesuffix("worktrees").rstrip("-_."), *reversed(above)):
        if owner and not owner.startswith((".", "~")):
            return f"{owner}/{name}"
    return f"{holder}/{name}"


def remarks(session: Session) -> list[str]:
    """What a reader should know about how the session was read."""
    texts = list(session.warnings)
    if session.masked:
        texts.append(f"{words.count(session.masked, 'secret')} masked")
    return texts


def heading(turn: Turn) -> str:
    if turn.prompt is None:
        return "No prompt recorded"
    return words.one_line(turn.prompt.text[:1000].replace("`", ""), 120) or "Image"


def turn_facts(turn: Turn) -> str:
    """A turn's number, and what it took."""
    return " · ".join([f"Turn {turn.number}", *effort(turn)])


def effort(turn: Turn) -> list[str]:
    parts = []
    if turn.duration_ms:
        parts.append(words.elapsed(turn.duration_ms))
    if calls := len(turn.rows):
        parts.append(words.count(calls, "call"))
    if turn.usage:
        parts.append(f"{words.amount(sum(turn.usage))} tokens")
    return parts


def spending(turns: tuple[Turn, ...]) -> str:
    """The models and tokens of some turns."""
    parts = list(dict.fromkeys(turn.model for turn in turns if turn.model))
    if usage := in_all(by_model(spent for turn in turns for spent in turn.models.items())):
        parts.append(tokens(usage))
    return " · ".join(parts)


def tokens(spent: Usage | Tokens) -> str:
    text = f"{words.amount(spent.input)} tokens in, {words.amount(spent.output)} out"
    if spent.cached:
        return f"{text}, {words.amount(spent.cached)} cached"
    return text


def loss(turn: Turn) -> str:
    """What a live view says when this turn has been undone or overwritten."""
    return f"No longer in the transcript: “{words.one_line(heading(turn), 40)}” and all after it"
