"""Prints each group of measurements as a Markdown table."""

import argparse
import os
import re
import shutil
import statistics
from pathlib import Path

import chromium
from playwright.sync_api import sync_playwright
from support import recording

from bench import browsing, inputs, machine, pages, streaming
from bench.machine import CODE_LOG, HOME, NOTES, PYTHON, REPLAY, TOOLROWS, WORK, cost

PAGE, THEIRS = WORK / "ours.html", WORK / "theirs.html"
LOOP = "import json, sys\nfile = open(sys.argv[1], 'rb')\nfor text in [file.read()] if sys.argv[1][-1] == 'n' else file: json.loads(text)"
ONE_ROW = "import toolrows; toolrows.to_html(toolrows.row('Bash', {'command': 'ls'}, 'a'))"


def table(title, *columns):
    print(f"\n### {title}\n\n| " + " | ".join(columns) + " |\n|" + "---|" * len(columns), flush=True)


def line(*cells):
    print(
        "| "
        + " | ".join(f"{cell:.{2 + (cell < 0.1)}f} s" if isinstance(cell, float) else str(cell) for cell in cells)
        + " |",
        flush=True,
    )


def times(ratio):
    return f"{ratio:.1f}x"


def runs(size):
    return 3 if size == "L" else 5


def claude(files, sizes):
    return [
        (f"{label} {size}", size, path) for (label, size), path in files.items() if "claude" in label and size in sizes
    ]


def peers(files, browser):
    table(
        "HTML export",
        "Input",
        "toolrows",
        "claude-code-log",
        "Faster by",
        "claude-replay",
        "Peak memory: toolrows",
        "claude-replay",
    )
    loads = []
    for name, size, path in claude(files, "SML"):
        ours = cost(TOOLROWS, "export", path, "-o", PAGE, runs=runs(size))
        # It leaves an up-to-date output alone.
        log = cost(
            "sh",
            "-c",
            'rm -f "$2"; exec "$0" "$1" --no-cache -o "$2"',
            CODE_LOG,
            path,
            THEIRS,
            runs=1 if size == "L" else 5,
        )
        replay = cost(REPLAY, path, "-o", THEIRS, runs=runs(size))
        line(
            name,
            ours,
            log,
            times(log / ours),
            replay,
            *(
                machine.memory(*words, path, "-o", WORK / "any.html") if size == "L" else ""
                for words in ([TOOLROWS, "export"], [REPLAY])
            ),
        )
        if size != "S":
            loads.append(
                (
                    name,
                    ours,
                    *pages.loading(browser, PAGE),
                    replay,
                    max(pages.loading(browser, THEIRS)),  # its script builds the page, so an earlier paint is empty
                    pages.using(browser, PAGE),
                )
            )
    table(
        "From file to readable page",
        "Input",
        "toolrows, to first paint",
        "to load event",
        "claude-replay",
        "Faster by, to first paint",
    )
    for name, export, paint, load, their_export, their_load, _ in loads:
        line(
            name,
            export + paint,
            export + load,
            their_export + their_load,
            times((their_export + their_load) / (export + paint)),
        )
    table("On the page", "Input", "Open a card", "First search", "Later searches", "claude-replay's load")
    for name, *_, their_load, waits in loads:
        line(name, *waits, their_load)


def terminal(files, _):
    table("Terminal", "Input", "`show`", "Its first screen", "claude-notes", "Faster by")
    for name, _, path in claude(files, "L"):
        folder = HOME / ".claude" / "projects" / re.sub(r"\W", "-", str(HOME))
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / "session.jsonl")
        show = [TOOLROWS, "show", "--color=always", path]
        ours, notes = cost(*show, runs=3), cost(NOTES, "show", HOME, "--no-pager", runs=1)
        line(name, ours, machine.first_line(*show), notes, times(notes / ours))
        machine.empty_home()


def browse(files, _):
    table("`browse`", "Input", "First screen", "All read", "A key: median", "Slowest")
    dense = inputs.repeated(recording(inputs.DEFAULTS["claude"]), WORK / "dense.jsonl", 64 * inputs.MB)
    chosen = {f"{label} {size}": path for (label, size), path in files.items() if size != "S"}
    for name, path in (chosen | {"dense L": dense}).items():
        first = statistics.median(browsing.first_screen([TOOLROWS], path) for _ in range(3))
        line(name, first, *browsing.keys([TOOLROWS], path))


def harnesses(files, _):
    table(
        "Each harness",
        "Input",
        "File",
        "`json.loads` loop",
        "`calls --json`",
        "`summary`",
        "`diff`",
        "HTML",
        "Per MB rendered",
        "Markdown",
        "`--expand`",
    )
    for (label, size), path in files.items():
        loop = cost(PYTHON, "-c", LOOP, path, runs=runs(size))
        commands = (["calls", "--json"], ["summary"], ["diff"])
        readings = [cost(TOOLROWS, *words, path, runs=runs(size)) for words in commands]
        html = cost(TOOLROWS, "export", path, "-o", PAGE, runs=runs(size))
        few = 1 if size == "L" else 3
        markdown = cost(TOOLROWS, "export", path, "-o", WORK / "ours.md", runs=few)
        expand = cost(TOOLROWS, "--expand", "--color=always", path, runs=few)
        against = [f"{one:.2f} s" + f" ({times(one / loop)})" * (size == "L") for one in readings]
        rate = html / (WORK / "ours.md").stat().st_size * 1e6 if size == "L" else ""
        line(f"{label} {size}", f"{path.stat().st_size / 1e6:.1f} MB", loop, *against, html, rate, markdown, expand)


def growth(files, _):
    table("Ten times the input", "Input", "HTML, 64 MB", "640 MB", "Longer by", "Peak memory, 64 MB", "640 MB")
    for (label, size), path in files.items():
        if size == "L" and label not in ("claude-1", "claude-3"):
            huge = inputs.repeated(files[label, "M"], WORK / f"huge{path.suffix}", 640 * inputs.MB)
            small, large = (cost(TOOLROWS, "export", one, "-o", PAGE, runs=1) for one in (path, huge))
            line(
                label,
                small,
                large,
                times(large / small),
                *(machine.memory(TOOLROWS, "export", one, "-o", PAGE) for one in (path, huge)),
            )
            huge.unlink()


def finding(files, _):
    table("Finding, and the library", "Work", "Time", "Compared with")
    folder = HOME / ".claude" / "projects" / "many"
    folder.mkdir(parents=True)
    for n in range(2000):
        os.link(claude(files, "S")[0][2], folder / f"{n}.jsonl")
    line("`list --all`, 2,000 sessions", cost(TOOLROWS, "list", "--all", runs=3), "")
    shutil.rmtree(folder)
    folder.mkdir()
    mediums, total = [path for (_, size), path in files.items() if size == "M"], 0
    while total < 1000 * inputs.MB:
        source = mediums[len(os.listdir(folder)) % len(mediums)]
        os.link(source, folder / f"{total}{source.suffix}")
        total += source.stat().st_size
    ours = cost(TOOLROWS, "search", "no such text", "--all", runs=3)
    grep = cost("grep", "-ric", "no such text", folder, runs=3, allowed=(1,))
    line("`search` that finds nothing, 1 GB", ours, f"`grep -ric`: {grep:.2f} s ({times(ours / grep)})")
    machine.empty_home()
    bare = cost(PYTHON, "-c", "pass", runs=9)
    line("`import toolrows`", cost(PYTHON, "-c", "import toolrows", runs=9), f"Python alone: {bare:.3f} s")
    line("The same, then one `row()` and `to_html()`", cost(PYTHON, "-c", ONE_ROW, runs=9), "")


def live(files, browser):
    table("Live", "Input", "`serve`'s first page", "Append to row, 1 client", "50 clients", "`show --follow`")
    for name, _, path in claude(files, "ML")[-2:]:
        line(name, *pages.live(browser, path, 1), pages.live(browser, path, 50)[1], pages.following(path))
    table("`Stream.feed`", "Events", "2,000", "20,000", "Longer by")
    for name, events in streaming.KINDS.items():
        few, many = (min(streaming.seconds(events(count)) for _ in range(3)) for count in (2_000, 20_000))
        line(name, few, many, times(many / few))


GROUPS = {group.__name__: group for group in (peers, terminal, browse, harnesses, growth, finding, live)}
parser = argparse.ArgumentParser("bench")
parser.add_argument(
    "--transcripts", type=Path, help="a folder of real sessions (default: generated from the test recordings)"
)
parser.add_argument("--only", action="append", choices=GROUPS)
options = parser.parse_args()
machine.install()
machine.empty_home()
for setting in [name for name in os.environ if name.startswith(("XDG_", "OPENCODE_"))]:
    del os.environ[setting]
os.environ["HOME"] = str(HOME)
prepared = inputs.prepare(options.transcripts, WORK / "inputs")
with sync_playwright() as playwright:
    for wanted in options.only or GROUPS:
        GROUPS[wanted](prepared, chromium.launch(playwright))
