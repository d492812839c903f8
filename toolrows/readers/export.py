"""toolrows' own JSON export, so that a saved one opens like any transcript."""

from typing import get_args

from toolrows.data import content
from toolrows.data.values import integer, number, obj, objects, string
from toolrows.errors import Error
from toolrows.model.calls import Call, Image, Json, Message, MessageKind, Outcome
from toolrows.model.session import TurnState, Usage
from toolrows.reading.reader import Reader
from toolrows.reading.transcript import Place

_NEWEST_VERSION = 1


class ExportReader(Reader):
    harness = ""

    def read(self, record: Json) -> None:
        log = self.log
        if (integer(record.get("version")) or 0) > _NEWEST_VERSION:
            raise Error(f"is version {record['version']} of the JSON export, which needs a newer toolrows")
        log.id, log.harness, log.title = (string(record.get(key)) for key in ("id", "harness", "title"))
        log.workspace = string(record.get("workspace")) or None
        for warning in record.get("warnings") or ():
            log.warnings.add(string(warning), where="")
        for saved in objects(record.get("turns")):
            turn = log.start_turn()
            self._items(saved, turn)
            usage = obj(saved.get("usage"))
            spent = Usage(*(integer(usage.get(key)) or 0 for key in Usage._fields)) if usage else None
            log.spend("turn", string(saved.get("model")), spent)
            turn.state = saved["state"] if saved.get("state") in get_args(TurnState) else "done"
            log.left_running = turn.state == "live"

    def _items(self, holder: Json, place: Place) -> None:
        for item in objects(holder.get("items")):
            entry = _call(item) if item.get("type") == "call" else _message(item)
            entry.at, entry.images = number(item.get("at")), _images(item)
            if isinstance(entry, Call):
                self._items(item, self.log.add(entry, place))
            else:
                self.log.add(entry, place)
            entry.rewound = item.get("rewound") is True


def _message(item: Json) -> Message:
    kind: MessageKind = item["type"] if item.get("type") in get_args(MessageKind) else "notice"
    return Message(kind, string(item.get("text")), string(item.get("detail")))


def _call(item: Json) -> Call:
    recorded = obj(item.get("recorded"))
    call = Call(string(item.get("id")), string(item.get("tool")), item.get("arguments"))
    call.server, call.name, call.cwd = (string(recorded.get(key)) or None for key in ("server", "name", "cwd"))
    call.output = None if item.get("output") is None else string(item["output"])
    if "output" in recorded:
        call.full_output, call.output = call.output, None if recorded["output"] is None else string(recorded["output"])
    call.state = item["outcome"] if item.get("outcome") in get_args(Outcome) else "no_output"
    call.exit_code, call.duration_ms = integer(item.get("exit_code")), number(item.get("duration_ms"))
    call.ended, call.by_user = number(item.get("ended")), item.get("by_user") is True
    call.is_error = recorded["is_error"] if type(recorded.get("is_error")) is bool else None
    call.notes = tuple(map(string, item.get("notes") or ()))
    call.details = {"saved_changes": item.get("changes")}
    return call


def _images(item: Json) -> tuple[Image, ...]:
    found = (
        content.image(string(one.get("media_type")), string(one.get("data"))) for one in objects(item.get("images"))
    )
    return tuple(filter(None, found))
