"""Programs that rewrite source files in place."""

import re

from msgspec import Struct

from toolrows.shell import options, parsing
from toolrows.shell.commands import FED, CommandLine, SimpleCommand, Word

_PYTHON = (".py", ".pyi", ".ipynb")
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
_DATA = (".json", ".jsonc", ".css", ".graphql", ".gql", ".html", ".astro")
_WEB = (*_SCRIPTS, *_DATA, ".md", ".mdx", ".yml", ".yaml", ".json5", ".scss", ".less", ".hbs")
_C_FAMILY = (".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".m", ".mm", ".cu", ".java", ".cs", ".proto")
_LEFT_UNCHANGED = r"\d+ files? left unchanged\.?"
_NO_FIXES = r"Checked \d+ files? in \S+ No fixes applied\."
_ONLY_REPORTS = "--check --check-only --diff --dry-run --verify-no-changes --help --version"
_VALUED = "--config --config-path --ignore-path --line-length --select --ignore --exclude --edition --ext --package -p"


class _Formatter(Struct, frozen=True):
    writes_with: str = ""  # it needs one of these options; with none listed, it always writes
    suffixes: tuple[str, ...] = ()  # of the files that it takes from a folder
    idle: str = ""  # the line that it prints when it has changed nothing


_FORMATTERS = {
    "autopep8": _Formatter("-i --in-place", _PYTHON),
    "biome check": _Formatter("--write --fix --apply --apply-unsafe", (*_SCRIPTS, *_DATA), _NO_FIXES),
    "biome format": _Formatter("--write --fix", (*_SCRIPTS, *_DATA), _NO_FIXES),
    "biome lint": _Formatter("--write --fix --apply --apply-unsafe", _SCRIPTS),
    "black": _Formatter(suffixes=_PYTHON, idle=_LEFT_UNCHANGED),
    "cargo clippy": _Formatter("--fix", (".rs",)),
    "cargo fix": _Formatter(suffixes=(".rs",)),
    "cargo fmt": _Formatter(suffixes=(".rs",)),
    "clang-format": _Formatter("-i", _C_FAMILY),
    "dart format": _Formatter(suffixes=(".dart",)),
    "deno fmt": _Formatter(suffixes=_WEB),
    "dos2unix": _Formatter(),
    "dotnet format": _Formatter(suffixes=(".cs", ".vb")),
    "dprint fmt": _Formatter(),
    "eslint": _Formatter("--fix", _SCRIPTS),
    "go fmt": _Formatter(suffixes=(".go",)),
    "gofmt": _Formatter("-w", (".go",)),
    "gofumpt": _Formatter("-w", (".go",)),
    "goimports": _Formatter("-w", (".go",)),
    "golangci-lint run": _Formatter("--fix", (".go",)),
    "isort": _Formatter(suffixes=_PYTHON),
    "mix format": _Formatter(suffixes=(".ex", ".exs")),
    "prettier": _Formatter("-w --write", _WEB),
    "rubocop": _Formatter("-a -A --autocorrect --autocorrect-all", (".rb",)),
    "ruff check": _Formatter("--fix --fix-only", _PYTHON),
    "ruff format": _Formatter(suffixes=_PYTHON, idle=_LEFT_UNCHANGED),
    "rustfmt": _Formatter(suffixes=(".rs",)),
    "shfmt": _Formatter("-w --write", (".sh", ".bash")),
    "stylelint": _Formatter("--fix", (".css", ".scss")),
    "stylua": _Formatter(suffixes=(".lua",)),
    "swiftformat": _Formatter(suffixes=(".swift",)),
    "terraform fmt": _Formatter(suffixes=(".tf", ".tfvars")),
    "ultracite fix": _Formatter(suffixes=(*_SCRIPTS, *_DATA)),
    "ultracite format": _Formatter(suffixes=(*_SCRIPTS, *_DATA)),
    "unix2dos": _Formatter(),
    "yapf": _Formatter("-i --in-place", _PYTHON),
    "zig fmt": _Formatter(suffixes=(".zig",)),
}
_TASK_RUNNERS = frozenset("bun just make mise npm pnpm task yarn".split())
_TASKS = frozenset("fix fmt format format:fix format:write lint-fix lint:fix".split())
PROGRAMS = _TASK_RUNNERS | {name.split()[0] for name in _FORMATTERS}


class Formatting(Struct, frozen=True):
    name: str
    named: list[Word]  # with none, it takes the folder that it runs in
    suffixes: tuple[str, ...] = ()
    task: str = ""
    idle: str = ""


def changed_nothing(command: SimpleCommand, line: CommandLine, output: str) -> bool:
    """Whether it said so. Another run of the program on the line could be the one that spoke."""
    found = formatting(command)
    if found is None or not found.idle or command.repeated or FED.text in command.arguments:
        return False
    alike = [
        other
        for other in line.commands
        if other.program == command.program and other.arguments[:1] == command.arguments[:1]
    ]
    formatters = [other for other in map(formatting, line.commands) if other and other.idle == found.idle]
    return len(alike) == len(formatters) == 1 and bool(re.search(f"^{found.idle}$", output, re.MULTILINE))


def reach_of_task(command: SimpleCommand, output: str) -> tuple[str, ...]:
    """The suffixes of the files that a task formats, if its runner printed the task's commands. Otherwise none."""
    found = formatting(command)
    if found is None or not found.task or command.piped_to is not None:
        return ()
    task = re.escape(found.task)
    as_printed = rf"^(?:\[{task}\] \$ |task: \[{task}\] |> \S+ {task}(?: \S+)?\n> )(.{{1,500}})$"
    suffixes: list[str] = []
    for line in re.findall(as_printed, output, re.MULTILINE):
        for inner in parsing.read(line).commands:
            formatter = formatting(inner)
            if formatter is None or not formatter.suffixes or line.endswith("…"):
                return ()
            suffixes += formatter.suffixes
    return tuple(dict.fromkeys(suffixes))


def formatting(command: SimpleCommand) -> Formatting | None:
    if command.program not in PROGRAMS or options.has(command.arguments, _ONLY_REPORTS):
        return None
    named = options.operands(command.words[1:], valued=_VALUED)
    if command.program in _TASK_RUNNERS:
        task = next((word.text for word in named[:2] if word.text != "run"), "")
        if task in _TASKS or (task == "lint" and "--fix" in command.arguments):
            return Formatting(f"the {task} task", [], task=task)
        return None
    name = command.program
    if name not in _FORMATTERS and named:
        name = f"{name} {named[0].text}"
        named = named[1:]
    formatter = _FORMATTERS.get(name)
    if formatter is None or (formatter.writes_with and not options.has(command.arguments, formatter.writes_with)):
        return None
    return Formatting(name, named, formatter.suffixes, idle=formatter.idle)
