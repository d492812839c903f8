"""Prints each group of measurements as a Markdown table."""

import argparse
import json
import os
import re
import shutil
import statistics
from pathlib import Path

import chromium
from playwright.sync_api import sync_playwright

from bench import browsing, inputs, library, machine, pages, project, streaming
from bench.machine import CODE_LOG, EARLIER, HOME, NOTES, PYTHON, REPLAY, TOOLROWS, WORK, cost

PAGE, THEIRS = WORK / "ours.html", WORK / "theirs.html"
ONE_ROW = "import toolrows; toolrows.to_html(toolrows.row('Bash', {'command': 'ls'}, 'a'))"


def table(title, *columns):
    print(f"\n### {title}\n\n| " + " | ".join(columns) + " |\n|" + "---|" * len(columns), flush=True)


def line(*cells):
    print(
        "| " + " | ".join(seconds(cell) if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )


def seconds(time):
    return f"{time:.3f} s" if time < 0.1 else f"{time:.2f} s"


def milliseconds(time):
    return f"{time * 1000:.2f} ms"


def megabytes(path):
    return f"{path.stat().st_size / inputs.MB:.1f} MB"


def times(ratio):
    return f"{ratio:.1f}x"


def runs(size):
    if size == "L":
        return 1 if options.quick else 3
    return 3 if options.quick else 5


def claude(files, sizes):
    return [
        (f"{label} {size}", size, path) for (label, size), path in files.items() if "claude" in label and size in sizes
    ]


def peers(files, browser):
    columns = "toolrows: export + load", "claude-replay: export + load", "Speed", "claude-code-log: export", "Speed"
    table("From file to readable page", "Input", *columns)
    costs, ratios = [], []
    dense = [("dense L", size, path) for (label, size), path in files.items() if label == "dense"]
    for name, size, path in claude(files, "ML") + dense:
        # claude-code-log leaves an up-to-date output alone.
        afresh = 'rm -f "$2"; exec "$0" "$1" --no-cache -o "$2"'
        log = cost("sh", "-c", afresh, CODE_LOG, path, THEIRS, runs=1 if size == "L" else 3)
        ours = cost(TOOLROWS, "export", path, "-o", PAGE, runs=runs(size)), pages.loading(browser, PAGE)
        theirs = cost(REPLAY, path, "-o", THEIRS, runs=runs(size)), pages.loading(browser, THEIRS)
        sums = [f"{export:.2f} + {load:.2f} s" for export, load in (ours, theirs)]
        readable, export = times(sum(theirs) / sum(ours)), times(log / ours[0])
        line(name, *sums, readable, log, export)
        serve = statistics.median(pages.serving(browser, path) for _ in range(3))
        smaller = ""
        if size == "L":
            peaks = [
                machine.memory(*words, path, "-o", WORK / "any.html") for words in ([TOOLROWS, "export"], [REPLAY])
            ]
            smaller = times(peaks[1] / peaks[0])
            memory = [f"{peak} MB" for peak in peaks]
            costs.append((name, megabytes(PAGE), megabytes(THEIRS), *memory, *pages.using(browser, PAGE)))
        served = f"{times(sum(theirs) / serve)} ({seconds(serve)})"
        ratios.append((name, against_earlier(path, size), export, readable, served, smaller))
    columns = "Peak memory", "claude-replay's", "Open a card", "First search", "Later searches"
    table("Size, memory, and waits on the page", "Input", "Page", "claude-replay's", *columns)
    for cells in costs:
        line(*cells)
    columns = (
        f"`calls --json`, against {options.earlier or 'no earlier commit'}",
        "Export, against claude-code-log",
        "Readable page, against claude-replay",
        "`serve` to its first rows, against the same",
        "Peak memory, against the same",
    )
    table("Side by side, where more is better", "Input", *columns)
    for cells in ratios:
        line(*cells)


def against_earlier(path, size):
    if not options.earlier:
        return ""
    then, now = (cost(program, "calls", "--json", path, runs=runs(size)) for program in (EARLIER, TOOLROWS))
    return times(then / now)


def terminal(files, _):
    table("Terminal", "Input", "`show`", "Its first screen", "claude-notes", "Faster by")
    for name, _, path in claude(files, "L"):
        folder = HOME / ".claude" / "projects" / re.sub(r"\W", "-", str(HOME))
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / "session.jsonl")
        show = [TOOLROWS, "show", "--color=always", path]
        ours, notes = cost(*show, runs=runs("L")), cost(NOTES, "show", HOME, "--no-pager", runs=1)
        line(name, ours, machine.first_line(*show), notes, times(notes / ours))
        machine.empty_home()


def browse(files, _):
    table("`browse`", "Input", "First screen", "All read", "A key: median", "Slowest")
    large = [(f"{label} L", size, path) for (label, size), path in files.items() if size == "L"]
    for name, _, path in claude(files, "L")[-1:] if options.quick else large:
        first = statistics.median(browsing.first_screen([TOOLROWS], path) for _ in range(3))
        line(name, first, *browsing.keys([TOOLROWS], path))


def commands(files, _):
    columns = "`calls --json`", "With `--no-redact`", "`summary`", "`diff`", "HTML", "Markdown"
    table("Each command", "Input", "File", *columns)
    for (label, size), path in files.items():
        readings = [
            ["calls", "--json"],
            ["calls", "--json", "--no-redact"],
            ["summary"],
            ["diff"],
            ["export", "-o", PAGE],
        ]
        costs = [cost(TOOLROWS, *words, path, runs=runs(size)) for words in readings]
        markdown = cost(TOOLROWS, "export", path, "-o", WORK / "ours.md", runs=1 if size == "L" else 3)
        line(f"{label} {size}", megabytes(path), *costs, markdown)


def growth(files, _):
    table("Ten times the input", "Input", "HTML, 64 MB", "640 MB", "Longer by", "Peak memory, 64 MB", "640 MB")
    for (label, size), path in files.items():
        if size == "L" and label in ("claude", "claude-2", "codex"):
            huge = inputs.repeated(files[label, "M"], WORK / f"huge{path.suffix}", 640 * inputs.MB)
            small, large = (cost(TOOLROWS, "export", one, "-o", PAGE, runs=1) for one in (path, huge))
            line(
                label,
                small,
                large,
                times(large / small),
                *(f"{machine.memory(TOOLROWS, 'export', one, '-o', PAGE)} MB" for one in (path, huge)),
            )
            huge.unlink()


def finding(files, _):
    table("Finding, and starting the library", "Work", "Time", "Compared with")
    folder = HOME / ".claude" / "projects" / "many"
    folder.mkdir(parents=True)
    for n in range(2000):
        os.link(claude(files, "S")[0][2], folder / f"{n}.jsonl")
    line("`list --all`, 2,000 sessions", cost(TOOLROWS, "list", "--all", runs=3), "")
    shutil.rmtree(folder)
    folder.mkdir()
    for n in range(200):
        os.link(claude(files, "S")[0][2], folder / f"{n}.jsonl")
    line("`summary --all --since`, 200 sessions", cost(TOOLROWS, "summary", "--all", "--since=2020-01-01", runs=3), "")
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
        few, many = (min(streaming.seconds(events(count)) for _ in range(runs("L"))) for count in (2_000, 20_000))
        line(name, few, many, times(many / few))


def warm(*_):
    table("The library, once it is warm", "Call", "`row()`", "`to_html()`")
    for name, kind in library.KINDS.items():
        line(name, *map(milliseconds, library.drawing(kind)))
    table("A framework's objects", "Framework", "One `feed`")
    for name, framework in library.FRAMEWORKS.items():
        line(name, milliseconds(library.feeding(framework)))


def git(*_):
    table(f"Git, with {project.SESSIONS} sessions of {project.EDITS} edits and one commit each", "Command", "Time")
    root = project.build()
    for words in (
        "diff --git HEAD~1..HEAD",
        f"diff --git HEAD~{project.SESSIONS}..HEAD",
        "blame part_0.py",
        "blame part_0.py:2",
    ):
        line(f"`{words}`", cost(TOOLROWS, *words.split(), runs=runs("M"), cwd=root))
    machine.empty_home()


def hook(files, _):
    table("The Stop hook", "Input", "`hook`")
    event = WORK / "stop.json"
    for name, size, path in claude(files, "ML"):
        event.write_text(json.dumps({"hook_event_name": "Stop", "transcript_path": str(path)}))
        line(name, cost("sh", "-c", 'exec "$0" hook < "$1"', TOOLROWS, event, runs=runs(size)))


GROUPS = {
    group.__name__: group for group in (peers, warm, git, hook, finding, terminal, live, browse, commands, growth)
}
parser = argparse.ArgumentParser("bench")
parser.add_argument(
    "--transcripts", type=Path, help="a folder of real sessions (default: generated from the test recordings)"
)
parser.add_argument("--only", action="append", choices=GROUPS)
parser.add_argument("--earlier", metavar="COMMIT", help="also compare `calls --json` with this commit's")
parser.add_argument("--quick", action="store_true", help="fewer runs, and none of the slowest inputs")
options = parser.parse_args()
machine.install(options.earlier)
machine.empty_home()
for setting in [name for name in os.environ if name.startswith(("XDG_", "OPENCODE_"))]:
    del os.environ[setting]
os.environ["HOME"] = str(HOME)
prepared = inputs.prepare(options.transcripts, WORK / "inputs")
usual = list(GROUPS)
if options.quick:
    del prepared["dense", "L"]
    usual.remove("growth")
with sync_playwright() as playwright:
    for wanted in options.only or usual:
        with chromium.launch(playwright) as browser:
            GROUPS[wanted](prepared, browser)
