"""The shape of a PowerShell script, in the parts that `syntax` gives for Bash, so that one `flow` follows both.

A plain line of cmd.exe differs so little that it is read here too.
"""

import re
from collections.abc import Iterator

from toolrows import limits
from toolrows.shell import powershell_words
from toolrows.shell.commands import NOWHERE, Redirect, Word
from toolrows.shell.powershell_words import word
from toolrows.shell.programs import cmdlets
from toolrows.shell.syntax import Chain, Pipeline, Stage, TooDeep, attach

_JOINERS = ("&&", "||", "|")
_REDIRECT = re.compile(r"([\d*]?)(>>?)(&\d)?")
_KEYWORD = re.compile(
    r"(?:catch|do|else|elseif|finally|for|foreach|function|if|switch|trap|try|until|while)(?=\(|$)", re.IGNORECASE
)
_ASSIGNMENT = re.compile(r"\$(env:)?(\w+) ?\+?= ?", re.IGNORECASE)
_LAST_CODE = re.compile(r"\$\(\$LASTEXITCODE\)|\$LASTEXITCODE\b", re.IGNORECASE)
_IF_FAILED = re.compile(r"if\((?:\$lastexitcode(?:-ne0)?|(?:-not|!)\$\?)\)")
_IF_WORKED = re.compile(r"if\((?:\$lastexitcode-eq0|\$\?)\)")
_FAILS = re.compile(r"\{\s*(?:exit +(?:\$LASTEXITCODE|[1-9]\d*)|throw\b[^;\n]*)[\s;]*\}", re.IGNORECASE)
_METHOD_CALL = re.compile(r"(?:::|\.)\w+\(")
_METHOD = Word("$method", literal=False)
_UNKNOWN = Word("$unknown", literal=False)
_QUIET = ("silentlycontinue", "ignore", "0")
_OTHERWISE_IN_CMD = re.compile(r"""^(?:[^"]|"[^"]*+")*?[;,'#@({]|[$`^]|%\w+%""")
_ATTACHED_REDIRECT = re.compile(r"(?<![\s>])(?<!\s\d)>")  # in PowerShell, `a>b` is one word
_CMD_SWITCH = re.compile(r"/[A-Za-z]")


def parse(script: str, *, is_cmd: bool = False) -> tuple[list[Chain], bool]:
    """The script's chains, and whether all of it was understood."""
    if is_cmd:
        script = _ATTACHED_REDIRECT.sub(" >", script)
    reader = _Reader(is_cmd=is_cmd)
    chains = reader.block(script.replace("\r\n", "\n"), depth=0)
    return chains, reader.understood and not (is_cmd and _OTHERWISE_IN_CMD.search(script))


class _Reader:
    def __init__(self, *, is_cmd: bool) -> None:
        self.is_cmd = is_cmd
        self.understood = True
        self.on_error = ""  # `$ErrorActionPreference`, which only cmdlets heed

    def block(self, script: str, depth: int) -> list[Chain]:
        if depth > limits.SHELL_LEVELS:
            raise TooDeep
        chains: list[Chain] = []
        statements = list(self.statements(script))
        for tokens in statements:
            is_last = depth == 0 and tokens is statements[-1]
            if not (chains and self.join_by_status(tokens, chains, depth, is_last=is_last)):
                self.add_chain(tokens, chains, depth)
        return chains

    def statements(self, script: str) -> Iterator[list[str]]:
        tokens: list[str] = []
        try:
            for token in powershell_words.split(script):
                if token in (";", "\n") or (token == "&" and self.is_cmd):
                    if tokens and tokens[-1] not in (*_JOINERS, ",", "="):
                        yield tokens
                        tokens = []
                elif token == "<" or (token == "&" and tokens and tokens[-1] not in (*_JOINERS, "=")):
                    self.understood = False  # Bash's here-document, or a job in the background
                else:
                    tokens.append(token)
        except powershell_words.Unreadable:
            self.understood = False
        if tokens:
            yield tokens

    def join_by_status(self, tokens: list[str], chains: list[Chain], depth: int, *, is_last: bool) -> bool:
        """Windows PowerShell has no `&&`, so scripts test the status of the statement before."""
        before = chains[-1]
        if [token.lower() for token in tokens] == ["exit", "$lastexitcode"]:
            return is_last and _sets_last_code(before)
        test = "".join(tokens[:-1]).lower().replace(" ", "")
        if not tokens[-1].startswith("{") or not ("$?" in test or _sets_last_code(before)):
            return False
        if _IF_FAILED.fullmatch(test) and _FAILS.fullmatch(tokens[-1]):
            _stop_if_failed(before)
            return True
        has_inner_script = any(stage.substitutions for stage in before.pipelines[-1].stages)  # which also sets `$?`
        if _IF_WORKED.fullmatch(test) and not has_inner_script:
            body = Stage(kind="braces", body=self.block(tokens[-1][1:-1], depth + 1))
            before.pipelines.append(Pipeline([body], after="&&"))
            chains[-1] = Chain([Pipeline([Stage(kind="block", body=[before])])])
            return True
        return False

    def add_chain(self, tokens: list[str], chains: list[Chain], depth: int) -> None:
        if _KEYWORD.match(tokens[0]):
            repeats = not tokens[0].lower().startswith(("if", "else", "try", "catch", "finally"))
            stage = Stage(kind="maybe", repeats=repeats)
            for token in tokens:
                if token.startswith("{"):
                    stage.body += self.block(token[1:-1], depth + 1)
            attach(chains, stage, operator="", negated=False)
            return
        if assignment := _ASSIGNMENT.match(" ".join(tokens)):
            attach(chains, self.assignment(assignment, depth), operator="", negated=False)
            return
        knows_last_code = bool(chains) and _sets_last_code(chains[-1])
        for operator, part in _parts(tokens):
            stage = self.stage(part, depth)
            if knows_last_code and stage.words[:1] == [Word("echo")]:
                stage.words = [
                    each._replace(text=_LAST_CODE.sub("${PIPESTATUS[0]}", each.text)) for each in stage.words
                ]
            attach(chains, stage, operator=operator, negated=False)
        pipelines = chains[-1].pipelines
        for pipeline in pipelines:
            # A failure anywhere in a pipeline is its status, unless a later part can cut it short or run more code.
            hides_status = any(each.words[:1] == [Word("head")] or each.substitutions for each in pipeline.stages[1:])
            pipeline.pipefail = not (hides_status or self.is_cmd)
        if len(pipelines) == 1 and all(stage.stops_script for stage in pipelines[0].stages):
            _stop_if_failed(chains[-1])

    def assignment(self, found: re.Match[str], depth: int) -> Stage:
        name, value = found[2], found.string[found.end() :]
        is_text = "+" not in found[0] and powershell_words.is_string(value)
        given = word(value) if is_text else _UNKNOWN
        if name.lower() == "erroractionpreference":
            self.on_error = given.text.lower()
        return Stage(assignments=[(name, given)], substitutions=[] if is_text else [self.block(value, depth + 1)])

    def stage(self, tokens: list[str], depth: int) -> Stage:
        stage = Stage()
        tokens = _without_redirects(tokens, stage)
        stage.written = _with_lists_joined(tokens)
        is_called = tokens[:1] in (["&"], ["."])
        if is_called:
            tokens = tokens[1:]
        if not tokens:
            self.understood = False
        elif tokens[0].startswith("{") if is_called else _is_in_brackets(tokens):
            stage.kind = "block"
            stage.body = self.block(tokens[0][1:-1], depth + 1)
        else:
            for token in tokens:
                self.find_inner_scripts(token, stage, depth)
            is_expression = tokens[0][0] in "$'\"@([-" or tokens[0].isdecimal()
            if is_expression and not (is_called or self.is_cmd):
                stage.words = _expression(tokens)
            else:
                self.command(tokens, stage)
        return stage

    def find_inner_scripts(self, token: str, stage: Stage, depth: int) -> None:
        if token.startswith("{"):
            body = Stage(kind="maybe", body=self.block(token[1:-1], depth + 1), repeats=True)
            stage.substitutions.append([Chain([Pipeline([body])])])
        elif token.startswith(("(", "$(", "@(")):
            stage.substitutions.append(self.block(powershell_words.in_first_brackets(token), depth + 1))

    def command(self, tokens: list[str], stage: Stage) -> None:
        name = word(tokens[0])
        arguments = [[word(token) for token in items] for items in _lists(tokens[1:])]
        if self.is_cmd and cmdlets.is_cmdlet(name.text):
            arguments = [argument for argument in arguments if not _CMD_SWITCH.fullmatch(argument[0].text)]
        twin = cmdlets.twin(name.text, arguments)
        if twin:
            stage.words = twin.words
            stage.redirects += twin.redirects
        elif name.text.lower() == "throw":
            stage.words = [Word("exit"), Word("1")]
        else:
            program = name if "/" in name.text else name._replace(text=name.text.lower())
            stage.words = [program, *map(word, _with_lists_joined(tokens[1:]))]
        if self.is_cmd and stage.words[0].text in ("rm", "mv", "cp"):  # they can fail, and still exit with 0
            stage.words[1:] = [each._replace(literal=False) for each in stage.words[1:]]
        stage.is_cmdlet = cmdlets.is_cmdlet(name.text)
        on_error = twin.on_error if twin else ""
        if stage.is_cmdlet and not on_error:
            on_error = self.on_error
        stage.stops_script = on_error == "stop"
        if on_error in _QUIET:
            stage.redirects.append(Redirect(">", NOWHERE, 2))


def _parts(tokens: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Each command of a statement, with the operator before it."""
    operator = ""
    start = 0
    for position, token in enumerate([*tokens, "|"]):
        if token in _JOINERS:
            yield operator, tokens[start:position]
            operator, start = token, position + 1


def _without_redirects(tokens: list[str], stage: Stage) -> list[str]:
    kept = []
    remaining = iter(tokens)
    for token in remaining:
        found = _REDIRECT.fullmatch(token)
        if found is None:
            kept.append(token)
        elif found[3]:
            stage.merges_errors |= found[1] in ("2", "*")
        else:
            written = next(remaining, "")
            target = NOWHERE if written.lower() in ("$null", "nul") else word(written)
            if found[1] == "*":
                stage.redirects.append(Redirect("&" + found[2], target))
            else:
                stage.redirects.append(Redirect(found[2], target, int(found[1]) if found[1] else None))
    return kept


def _is_in_brackets(tokens: list[str]) -> bool:
    """As in `(pytest)`, whose status depends on the version of PowerShell."""
    return tokens == [f"({powershell_words.in_first_brackets(tokens[0])})"]


def _with_lists_joined(tokens: list[str]) -> list[str]:
    """To a program, `--select=a,b` is one argument."""
    return [",".join(items) for items in _lists(tokens)]


def _lists(tokens: list[str]) -> list[list[str]]:
    arguments: list[list[str]] = []
    for before, token in zip(["", *tokens], tokens, strict=False):
        if token == ",":
            continue
        if before != "," or not arguments:
            arguments.append([])
        arguments[-1].append(token)
    return arguments


def _expression(tokens: list[str]) -> list[Word]:
    """A value is printed. A method is a program that we do not know, which may change the files that it names."""
    text = " ".join(tokens)
    if tokens[0][0] not in "'\"@" and _METHOD_CALL.search(text):
        variables = [Word(name, literal=False) for name in re.findall(r"\(\s*(\$\w+)", text)]
        return [_METHOD, *powershell_words.strings_in(text), *variables]
    if len(tokens) == 1:
        return [Word("echo"), word(text)]
    return [Word("echo"), _UNKNOWN]


def _sets_last_code(chain: Chain) -> bool:
    """Whether `$LASTEXITCODE` is now that of the program which this statement starts with."""
    first, *others = chain.pipelines[0].stages
    is_whole = len(chain.pipelines) == 1 and (chain.pipelines[0].pipefail or not others)
    is_program = bool(first.words) and not first.is_cmdlet and first.words[0].text not in ("echo", _METHOD.text)
    return is_whole and is_program and all(stage.is_cmdlet for stage in others)


def _stop_if_failed(chain: Chain) -> None:
    stage = Stage(words=[Word("exit"), Word("1")])
    chain.pipelines.append(Pipeline([stage], after="||"))
