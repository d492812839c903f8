"""What a run of a check covers: which paths and tests, and under which settings."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from toolrows.model.findings import CheckKind
from toolrows.shell.commands import SimpleCommand
from toolrows.shell.programs.checks import Runner
from toolrows.shell.programs.families import FAMILIES
from toolrows.text import paths


class Target(NamedTuple):
    path: str  # a test inside a file is one more segment
    is_deep: bool = True  # with the folders below it


class Scope(Struct, frozen=True, kw_only=True):
    tool: str  # empty if only the family is known
    family: str
    kind: CheckKind
    folder: str
    targets: frozenset[Target]
    names: frozenset[str] = frozenset()  # only the tests that have one of these in their names
    limits: frozenset[str] = frozenset()  # options that may leave something out, as any unknown one may
    extras: frozenset[str] = frozenset()  # options and variables that bring in more code, or stricter rules
    machine: tuple[str, ...] = ()  # a container, or a version of the language
    spans_projects: bool = False  # it also runs in the projects below its folder


class _Options(NamedTuple):
    """Those that end in `=` take a value."""

    names: str = ""
    manner: str = ""  # they change how a run looks, or when it gives up, but not what is checked
    extras: str = ""
    variants: str = ""  # they make it another check, neither wider nor narrower
    packages: str = ""  # they choose a project of a workspace
    folders: str = ""  # they move the run
    limits: str = ""


_ANY = _Options(
    names="--grep= --testNamePattern= --test-name-pattern= --tests=",
    manner="-q -qq -v -vv -vvv -x -s -xvs -xv -xq -vs -sv -vx -svx --quiet --verbose --silent --no-header --no-color"
    " --color --colors"
    " --exitfirst --run --ci --watch --watchAll --no-watch --bail --fix --write --unsafe --unsafe-fixes --apply"
    " --no-cache --pretty"
    " --no-coverage --coverage --runInBand --forceExit --passWithNoTests --no-fail-fast --offline --locked --frozen"
    " --noEmit --check"
    " --diff --force --if-present --no-daemon --console= --tb= --reporter= --reporters= --format= --output-format="
    " --formatter="
    " --timeout= --testTimeout= --maxfail= --maxWorkers= --workers= --jobs= --max-diagnostics= --message-format="
    " --nocapture",
    extras="--strict --max-warnings= --extend-select=",
    variants="--config= --project= --select=",
)
_SCRIPTS = _Options(names="-t= -g=", manner="-i -u --update --pool= --environment= --retries= --headed", variants="-c=")
_GO = _Options(
    names="-run=",
    manner="-count= -timeout= -failfast -json -cover -coverprofile= -covermode= -coverpkg= -p= -parallel= -o="
    " -ldflags= -mod=",
    extras="-tags= -race",
    folders="-C=",
    limits="-skip= -bench=",
)
_CARGO = _Options(
    manner="-j= --test-threads= --release --exact --allow-dirty --allow-staged",
    extras="--features= -F= --all-features --workspace --all --all-targets --tests --ignored --include-ignored -D= -W=",
    variants="--target=",
    packages="-p= --package=",
    folders="--manifest-path=",
    limits="--test= --bin= --example= --skip= --exclude= -A= -E=",
)
_PACKAGE_SCRIPTS = _Options(
    names="-t= -g= -run= -k=", packages="-w= --workspace= --filter= -F=", folders="--prefix= -C= --dir= --cwd="
)
# By family, or for a task by its tool.
_OPTIONS = {
    **dict.fromkeys(("jest", "vitest", "mocha", "playwright", "bun", "node"), _SCRIPTS),
    **dict.fromkeys(("go", "go build"), _GO),
    **dict.fromkeys(("cargo", "cargo test"), _CARGO),
    **dict.fromkeys(("npm", "turbo"), _PACKAGE_SCRIPTS),
    **dict.fromkeys(("phpunit", "dotnet test", "swift", "deno"), _Options(names="--filter=")),
    "pytest": _Options(
        names="-k=",
        manner="-n= -r= -ra -rA -rf -rs -l -p= --durations= --no-cov --cov --cov-report= --disable-warnings --capture="
        " --junitxml=",
        variants="-c=",
        extras="-W= --cov-fail-under= --runslow --doctest-modules",
        limits="-m= --ignore= --deselect=",
    ),
    "unittest": _Options(names="-k=", manner="--keepdb --noinput --parallel -b -f"),
    "rspec": _Options(names="-e= --example=", manner="-f= --fail-fast --seed=", limits="--tag= --only= --exclude="),
    "ctest": _Options(names="-R=", manner="-j= --output-on-failure", folders="--test-dir="),
    "tsc": _Options(manner="--incremental", extras="-b --build", variants="-p="),
    "golangci": _Options(
        manner="--max-issues-per-linter= --max-same-issues=", extras="--enable= -E= --build-tags=", variants="-c="
    ),
    "eslint": _Options(manner="-f= --cache --ext=", variants="-c="),
    "maven": _Options(names="-Dtest=", manner="-B -e -o -U -am -ntp -T=", extras="-P=", packages="-pl="),
    "gradle": _Options(
        manner="--info --stacktrace --continue --rerun-tasks", folders="-p=", limits="-x= --exclude-task="
    ),
    "make": _Options(manner="-j -B -k", folders="-C= --directory=", variants="-f="),
    "mise": _Options(names="-run= -k= -t="),
}
_SPANS_PROJECTS = ("-r", "--recursive", "--workspaces", "-ws", "--workspace", "--all")
_DEFAULT_PROJECTS = (".", "tsconfig.json", "./tsconfig.json")
_ALWAYS_SPAN = ("turbo", "lerna", "nx", "maven", "gradle", "cargo", "dotnet")
# A pass of the first also shows that the others would pass.
_INCLUDES = {
    "go test": ("go build",),
    "go vet": ("go build",),
    "cargo test": ("cargo build", "cargo check"),
    "cargo build": ("cargo check",),
    "cargo clippy": ("cargo check",),
    "dotnet test": ("dotnet build",),
    "swift test": ("swift build",),
    "maven test": ("maven compile", "maven test-compile"),
    "maven build": ("maven compile", "maven test-compile", "maven test"),
    "maven verify": ("maven compile", "maven test-compile", "maven test", "maven build"),
    "gradle check": ("gradle test",),
    "gradle build": ("gradle test", "gradle check", "gradle assemble"),
}
_MANNER_SETTING = re.compile(
    r"CI|TERM|HOME|\w*(?:COLORS?|CACHE|PATH|DIR|DEBUG|LOG|BACKTRACE|PROXY|TIMEOUT)|PYTHON\w+|NODE_OPTIONS|GIT_\w+"
    r"|GOTOOLCHAIN"
)
_LIMITING_SETTING = re.compile(r"\w*(?:SKIP|ONLY|FILTER|TESTS?$|ARGS|ADDOPTS)\w*")
_SETTING = re.compile(r"[A-Za-z_]\w*=")
# A wrapper with one of these words changes where a check runs: another Python, a container, a package of a workspace.
_TELLING_WRAPPER = re.compile(
    r"--(?:python|package|project|workspace|filter)\b.*|-[pwn]|(?:.*/)?python\d\.\d+|docker.*|podman"
)
_INSIDE_FILE = re.compile(r"::|:(?=\d+$)")


def of(command: SimpleCommand, runner: Runner, folder: str) -> list[Scope]:
    """One for each task that the command names, and else just one."""
    scope = _read(command, runner, folder, runner.family or runner.tool)
    if not runner.task:
        return [scope]
    found = []
    for task in (runner.task, *runner.other_tasks):
        project, _, name = task.rpartition(":") if runner.family == "gradle" else ("", "", task)
        inner = _in_project(scope, project.strip(":").replace(":", "/")) if project else scope
        found.append(replace(inner, tool=f"{runner.tool} {name}", family=""))
    return found


def as_family(command: SimpleCommand, runner: Runner, folder: str, family: str) -> Scope:
    """The scope of a task, on the guess that it hands its arguments to a runner of this family."""
    scope = _read(command, runner, folder, runner.tool, family)
    return replace(scope, tool="", family=family, kind=FAMILIES[family].kind or runner.kind)


def includes(tool: str) -> tuple[str, ...]:
    return _INCLUDES.get(tool, ())


def is_manner(argument: str) -> bool:
    option, has_value, _ = argument.partition("=")
    return argument in ("--", "-count=1") or option + has_value in _ANY.manner.split()


def settings(command: SimpleCommand) -> list[str]:
    """The variables that can change what is checked."""
    given = [f"{name}={value.text}" for name, value in command.assignments]
    given += [word.text for word in command.wrappers if _SETTING.match(word.text)]
    return [setting for setting in given if not _MANNER_SETTING.fullmatch(setting.partition("=")[0])]


def machine(command: SimpleCommand) -> tuple[str, ...]:
    wrappers = tuple(word.text for word in command.wrappers)
    return wrappers if any(map(_TELLING_WRAPPER.fullmatch, wrappers)) else ()


def _read(command: SimpleCommand, runner: Runner, folder: str, *tables: str) -> Scope:
    arguments = list(command.arguments)
    for word in runner.words:
        if word in arguments:
            arguments.remove(word)
    given: dict[str, list[str]] = {role: [] for role in (*_Options._fields, "operands")}
    for role, value in _roles(arguments, tables):
        given[role].append(value)
    for setting in settings(command):
        given["limits" if _LIMITING_SETTING.fullmatch(setting.partition("=")[0]) else "extras"].append(setting)
    if runner.family == "cargo test":
        given["names"] += given.pop("operands")
    if command.program == "yarn" and arguments[:1] == ["workspace"]:
        given["packages"] += given["operands"][1:2]
        del given["operands"][:2]
    for moved in given["folders"]:
        folder = paths.join(folder, moved.removesuffix("Cargo.toml") or ".")
    variants = [variant for variant in given["variants"] if variant.partition("=")[2] not in _DEFAULT_PROJECTS]
    operands = given.get("operands") or ["./..." if runner.task else "."]
    scope = Scope(
        tool=runner.tool,
        family=runner.family,
        kind=runner.kind,
        folder=folder,
        targets=frozenset(_target(operand, folder, tables[-1]) for operand in operands),
        names=frozenset(part for name in given["names"] for part in _alternatives(name)),
        limits=frozenset(given["limits"] + variants).difference(_SPANS_PROJECTS),
        extras=frozenset(given["extras"] + variants),
        machine=machine(command),
        spans_projects=runner.tool.startswith(_ALWAYS_SPAN) or any(option in _SPANS_PROJECTS for option in arguments),
    )
    if len(given["packages"]) == 1:
        return _in_project(scope, given["packages"][0])
    return replace(scope, limits=scope.limits.union(given["packages"]))


@lru_cache(maxsize=256)
def _roles_of_options(tables: tuple[str, ...]) -> dict[str, str]:
    """The first table that lists an option decides."""
    roles: dict[str, str] = {}
    for table in reversed([*(_OPTIONS.get(name, _ANY) for name in tables), _ANY]):
        roles |= {option: role for role, listed in table._asdict().items() for option in listed.split()}
    return roles


def _roles(arguments: Sequence[str], tables: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """Each argument, with the field of `_Options` that lists it."""
    roles = _roles_of_options(tables)
    remaining = iter(arguments)
    for argument in remaining:
        option, has_value, value = argument.partition("=")
        if role := roles.get(option + "="):
            value = value if has_value else next(remaining, "")
            yield role, f"{option}={value}" if role in ("extras", "limits", "variants") else value
        elif argument == "--" or re.fullmatch(r"-[jn]\d+|\d+", argument):  # a number of workers
            continue
        elif argument.startswith("-") or _SETTING.match(argument):
            yield roles.get(option, "limits"), argument
        else:
            yield "operands", argument


def _alternatives(pattern: str) -> list[str]:
    """A pattern with more logic than `a|b` stays whole, and equals only itself."""
    if re.search(r"[()\[\]]|\b(?:not|and)\b", pattern):
        return [f"\0{pattern}\0"]
    return re.split(r"\|| or ", pattern)


def _target(operand: str, folder: str, family: str) -> Target:
    if operand.endswith("..."):
        return Target(paths.join(folder, operand.removesuffix("...").lstrip("/") or "."))
    if family == "unittest" and operand != ".":
        operand = operand.removesuffix(".py").replace(".", "/")
    path = posixpath.normpath(paths.join(folder, _INSIDE_FILE.sub("/", operand)))
    return Target(path, is_deep=family not in ("go", "go build"))


def _in_project(scope: Scope, name: str) -> Scope:
    """A project's name stands for its folder, which is often not known."""
    project = name.rpartition("/")[2] if name.startswith("@") else name
    folder = paths.join(scope.folder, project)
    moved = [
        target._replace(path=paths.join(folder, paths.relative(target.path, scope.folder))) for target in scope.targets
    ]
    return replace(scope, folder=folder, targets=frozenset(moved))
