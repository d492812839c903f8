"""What is printed when a check never began: its program, script or path is missing, or an option is mistyped."""

from toolrows.shell.commands import SimpleCommand
from toolrows.text.patterns import lazy

# Each of these names what was wrong, which tells whose complaint it is. They read a line in lower case.
_BAD_OPTION = lazy(
    r"(?:unknown|unrecogni[sz]ed|invalid|unexpected|illegal|bad|no such) (?:command[- ]line |compiler |shorthand )?"
    r"(?:option|flag|argument|switch)|flag provided but not defined|is not expected in this context"
)
_BAD_OPERAND = lazy(
    r"unknown lifecycle phase|missing script|(?:command|script|task) [\"'`]\S+ (?:not found|does not exist)"
    r"|script not found [\"']|couldn't find a script|no task \S+ found|justfile does not contain"
    r"|no rule to make target \S+\.  stop|don't know how to build task|no such command: |error: not found: "
    r"|(?:error: file or |: )directory not found|no files matching the pattern|no go files in|matched no packages"
    r"|named files must|directory prefix \S+ does not contain|did not match any packages|no test target named"
    r"|no projects matched|no workspaces found|: can't open file"
)
_CANNOT_RUN = lazy(
    r"(?:\S*sh|\(eval\)):(?:\d+:| line \d+:)? .{0,300}(?:no such file|permission denied|no matches found)"
)
_DIAGNOSIS = lazy(r"\S+\.\w+(?::\d|\(\d)")  # of the code, so the runner did begin
_FOLLOWS_COMPLAINT = lazy(
    r"FAIL(?:$|.*\[setup failed\])|(?:=+ )?no tests ran|(?:\[INFO\] )?BUILD FAIL|FAILURE: |Oops! "
    r"|\[ERROR\] (?:Re-run Maven|\[Help 1\])"
)
_MISSING_PROGRAM = lazy(
    r"([\w.+-]+): (?:command )?not found$|command not found: ([\w.+-]+)|: No module named ([\w.]+)$"
    r"|Failed to spawn: `([\w.+-]+)`"
    r"|([\w.+-]+)' is not recognized as "
)
_MAY_BE_MISSING = lazy("not found|No module|to spawn|not recognized")  # far quicker to look for
# A launcher found nothing to start. Its name is the key.
_NOTHING_TO_START = {
    "cargo": "could not find `Cargo.toml`",
    "go": "go.mod file not found",
    "golangci-lint": "can't load config",
    "just": "No justfile found",
    "make": "no makefile found",
    "mise": "are not trusted",
    "mvn": "there is no POM in this directory",
    "npm": "Could not read package.json|To see a list of scripts",
    "npx": "could not determine executable to run",
    "pnpm": "ERR_PNPM_NO_IMPORTER_MANIFEST_FOUND",
    "task": "No Taskfile found",
}
_WORD = lazy(r"[\w@][\w@.:+-]*\w")
_OPTION = lazy(r"(?:(?<![\w-])--?|['`])(\w[\w.-]*\w|\w)")
_LINE_CHARS = 500  # a complaint is shorter


def complaints(command: SimpleCommand, text: str) -> list[str]:
    """The lines which say that this command could not begin."""
    launchers = {word.text.rpartition("/")[2] for word in (*command.wrappers, *command.words)}
    phrases = [phrase for name in launchers & _NOTHING_TO_START.keys() for phrase in _NOTHING_TO_START[name].split("|")]
    given_options = {
        argument.partition("=")[0].lstrip("-") for argument in command.arguments if argument.startswith("-")
    }
    operands = {word for argument in command.arguments for word in _WORD.findall(argument)}
    own_words = {*launchers, *phrases, *given_options, *operands}
    found = []
    for whole in text.split("\n"):
        line = whole[:_LINE_CHARS]
        if not any(map(line.__contains__, own_words)):
            continue
        lowered = line.lower()
        if missing := missing_program(line):
            is_own = missing in launchers
        elif _DIAGNOSIS.match(line):
            is_own = False
        elif _BAD_OPTION.search(lowered):
            is_own = not given_options.isdisjoint(_OPTION.findall(line))
        elif _BAD_OPERAND.search(lowered):
            is_own = not operands.isdisjoint(_WORD.findall(line))
        else:
            is_own = bool(_CANNOT_RUN.match(lowered)) and not launchers.isdisjoint(_last_names(line))
        if is_own or any(phrase in line for phrase in phrases):
            found.append(whole)
    return found


def missing_program(line: str) -> str | None:
    if not _MAY_BE_MISSING.search(line):
        return None
    found = _MISSING_PROGRAM.search(line[:_LINE_CHARS])
    return next(filter(None, found.groups())) if found else None


def may_follow_complaint(line: str) -> bool:
    """Whether a line of failure is also printed for a run that never began."""
    return bool(_FOLLOWS_COMPLAINT.match(line))


def _last_names(line: str) -> list[str]:
    return [part.rpartition("/")[2] for part in line.split(": ")[1:]]
