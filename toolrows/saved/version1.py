"""Adds to an export of version 1 what version 2 holds. All that it did store stands as it is."""

from collections.abc import Callable
from itertools import count

import msgspec
from msgspec.structs import replace

from toolrows.data.values import obj, objects, string
from toolrows.model.calls import Call, Json, Message
from toolrows.model.session import Row
from toolrows.reading.keys import Keys
from toolrows.rows.build import build


def upgraded(document: Json, call_of: Callable[[Json, str], Call]) -> Json:
    harness, workspace = string(document.get("harness")), string(document.get("workspace")) or None
    keys, numbers = Keys(), count(1)

    def upgrade_items(holder: Json, turn: int, parent: str | None) -> list[Json]:
        items = []
        for saved in objects(holder.get("items")):
            entry = call_of(saved, harness) if saved["type"] == "call" else Message("notice", "")
            entry.turn, entry.parent = turn, parent
            item = saved | {"key": keys.new(entry)}
            if isinstance(entry, Call):
                item |= _how_it_showed(saved, build(entry, workspace, masker=None)) | {"number": next(numbers)}
                item["items"] = upgrade_items(saved, turn, item["key"])
            items.append(item)
        return items

    turns = []
    for turn in objects(document.get("turns")):
        models = {string(turn.get("model")): turn["usage"]} if turn.get("usage") else {}
        turns.append(turn | {"models": models, "items": upgrade_items(turn, turn["number"], None)})
    return document | {"turns": turns}


def _how_it_showed(saved: Json, row: Row) -> Json:
    """Version 1 has the title as plain text and no card, so the rules say how to style one and what the other is."""
    title, action = string(saved.get("title")), row.action
    parts = row.title_parts if row.title == title else _restyled(title, row)
    path = row.path
    if saved.get("changes"):
        files = objects(obj(saved["changes"]).get("files"))
        path = files[0]["path"] if len(files) == 1 else path
        action = replace(action, kind="edit", icon="edit", content=None)
    return {"title_parts": parts, "path": path, "action": msgspec.to_builtins(action)}


def _restyled(title: str, row: Row) -> list[tuple[str, str]]:
    verb = row.action.verb
    if verb and title.startswith(f"{verb} "):
        return [("verb", verb), ("text", title[len(verb) :])]
    return [("text", title)]
