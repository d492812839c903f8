"""Chooses sessions of each size, and makes the large ones by repeating a smaller one."""

import json
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from support import recording

import toolrows

MB = 1_000_000
DEFAULTS = {
    "claude": "claude/1.0.128/edits/*.jsonl",
    "codex": "codex/0.177.4/code-mode/*.jsonl",
    "pi": "pi/1.11.0/edits.jsonl",
    "opencode": "opencode/1.1.65/stream.export.json",
}
THIS, PREVIOUS, YEAR = "~this~", "~previous~", "~year~"


def marked(value, key=""):
    """The value with a blank wherever a repeat has to differ: in ids, in years and in long texts."""
    if isinstance(value, dict):
        return {name: marked(inner, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [marked(inner, key) for inner in value]
    if not isinstance(value, str) or key.lower() in ("sessionid", "session_id", "modelid", "agentid"):
        return value
    if key == "timestamp":
        return YEAR + value[4:]
    prose = len(value) > 200 and key in ("text", "thinking", "content", "output") and value[0] not in "{[<"
    return value + THIS if prose or re.search("(?i)id$", key) else value


def repeated(source, target, size):
    if source.suffix == ".json":
        whole = json.loads(source.read_bytes())
        laid_out = json.dumps(
            {"info": whole["info"], "messages": marked(whole["messages"])}, indent=2, ensure_ascii=False
        )
        head, opening, body = laid_out.removesuffix("\n  ]\n}").partition('\n  "messages": [')
        head, joint, tail = head + opening, ",", "\n  ]\n}\n"
    else:
        records = [json.loads(line) for line in source.read_bytes().split(b"\n") if line.strip()]
        headers = [record for record in records if record.get("type") in ("session", "session_meta")]
        records = [marked(record) for record in records if record not in headers]
        for own, parent in (("uuid", "parentUuid"), ("id", "parentId")):
            chain = [record for record in records if parent in record and not record.get("isSidechain")]
            if chain:
                chain[0][parent] = chain[-1][own].replace(THIS, PREVIOUS)
        head, body = (
            "".join(json.dumps(r, ensure_ascii=False, separators=(",", ":")) + "\n" for r in part)
            for part in (headers[:1], records)
        )
        joint = tail = ""
    with target.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.write(head)
        for n in range(max(round(size / len(body.encode(errors="replace"))), 1)):
            filled = body.replace(THIS, f"x{n}").replace(PREVIOUS, f"x{n - 1}").replace(YEAR, str(2026 + n % 7000))
            if n:
                file.write(joint)
            file.write(filled)
        file.write(tail)
    return target


class RealSession(NamedTuple):
    path: Path
    size: int
    edits: int


def real_sessions(folder):
    found = {harness: [] for harness in DEFAULTS}
    for path in sorted(folder.rglob("*.json*")):
        if not path.name.startswith("agent-") and path.suffix in (".json", ".jsonl") and path.stat().st_size < 5 * MB:
            try:
                session = toolrows.load(path)
            except toolrows.Error:
                continue
            edits = sum(bool(row.files) for row in session.rows)
            found.get(session.harness, []).append(RealSession(path, size=path.stat().st_size, edits=edits))
    return found


def to_enlarge(harness, sessions):
    """The largest. Claude Code, which the peers read, has three: its two largest sessions, and the one most edited."""
    by_size = sorted(sessions, key=lambda one: -one.size)
    if harness != "claude":
        return [by_size[0].path]
    chosen = by_size[:2]
    if others := [one for one in sessions if one not in chosen and one.size > MB]:
        chosen.append(max(others, key=lambda one: one.edits))
    return [one.path for one in chosen]


def prepare(folder, work):
    """{(label, size): path}."""
    real = real_sessions(folder) if folder else {}
    chosen = {}
    work.mkdir(parents=True, exist_ok=True)
    for harness, pattern in DEFAULTS.items():
        sessions = real.get(harness)
        if sessions:
            small = min(sessions, key=lambda one: abs(one.size - MB / 10)).path
            bases = to_enlarge(harness, sessions)
        else:
            small, bases = recording(pattern), [recording(pattern)]
        for number, base in enumerate(bases, 1):
            label = f"{harness}-{number}" if len(bases) > 1 else harness
            for size, megabytes in (("S", 0.1), ("M", 3), ("L", 64)):
                target = work / f"{label}-{size}" / f"session{base.suffix}"
                target.parent.mkdir(exist_ok=True)
                if size == "L" or not sessions:
                    chosen[label, size] = repeated(base, target, megabytes * MB)
                elif size == "M" or number == 1:
                    chosen[label, size] = shutil.copyfile(small if size == "S" else base, target)
    chosen["dense", "L"] = repeated(recording(DEFAULTS["claude"]), work / "dense.jsonl", 64 * MB)
    return chosen
