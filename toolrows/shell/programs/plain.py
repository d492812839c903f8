"""The everyday programs: those that run none of the project's code, and whose failures are easy to tell."""

from typing import Literal, NamedTuple

from toolrows.shell import options
from toolrows.shell.commands import SimpleCommand

# A program that `changes` files may also change some that its line does not name.
Role = Literal["prints", "lists", "searches", "filters", "looks", "writes", "changes", "other"]
# `aloud`: it works, or it says why not. `silently`: an exit code of 1 is an answer, such as "no match".
Failing = Literal["hardly", "aloud", "silently"]


class Plain(NamedTuple):
    role: Role
    fails: Failing = "aloud"
    valued: str = ""  # the options that take a value
    slow: bool = False  # it can take as long as a person does to approve it
    confirms: str = ""  # what it prints each time that it works, if its complaints have no set form


def _all(names: str, plain: Plain) -> dict[str, Plain]:
    return dict.fromkeys(names.split(", "), plain)


_TABLE = {
    **_all("cat, less, more", Plain("prints")),
    "bat": Plain("prints", valued="-r --line-range -l --language"),
    "head": Plain("prints", valued="-n -c"),
    "nl": Plain("prints", valued="-b -w -s -v -n"),
    "sed": Plain("prints", valued="-e -f"),
    "tail": Plain("prints", valued="-n -c", slow=True),
    "ls": Plain("lists"),
    **_all("ag, egrep, fgrep, git grep, grep, pgrep, rg", Plain("searches", "silently", slow=True)),
    "select-string": Plain("searches", slow=True),
    "which": Plain("searches", "silently"),
    **_all("column, cut, jq, sort, tr, uniq, wc", Plain("filters")),
    "mkdir": Plain("writes", "hardly"),
    **_all("cp, git mv, git rm, mv, rm, tee, unlink", Plain("writes", slow=True)),
    **_all("., chmod, source", Plain("changes", "hardly", slow=True)),
    **_all("apply_patch, applypatch", Plain("writes", confirms="Success. Updated the following files")),
    "touch": Plain("changes"),
    **_all("git checkout, git clean, git reset, git restore, git stash, git switch", Plain("changes", slow=True)),
    **_all(":, cd, date, echo, export, popd, printf, pushd, pwd, set, true, unset", Plain("other", "hardly")),
    "sleep": Plain("other", "hardly", slow=True),
    **_all("file, stat", Plain("looks")),
    **_all("git add, git branch, git remote", Plain("other", slow=True)),
    **_all("du, tree, git blame, git diff, git log, git ls-files", Plain("looks", slow=True)),
    **_all("git rev-parse, git show, git status", Plain("looks", slow=True)),
    "false": Plain("other", "silently"),
    **_all("[, test", Plain("looks", "silently")),
    **_all("diff, find, git diff --quiet", Plain("looks", "silently", slow=True)),
}


# These change none of the files that they are given, though they are not everyday programs.
_ONLY_READ = frozenset(
    "base64 basename cmp comm dirname fold gh glab hexdump md5 md5sum od open paste readlink realpath rev sha1sum "
    "sha256sum shasum strings tac type xxd "
    "format-list format-table get-command get-filehash join-path measure-object resolve-path sort-object split-path "
    "where-object".split()
)


def only_reads(command: SimpleCommand) -> bool:
    return command.program in _ONLY_READ


def named(role: Role) -> frozenset[str]:
    """The programs with this role, without their subcommands."""
    return frozenset(name for name, plain in _TABLE.items() if plain.role == role and " " not in name)


def of(command: SimpleCommand) -> Plain | None:
    name = command.program
    if name == "git" and command.arguments:
        name = f"git {command.arguments[0]}"
    if name == "git diff" and options.has(command.arguments, "--quiet --exit-code --check --no-index"):
        name = "git diff --quiet"
    return _TABLE.get(name)


def role(command: SimpleCommand) -> Role | None:
    plain = of(command)
    return plain.role if plain else None


def fails(command: SimpleCommand) -> Failing | None:
    """None for a program that is not in the table. A bare assignment hardly fails, and a redirection fails aloud."""
    plain = of(command) if command.words else Plain("other", "hardly")
    if plain is None:
        return None
    if plain.fails == "hardly" and any(redirect.writes for redirect in command.redirects):
        return "aloud"
    return plain.fails


def hardly_fails(command: SimpleCommand) -> bool:
    return fails(command) == "hardly"


def is_instant(command: SimpleCommand) -> bool:
    plain = of(command)
    return plain is not None and not plain.slow
