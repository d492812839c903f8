"""What `Stream.feed` costs as a reply or a sub-agent grows."""

import time

from support import call, use

import toolrows


def _chunk(**delta):
    return {"id": "r", "choices": [{"delta": delta}]}


def text_deltas(count):
    return [_chunk(content="word ")] * count


def argument_deltas(count):
    pieces = ['{"content": "', *["word "] * count]
    return [_chunk(tool_calls=[{"index": 0, "id": "c", "function": {"arguments": piece}}]) for piece in pieces]


def sub_agent_calls(count):
    inner = [record for n in range(count) for record in call(str(n), "Read", {"file_path": str(n)})]
    return [use("agent", "Agent", {}), *(record | {"parent_tool_use_id": "agent"} for record in inner)]


KINDS = {"Text deltas": text_deltas, "Argument deltas": argument_deltas, "A sub-agent's calls": sub_agent_calls}


def seconds(events):
    stream, began = toolrows.Stream(), time.process_time()
    for event in events:
        stream.feed(event)
    stream.close()
    return time.process_time() - began
