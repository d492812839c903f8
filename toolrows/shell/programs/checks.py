"""Which commands are checks.

A new runner is one line in `_RUNNERS`, and what it prints goes in `closing_lines`.

The options that narrow or widen a run are in `scopes`.
"""

import re
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from toolrows.model.findings import CheckKind
from toolrows.shell import options, parsing
from toolrows.shell.commands import SimpleCommand, Word
from toolrows.text import words


class Runner(NamedTuple):
    kind: CheckKind
    family: str = ""  # its entry in `closing_lines`; with none, it may run anything
    needs: str = ""  # it checks only with one of these options
    task: str = ""  # the name of the task or script that it was given
    other_tasks: tuple[str, ...] = ()
    tool: str = ""  # runs of one tool can cover each other, such as `go test`, or `npm` for any package manager
    words: tuple[str, ...] = ()  # the arguments that only say which check it is
    gives_up: str = ""  # it ends every failure with a line like this, so a run that ends without one passed


def _all(phrases: str, kind: CheckKind, family: str, needs: str = "") -> dict[str, Runner]:
    return dict.fromkeys(phrases.split(", "), Runner(kind, family, needs))


# A program with its subcommands. The longest phrase that fits is taken.
_RUNNERS: dict[str, Runner | None] = {
    **_all("pytest, py.test", "test", "pytest"),
    **_all("unittest, unittest discover, nose2, django-admin test, manage.py test", "test", "unittest"),
    **_all("tox, nox", "test", "tox"),
    **_all("mypy, dmypy run, dmypy check", "types", "mypy"),
    **_all("pyright, basedpyright", "types", "pyright"),
    **_all("ty check, pyrefly check", "types", "ty"),
    **_all("ruff, ruff check", "lint", "ruff"),
    **_all("ruff format, black", "lint", "black", needs="--check"),
    **_all("isort", "lint", "formatter", needs="--check --check-only"),
    **_all("flake8, pyflakes, pycodestyle, codespell, staticcheck", "lint", "flake8"),
    **_all("pylint", "lint", "pylint"),
    **_all("bandit", "lint", "bandit"),
    **_all("py_compile, compileall", "build", "compiler"),
    **_all("pre-commit run, prek run", "lint", "pre-commit"),
    **_all("uv build, poetry build, hatch build, sphinx-build, mkdocs build", "build", "plain"),
    **_all("jest, react-scripts test", "test", "jest"),
    **_all("vitest, vitest run", "test", "vitest"),
    **_all("mocha, cypress run", "test", "mocha"),
    **_all("playwright test", "test", "playwright"),
    **_all("ava", "test", "ava"),
    **_all("jasmine, karma start, ng test", "test", "jasmine"),
    **_all("node, tsx", "test", "node", needs="--test"),
    **_all("bun test", "test", "bun"),
    **_all("deno test", "test", "deno"),
    **_all("tsc, tsgo, vue-tsc, svelte-check, astro check, deno check, flow check", "types", "tsc"),
    **_all("eslint, stylelint, next lint, ng lint, xo", "lint", "eslint"),
    **_all("oxlint", "lint", "oxlint"),
    **_all("deno lint", "lint", "deno lint"),
    **_all("markdownlint, markdownlint-cli2, standard, lint-imports", "lint", "located"),
    **_all("biome check, biome lint, biome ci, ultracite check, ultracite lint", "lint", "biome"),
    **_all("prettier", "lint", "prettier", needs="--check -c"),
    **_all("deno fmt, oxfmt", "lint", "formatter", needs="--check"),
    **_all("vite build, next build, nuxt build, astro build, ng build, webpack, tsup, bun build", "build", "bundler"),
    **_all("go test, gotestsum, ginkgo", "test", "go"),
    **_all("go build", "build", "go build"),
    **_all("go vet", "lint", "go build"),
    **_all("golangci-lint run", "lint", "golangci"),
    **_all("cargo test, cargo t, cargo nextest run", "test", "cargo test"),
    **_all("cargo build, cargo b", "build", "cargo"),
    **_all("cargo check, cargo c", "types", "cargo"),
    **_all("cargo clippy", "lint", "cargo"),
    **_all("cargo fmt, rustfmt", "lint", "formatter", needs="--check"),
    **_all("dotnet test", "test", "dotnet test"),
    **_all("dotnet build, msbuild", "build", "dotnet"),
    **_all("dotnet format", "lint", "formatter", needs="--verify-no-changes"),
    **_all("rspec", "test", "rspec"),
    **_all("rails test", "test", "minitest"),
    **_all("rubocop, standardrb", "lint", "rubocop"),
    **_all("phpunit, pest, artisan test", "test", "phpunit"),
    **_all("phpstan, psalm, phpcs", "lint", "phpstan"),
    **_all("mix test", "test", "rspec"),
    **_all("mix compile", "build", "plain"),
    **_all("mix credo, mix dialyzer", "lint", "plain"),
    **_all("mix format", "lint", "formatter", needs="--check-formatted"),
    **_all("swift test", "test", "swift"),
    **_all("swift build", "build", "swift build"),
    **_all("xcodebuild", "build", "swift"),
    **_all("swiftlint, ktlint, detekt, clang-tidy, cppcheck, hadolint, yamllint, actionlint", "lint", "located"),
    **_all("dart test, flutter test", "test", "dart"),
    **_all("dart analyze, flutter analyze", "lint", "dart"),
    **_all("flutter build, zig build, cabal build, stack build, dune build, nix build", "build", "plain"),
    **_all("zig test, zig build test, cabal test, stack test, dune test, dune runtest, lein test", "test", "plain"),
    **_all("ctest, meson test", "test", "ctest"),
    **_all("cmake", "build", "compiler", needs="--build"),
    **_all("ninja, meson compile, gcc, g++, cc, clang, clang++, javac, rustc", "build", "compiler"),
    **_all("bazel test, bazelisk test", "test", "bazel"),
    **_all("bazel build, bazelisk build", "build", "bazel"),
    **_all("docker build, docker compose build, docker buildx build, podman build", "build", "plain"),
    **_all("bats, prove", "test", "tap"),
    **_all("shellcheck", "lint", "shellcheck"),
    **_all("terraform validate, tflint, helm lint, nix flake check", "lint", "plain"),
    **dict.fromkeys("ruff rule, ruff clean, ruff version, ruff config, vitest list, vitest watch".split(", ")),
}
# These take the names of tasks. The value is what a bare call does, and the options that take a value.
_NODE_OPTIONS = "-w --workspace --prefix --filter -F -C --dir --cwd"
_TASK_RUNNERS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "turbo", "lerna"), ("", _NODE_OPTIONS)),
    **dict.fromkeys(("make", "gmake"), ("build", "-C -f -j --directory")),
    **dict.fromkeys(("gradle", "gradlew"), ("", "-p -x --tests --exclude-task")),
    **dict.fromkeys(("mvn", "mvnw"), ("", "-pl -f -P -T -s")),
    **dict.fromkeys("just task mise rake nx deno composer poe hatch pdm pixi invoke sbt ant mage".split(), ("", "")),
}
_TAKE_ONE_TASK = frozenset("npm pnpm yarn bun deno composer mise just task poe hatch pdm pixi".split())
_BEFORE_TASK = frozenset("run run-script run-many affected task r".split())
_FAMILIES = {"gradle": "gradle", "gradlew": "gradle", "mvn": "maven", "mvnw": "maven"}
# Other spellings of one tool.
_TOOLS = {
    **dict.fromkeys(("pnpm", "yarn", "bun"), "npm"),
    **dict.fromkeys(("biome ci", "ultracite check", "ultracite lint"), "biome check"),
    **dict.fromkeys(("cargo t", "cargo nextest run"), "cargo test"),
    "cargo b": "cargo build",
    "cargo c": "cargo check",
    "gmake": "make",
    "gotestsum": "go test",
    "py.test": "pytest",
    "ruff": "ruff check",
    "unittest discover": "unittest",
    "vitest run": "vitest",
    **_FAMILIES,
}
# npm is not among these, as it passes on the exit code of a script without a word.
_GIVES_UP = {
    **dict.fromkeys(("make", "gmake", "cmake"), "make: *** [x] Error 1"),
    "bun": 'error: script "x" exited with code 1',
    "just": "error: Recipe `x` failed with exit code 1",
    "mise": "ERROR task failed",
    "ninja": "ninja: build stopped: subcommand failed.",
    "pnpm": "ELIFECYCLE Command failed with exit code 1.",
    "task": "task: Failed to run task",
    "turbo": "ERROR run failed: command exited (1)",
}
_INTERPRETERS = re.compile(r"(?:python|pypy)[\d.]*|py|bash|sh|zsh|node|php|ruby")
_TASK_KINDS: dict[CheckKind, frozenset[str]] = {
    "test": frozenset("test tests spec specs e2e pytest jest vitest unittest runtests coverage".split()),
    "types": frozenset("typecheck typechecks types type tsc mypy pyright".split()),
    "lint": frozenset("lint check checks verify validate vet clippy eslint ruff rubocop ci precommit".split()),
    "build": frozenset("build compile assemble".split()),
}
# A task named with only these words is taken to cover its whole project. `test:unit` is not.
_GENERAL = frozenset("build check checks cov coverage lint run sh test tests type typecheck verify".split())
_MORE_THAN_USUAL = frozenset("all ci full race".split())
_MAVEN_BUILDS = ("package", "install")
_NO_CHECK = frozenset("watch serve start open update clean setup seed deploy publish".split())
# These make a task other work only when they lead: `release:build`, but `build:release`.
_OTHER_WORK = frozenset("dev install release gen generate create".split())
_ONLY_ASKS = (
    "--help --version --watch --watchAll --collect-only --co --list --list-tests --listTests -list --dry-run --init"
    " --showConfig --show-config --print-config --fixtures --markers -version -showsdks -showBuildSettings"
)
_OUTPUT_OPTIONS = frozenset(
    "-o -coverprofile -cpuprofile -memprofile -trace --junitxml --junit-xml --outputFile --output-file".split()
)

_RUNNER_PROGRAMS = frozenset(phrase.split()[0] for phrase in _RUNNERS)
_PROGRAMS = _RUNNER_PROGRAMS.union(_TASK_RUNNERS)
# A project's own script can have any name, so a line is also worth parsing if it has one of these words.
_SCRIPT_NAME = re.compile(
    r"(?:test|spec|lint|check|build|verify|ci)s?(?:[-_][\w-]{0,60})?\.(?:sh|py|m?js|rb)\b|/(?:test|lint)\b"
)


@lru_cache(maxsize=4096)
def in_line(line: str) -> dict[int, Runner]:
    """The line's checks, by the indexes of their commands."""
    if not (parsing.mentions(line, _PROGRAMS) or _SCRIPT_NAME.search(line)):
        return {}
    return {command.index: runner for command in parsing.read(line).commands if (runner := recognise(command))}


def outputs(command: SimpleCommand) -> list[Word]:
    """The files that a check's options tell it to write."""
    found = []
    for word, following in zip_longest(command.words[1:], command.words[2:]):
        option, has_value, value = word.text.partition("=")
        if option in _OUTPUT_OPTIONS and (has_value or following):
            found.append(Word(value, word.literal) if has_value else following)
    return found


def runs_at_least_the_usual(runner: Runner) -> bool:
    """Whether a task's name says that it runs all that its runner would, given no arguments."""
    return _name_words(runner) <= _GENERAL | _MORE_THAN_USUAL


def runs_only_the_usual(runner: Runner) -> bool:
    return _name_words(runner) <= _GENERAL


def _name_words(runner: Runner) -> set[str]:
    return set(words.split((runner.task or runner.tool).replace(":", " ").replace(".", " ")))


def hides_failures(command: SimpleCommand, runner: Runner) -> bool:
    """Whether it was told to keep quiet even if it fails, or to report to a file."""
    hiding = "--silent --log-level --loglevel --reporter --output-file --out-format"
    if runner.family == "black" or runner.tool in ("npm", "mise", "just", "task"):
        hiding += " -q --quiet -s"
    if runner.kind == "lint":
        hiding += " -o --output"
    return options.has(command.arguments, hiding)


def recognise(command: SimpleCommand) -> Runner | None:
    program = command.program
    rest = list(command.words[1:])
    arguments = command.arguments
    if options.has(arguments, _ONLY_ASKS) or "--help" in arguments or arguments[-1:] in (("-h",), ("-V",)):
        return None
    written = command.words[0].text if command.words else ""
    is_script = "/" in written and not written.startswith(("/usr/", "/bin/"))
    is_script |= program == "lint" and bool(command.wrappers)  # as in `rtk lint`
    script: tuple[str, ...] = ()
    if _INTERPRETERS.fullmatch(program) and rest and not rest[0].text.startswith("-"):
        program = rest[0].text.rpartition("/")[2]
        script = (rest[0].text,)
        rest = rest[1:]
        is_script = True
    valued = _TASK_RUNNERS.get(program, ("", "-C"))[1]
    named = [word.text for word in options.operands(rest, valued=valued) if not word.text.startswith("+")]
    if program == "pnpm" and named[:1] == ["exec"]:  # after options, which hide it from `wrappers`
        script = (named.pop(0),)
    if program in ("yarn", "pnpm") and named and named[0] in _RUNNER_PROGRAMS:  # they also run a package's program
        program = named[0]
        script += (program,)
        named = named[1:]
    for length in (2, 1, 0):
        phrase = " ".join([program, *named[:length]])
        if phrase in _RUNNERS:
            runner = _RUNNERS[phrase]
            is_checking = runner and (not runner.needs or set(runner.needs.split()).intersection(arguments))
            asks_version = arguments == ("-v",) and runner and runner.kind != "test"
            if runner and is_checking and not asks_version:
                own_words = (*script, *named[:length])
                gives_up = _GIVES_UP.get(phrase, "")
                return runner._replace(tool=_TOOLS.get(phrase, phrase), words=own_words, gives_up=gives_up)
            return None
    if program in _TASK_RUNNERS:
        return _task(program, [name for name in named if "=" not in name], arguments)
    kind = _script_kind(program) if is_script else None
    return Runner(kind, tool=program, words=script) if kind else None


def _task(program: str, named: list[str], arguments: tuple[str, ...]) -> Runner | None:
    if named[:1] == ["workspace"]:
        named = named[2:]
    if program in ("make", "gmake") and "-n" in arguments:
        return None
    is_explicit = bool(named) and named[0] in _BEFORE_TASK
    tasks = named[1:] if is_explicit else named
    if program in _TAKE_ONE_TASK:
        tasks = tasks[:1]
        if tasks and ("/" in tasks[0] or "." in tasks[0]):  # a file, as in `bun run src/test.ts`
            return None
    if program == "npm" and not is_explicit:
        tasks = ["test"] if tasks in (["t"], ["test"]) else []
    own_words = (*named[:1], *tasks) if is_explicit else tuple(tasks or named[:1])
    if program in ("mvn", "mvnw"):
        tasks = ["build" if task in _MAVEN_BUILDS else task for task in tasks]
    elif tasks == ["ci"] and program in ("pnpm", "bun") and not is_explicit:
        return None
    for task in reversed(tasks or [_TASK_RUNNERS[program][0]]):
        if kind := _kind(task):
            return Runner(
                kind,
                _FAMILIES.get(program, ""),
                task=task,
                other_tasks=tuple(other for other in tasks if other != task and _kind(other)),
                tool=_TOOLS.get(program, program),
                words=own_words,
                gives_up=_GIVES_UP.get(program, ""),
            )
    return None


def _script_kind(name: str) -> CheckKind | None:
    """A file such as `run_tests.sh` or `test_api.py`. `check_dns.py` could do anything."""
    stem, _, ending = name.partition(".")
    parts = [part for part in words.split(stem) if part not in ("run", "all")]
    if ending in ("py", "rb", "js", "mjs") and {"test", "tests"}.intersection(parts[:1] + parts[-1:]):
        return "test"
    if len(parts) == 1 and ending in ("", "sh", "ps1"):
        return _kind(parts[0])
    return None


def _kind(task: str) -> CheckKind | None:
    parts = words.split(task[:100].replace(":", " "))
    if _NO_CHECK.intersection(parts) or _OTHER_WORK.intersection(parts[:1]):
        return None
    if task == "all":
        return "build"
    return next((kind for kind, names in _TASK_KINDS.items() if names.intersection(parts)), None)
