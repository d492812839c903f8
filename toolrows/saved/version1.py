"""Adds to an export of version 1 what version 2 holds. All that it did store stands as it is."""

from collections.abc import Callable
from itertools import count

import msgspec
from msgspec.structs import replace

from toolrows.data.values import obj, objects, string
from toolrows.facts.interpret import interpret
from toolrows.model.calls import Call, Json, Message
from toolrows.model.session import Row
from toolrows.reading.keys import Keys
from toolrows.rows.build import build


def upgraded(document: Json, call_of: Callable[[Json, str], Call]) -> Json:
    harness = string(document.get("harness"))
    workspace = string(document.get("workspace")) or None
    keys = Keys()
    numbers = count(1)

    def upgrade_items(holder: Json, turn: int, parent: str | None) -> list[Json]:
        items = []
        for saved in objects(holder.get("items")):
            if saved["type"] == "call":
                entry: Call | Message = call_of(saved, harness)
            else:
                entry = Message("notice", "")
            entry.turn = turn
            entry.parent = parent
            item = saved | {"key": keys.new(entry)}
            if isinstance(entry, Call):
                item |= _how_it_showed(saved, build(interpret(entry, workspace))) | {"number": next(numbers)}
                item["items"] = upgrade_items(saved, turn, item["key"])
            items.append(item)
        return items

    turns = []
    for turn in objects(document.get("turns")):
        models = {}
        if turn.get("usage"):
            models = {string(turn.get("model")): turn["usage"]}
        turns.append(turn | {"models": models, "items": upgrade_items(turn, turn["number"], None)})
    return document | {"turns": turns}


def _how_it_showed(saved: Json, row: Row) -> Json:
    """Version 1 has the title as plain text and no card, so the rules say how to style one and what the other is."""
    title = string(saved.get("title"))
    action = row.action
    parts = row.title_parts if row.title == title else _restyled(title, row)
    path = row.path
    if saved.get("changes"):
        files = objects(obj(saved["changes"]).get("files"))
        if len(files) == 1:
            path = files[0]["path"]
        action = replace(action, kind="edit", icon="edit", content=None)
    return {"title_parts": parts, "path": path, "action": msgspec.to_builtins(action)}


def _restyled(title: str, row: Row) -> list[tuple[str, str]]:
    verb = row.action.verb
    if verb and title.startswith(f"{verb} "):
        return [("verb", verb), ("text", title[len(verb) :])]
    return [("text", title)]
