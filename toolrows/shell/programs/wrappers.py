"""Programs that only run another: `sudo`, `timeout 60`, `uv run`, `python -m`, `bash -c`."""

import re
from collections.abc import Sequence

from msgspec import Struct

from toolrows.model.actions import Shell
from toolrows.shell.commands import Word
from toolrows.shell.options import has
from toolrows.text import paths

_SHELLS = frozenset("ash bash dash ksh sh zsh".split())
# With the options that a script follows. Git Bash would take `/c` for a drive, so there it is `//c`.
_WINDOWS_SHELLS: dict[str, tuple[Shell, str]] = {
    "cmd": ("cmd", "/c //c"),
    "powershell": ("powershell", "-command -c -file"),
    "pwsh": ("powershell", "-command -c -file"),
}
_WINDOWS_ENDINGS = (".exe", ".cmd", ".bat")
_PYTHON = re.compile(r"(?:python|pypy)[\d.]*|py")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SCRIPT_OPTION = re.compile(r"-[a-z]*c[a-z]*")


class _Wrapper(Struct, frozen=True):
    valued: str = ""  # the options that take a value
    operands: int = 0  # words of its own before the command, such as a time limit
    until: str = ""  # the command follows one of these words, and nothing else
    moves: str = ""  # the options whose value is the folder to run in
    inert: str = ""  # with one of these it runs nothing
    detaches: str = ""  # with one of these it returns at once, so its exit code is not the command's
    elsewhere: bool = False


_UV = "--with --with-requirements --with-editable --python -p --project --package --extra --group --env-file --from"
_CONTAINER = "-e --env -w --workdir -u --user -v --volume --name --network -p --env-file --platform --entrypoint"
_IN_CONTAINER = _Wrapper(valued=_CONTAINER, operands=1, detaches="-d --detach", elsewhere=True)
_NODE = _Wrapper(valued="-p --package -w --workspace --filter")
_WRAPPERS = {
    **dict.fromkeys("builtin exec nohup unbuffer chronic caffeinate winpty corepack call".split(), _Wrapper()),
    **dict.fromkeys(("npx", "bunx", "pnpx", "npm exec", "pnpm exec", "pnpm dlx", "yarn dlx", "yarn exec"), _NODE),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "rye run", "pipx run", "bundle exec"), _Wrapper()),
    **dict.fromkeys(("bun x", "composer exec", "cross-env", "xcrun", "fvm"), _Wrapper()),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), _Wrapper(valued="-n --name -p --prefix")),
    **dict.fromkeys(("docker exec", "docker run", "podman exec", "podman run"), _IN_CONTAINER),
    **dict.fromkeys(("docker compose exec", "docker compose run"), _IN_CONTAINER),
    **dict.fromkeys(("docker-compose exec", "docker-compose run"), _IN_CONTAINER),
    **dict.fromkeys(("mise exec", "mise x", "opam exec", "dotenv", "op run", "doppler run"), _Wrapper(until="--")),
    **dict.fromkeys(("nix develop", "nix shell"), _Wrapper(until="-c --command")),
    **dict.fromkeys(("timeout", "gtimeout"), _Wrapper(valued="-s --signal -k --kill-after", operands=1)),
    **dict.fromkeys(("uv run", "uvx", "uv tool run"), _Wrapper(valued=_UV, moves="--directory")),
    **dict.fromkeys(("rtk", "rtk proxy", "rtk err", "rtk test", "rtk summary"), _Wrapper()),
    **dict.fromkeys(("devbox run", "hatch env run", "asdf exec", "pyenv exec", "rbenv exec", "volta run"), _Wrapper()),
    **dict.fromkeys(("dotenvx run", "infisical run", "aws-vault exec", "fnm exec"), _Wrapper(until="--")),
    **dict.fromkeys(("c8", "nyc"), _Wrapper(valued="-r --reporter")),
    "flock": _Wrapper(valued="-w", operands=1),
    "command": _Wrapper(inert="-v -V"),
    "coverage run": _Wrapper(until="-m"),
    "direnv exec": _Wrapper(operands=1),
    "doas": _Wrapper(valued="-u"),
    "env": _Wrapper(valued="-u --unset", moves="-C --chdir"),
    "nice": _Wrapper(valued="-n"),
    "rustup run": _Wrapper(operands=1),
    "setsid": _Wrapper(detaches="-f --fork"),
    "stdbuf": _Wrapper(valued="-i -o -e"),
    "sudo": _Wrapper(valued="-u -g -p", moves="-D --chdir", inert="-l -v"),
    "time": _Wrapper(valued="-f -o"),
    "wsl": _Wrapper(valued="-d --distribution -u --user", moves="--cd", inert="-l --list"),
    "xargs": _Wrapper(valued="-I -n -P -L -d -s -a -E"),
    "xvfb-run": _Wrapper(valued="-s -n"),
}
_FIRST_WORDS = frozenset(name.split()[0] for name in _WRAPPERS)


class Unwrapped(Struct):
    start: int = 0  # where the real program is among the words
    folder: Word | None = None
    elsewhere: bool = False
    detached: bool = False
    fed: bool = False  # `xargs` adds arguments, and may not run it at all


class Script(Struct):
    text: str
    shell: Shell = "bash"
    options: list[str] = []


def program_name(word: Word) -> str:
    name = word.text.rpartition("/")[2].rpartition("\\")[2]
    if not word.literal and (name == word.text or not name.replace("-", "").replace(".", "").isalnum()):
        return ""
    if name[-4:].lower() in _WINDOWS_ENDINGS:
        return name[:-4].lower()
    return name.partition("@")[0]


def unwrap(words: Sequence[Word]) -> Unwrapped:
    found = Unwrapped()
    while found.start < len(words) and _step(words, found):
        pass
    return found


def _step(words: Sequence[Word], found: Unwrapped) -> bool:
    """Moves past one wrapper, if a command follows it."""
    program = program_name(words[found.start])
    following = [word.text for word in words[found.start + 1 : found.start + 4]]
    may_be_python = _PYTHON.fullmatch(program) or not program  # as in `$python -m pytest`
    if may_be_python and "-m" in following[:-1]:
        options = following[: following.index("-m")]
        if all(option.startswith("-") for option in options):
            found.start += len(options) + 2
            return True
    if program not in _FIRST_WORDS:
        return False
    for length in (2, 1, 0):
        if wrapper := _WRAPPERS.get(" ".join([program, *following[:length]])):
            start, folder = _command_after(wrapper, words, found.start + 1 + length)
            if start >= len(words):
                return False
            found.detached |= has([word.text for word in words[found.start : start]], wrapper.detaches)
            found.start, found.folder = start, folder or found.folder
            found.elsewhere |= wrapper.elsewhere
            found.fed |= program == "xargs"
            return True
    return False


def _command_after(wrapper: _Wrapper, words: Sequence[Word], position: int) -> tuple[int, Word | None]:
    operands = wrapper.operands
    folder = None
    while position < len(words):
        text = words[position].text
        position += 1
        option, has_value, value = text.partition("=")
        if wrapper.until:
            if text in wrapper.until.split():
                break
        elif text in wrapper.inert.split():
            return len(words), None
        elif option in wrapper.moves.split() and position < len(words):
            if has_value:
                folder = Word(value, words[position - 1].literal)
            else:
                folder = words[position]
            position += not has_value
        elif text in wrapper.valued.split():
            position += 1
        elif text.startswith("-") or _ASSIGNMENT.match(text):
            continue
        elif operands:
            operands -= 1
        else:
            return position - 1, folder
    return position, folder


def inner_script(words: Sequence[Word], stdin: Word | None) -> Script | None:
    """The script that a shell is given by `-c` or on its input."""
    program = program_name(words[0]) if words else ""
    if program in _WINDOWS_SHELLS:
        return _windows_script(words, *_WINDOWS_SHELLS[program])
    if len(words) == 2 and words[0].text == "eval" and words[1].literal:
        return Script(words[1].text)
    if program not in _SHELLS:
        return None
    options: list[str] = []
    for word in words[1:]:
        if word.text.startswith("-") or word.text == "pipefail":
            options.append(word.text)
        elif any(_SCRIPT_OPTION.fullmatch(option) for option in options):
            return Script(word.text, options=options)
        else:
            return None
    if stdin and "-n" not in options:
        return Script(stdin.text, options=options)
    return None


def _windows_script(words: Sequence[Word], shell: Shell, openers: str) -> Script | None:
    """These shells take all the words after the option as their script."""
    texts = [word.text for word in words]
    for position, text in enumerate(texts[:-1]):
        if text.lower() in openers.split():
            rest = texts[position + 1 :]
            if text.lower() == "-file":
                folder = "" if paths.is_absolute(rest[0]) else "./"
                rest[0] = f"& '{folder}{rest[0]}'"
            elif shell == "cmd" and len(rest) > 1:
                rest = [f'"{each}"' if " " in each else each for each in rest]
            return Script(" ".join(rest), shell)
    return None
