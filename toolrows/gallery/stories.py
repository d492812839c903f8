"""Stories: small named examples, one TOML file each. The gallery, the snapshots and the browser tests share them."""

import tomllib
from typing import Any

import msgspec
from msgspec.structs import replace

from toolrows import api, resources
from toolrows.model.session import Row, Session, Turn
from toolrows.stream import Stream
from toolrows.verdict.reviewer import REVIEWER


class Story(msgspec.Struct, forbid_unknown_fields=True):
    title: str
    about: str
    rows: list[str]  # what must come out: each row's title, counts, tag and any outcome but ok, joined by " | "
    calls: list[dict[str, Any]] = []  # the arguments of `toolrows.row`
    transcript: str = ""  # or records in any format
    live: bool = False  # the transcript has not ended
    net: bool = False  # it shows the net change in place of the conversation
    opened: bool = True
    name: str = ""
    group: str = ""
    source: str = ""

    def shown(self) -> Session | list[Row]:
        if not self.transcript:
            return [_row(call, f"call-{n}") for n, call in enumerate(self.calls, 1)]
        stream = Stream()
        stream.feed(self.transcript)
        if not self.live:
            stream.close()
        return stream.session

    def session(self) -> Session:
        shown = self.shown()
        if isinstance(shown, Session):
            return shown
        return Session((Turn(1, tuple(shown)),), REVIEWER, title=self.title)


def _row(call: dict[str, Any], call_id: str) -> Row:
    return api.row(**call, id=call_id, workspace="/home/dev/greeter")


def stories() -> list[Story]:
    """A story's folder is its group."""
    found = []
    for path in sorted(resources.folder("stories").glob("*/*.toml")):
        text = path.read_text(encoding="utf-8")
        group = path.parent.name.partition("-")[2]
        story = msgspec.convert(tomllib.loads(text), Story)
        source = story.transcript or text[text.index("[[calls]]") :]
        found.append(
            replace(story, name=f"{group}-{path.stem}", group=group.replace("-", " ").capitalize(), source=source)
        )
    return found
