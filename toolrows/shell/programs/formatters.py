"""Programs that rewrite source files in place."""

from msgspec import Struct

from toolrows.shell import options
from toolrows.shell.commands import SimpleCommand, Word

_PYTHON = (".py", ".pyi", ".ipynb")
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
_ONLY_REPORTS = "--check --check-only --diff --dry-run --verify-no-changes --help --version"
_VALUED = "--config --config-path --ignore-path --line-length --select --ignore --exclude --edition --ext --package -p"


class _Formatter(Struct, frozen=True):
    writes_with: str = ""  # it needs one of these options; with none listed, it always writes
    suffixes: tuple[str, ...] = ()  # of the files that it takes from a folder


_FORMATTERS = {
    "autopep8": _Formatter("-i --in-place", _PYTHON),
    "biome check": _Formatter("--write --fix --apply --apply-unsafe", (*_SCRIPTS, ".json", ".jsonc", ".css")),
    "biome format": _Formatter("--write --fix", (*_SCRIPTS, ".json", ".jsonc", ".css")),
    "biome lint": _Formatter("--write --fix --apply --apply-unsafe", _SCRIPTS),
    "black": _Formatter(suffixes=_PYTHON),
    "cargo clippy": _Formatter("--fix", (".rs",)),
    "cargo fix": _Formatter(suffixes=(".rs",)),
    "cargo fmt": _Formatter(suffixes=(".rs",)),
    "clang-format": _Formatter("-i"),
    "dart format": _Formatter(suffixes=(".dart",)),
    "deno fmt": _Formatter(),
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
    "prettier": _Formatter("-w --write"),
    "rubocop": _Formatter("-a -A --autocorrect --autocorrect-all", (".rb",)),
    "ruff check": _Formatter("--fix --fix-only", _PYTHON),
    "ruff format": _Formatter(suffixes=_PYTHON),
    "rustfmt": _Formatter(suffixes=(".rs",)),
    "shfmt": _Formatter("-w --write", (".sh", ".bash")),
    "stylelint": _Formatter("--fix", (".css", ".scss")),
    "stylua": _Formatter(suffixes=(".lua",)),
    "swiftformat": _Formatter(suffixes=(".swift",)),
    "terraform fmt": _Formatter(suffixes=(".tf", ".tfvars")),
    "ultracite fix": _Formatter(),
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


def formatting(command: SimpleCommand) -> Formatting | None:
    if command.program not in PROGRAMS or options.has(command.arguments, _ONLY_REPORTS):
        return None
    named = options.operands(command.words[1:], valued=_VALUED)
    if command.program in _TASK_RUNNERS:
        task = next((word.text for word in named[:2] if word.text != "run"), "")
        if task in _TASKS or (task == "lint" and "--fix" in command.arguments):
            return Formatting(f"the {task} task", [])
        return None
    name = command.program
    if name not in _FORMATTERS and named:
        name = f"{name} {named[0].text}"
        named = named[1:]
    formatter = _FORMATTERS.get(name)
    if formatter is None or (formatter.writes_with and not options.has(command.arguments, formatter.writes_with)):
        return None
    return Formatting(name, named, formatter.suffixes)
