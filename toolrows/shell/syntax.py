"""The shape of a script, read with tree-sitter's Bash grammar.

That grammar finds words, quotes and here-documents well, but groups operators loosely: in `a && b > f | c` it hangs
the redirection and the pipe on the whole of `a && b`. So its tree is taken as a flat run of commands and operators,
which is grouped here as the shell groups it.
"""

import re
from functools import cache
from itertools import pairwise
from typing import Literal

import tree_sitter_bash
from msgspec import Struct, field
from tree_sitter import Language, Node, Parser

from toolrows import limits
from toolrows.shell import quoting
from toolrows.shell.commands import Redirect, Word

_NOT_PLAIN_ASCII = re.compile(r"[^\t\n -~]")
_LINE_BREAK = re.compile(r"(?<!\\)\n")
_REPAIRS = 8
_EXPANSIONS_IN_LINE = 100
_FLAT = frozenset(
    "list pipeline redirected_statement negated_command do_group elif_clause else_clause case_item ERROR".split()
)
_SIMPLE = frozenset("command declaration_command unset_command variable_assignment variable_assignments".split())
_BRANCHING = frozenset("if_statement while_statement c_style_for_statement case_statement function_definition".split())
_REDIRECTS = frozenset(("file_redirect", "heredoc_redirect", "herestring_redirect"))
_SUBSTITUTIONS = frozenset(("command_substitution", "process_substitution"))
_ENDS = frozenset((";", ";;", "&", "then", "do", "else", "elif"))
_KEYWORDS = frozenset("{ } ! do done elif else esac fi then".split())
_FILE_OPERATORS = {"<": "<", ">": ">", ">|": ">", ">>": ">>", "&>": "&>", ">&": "&>", "&>>": "&>>"}


class Stage(Struct, kw_only=True):
    """One part of a pipeline: a simple command, or a group with a body.

    Of a `branch`, only the first chain is sure to start; of a `maybe`, none is. A `block` runs, but its exit code
    proves nothing about its body.
    """

    kind: Literal["simple", "braces", "subshell", "block", "loop", "branch", "maybe"] = "simple"
    body: "list[Chain]" = field(default_factory=list)
    repeats: bool = False
    words: list[Word] = field(default_factory=list)
    written: list[str] = field(default_factory=list)  # each word with its quotes
    assignments: list[tuple[str, Word]] = field(default_factory=list)
    redirects: list[Redirect] = field(default_factory=list)
    merges_errors: bool = False
    stdin: Word | None = None
    substitutions: "list[list[Chain]]" = field(default_factory=list)
    is_cmdlet: bool = False  # of PowerShell, which runs it itself
    stops_script: bool = False  # if it fails, as a cmdlet can be told to


class Pipeline(Struct):
    stages: list[Stage]
    after: str = ""  # && or ||
    negated: bool = False
    pipefail: bool = False  # whatever the shell's options are


class Chain(Struct):
    """Pipelines joined by && and ||."""

    pipelines: list[Pipeline]
    background: bool = False


class TooDeep(Exception):
    pass


@cache
def _language() -> Language:
    return Language(tree_sitter_bash.language())


def parse(script: str) -> tuple[list[Chain], bool]:
    """The script's chains, and whether all of it was understood."""
    copy = _for_parser(script)
    for _ in range(_REPAIRS):
        root = Parser(_language()).parse(bytes(copy)).root_node
        reader = _Reader(script)
        chains = reader.block(root.children, depth=0)
        if not reader.missed_breaks:
            return chains, not (root.has_error or reader.misread)
        for start, end in reader.missed_breaks:
            copy[start:end] = b";".ljust(end - start)
    return [], False


def _for_parser(script: str) -> bytearray:
    """A copy with one byte for each character, so that the parser's offsets are those of the text."""
    text = _NOT_PLAIN_ASCII.sub("_", script.replace("\r\n", " \n"))
    if "<<" in text and text.count("$") > _EXPANSIONS_IN_LINE:
        # In a here-document, the grammar goes back to the start of the line for each expansion.
        rows = text.split("\n")
        text = "\n".join(row.replace("$", "_") if row.count("$") > _EXPANSIONS_IN_LINE else row for row in rows)
    return bytearray(text, "ascii")


class _Reader:
    def __init__(self, script: str) -> None:
        self.script = script
        # After a pipeline of three, the grammar can take the next lines for more arguments.
        self.missed_breaks: list[tuple[int, int]] = []
        self.misread = False  # a keyword was taken for a program, as it is after `time {`

    def text(self, node: Node) -> str:
        return self.script[node.start_byte : node.end_byte]

    def block(self, nodes: list[Node], depth: int) -> list[Chain]:
        if depth > limits.SHELL_LEVELS:
            raise TooDeep
        chains: list[Chain] = []
        operator = ""
        negated = False
        last: Stage | None = None
        pending = nodes[::-1]
        while pending:
            node = pending.pop()
            kind = node.type
            if kind in _FLAT:
                if kind == "redirected_statement" and node.children[0].type in _REDIRECTS:
                    last = None
                pending += node.children[::-1]
            elif kind in ("&&", "||", "|", "|&"):
                operator = kind
            elif kind == "!":
                negated = True
            elif kind in _ENDS:
                operator = ""
                if kind == "&" and chains:
                    chains[-1].background = True
            elif kind in _REDIRECTS and last:
                pending += self.redirect(node, last, depth)[::-1]
            elif stage := self.stage(node, depth):
                attach(chains, stage, operator=operator, negated=negated)
                operator = ""
                negated = False
                last = stage
                if kind in _REDIRECTS:
                    pending.append(node)
        return chains

    def stage(self, node: Node, depth: int) -> Stage | None:
        kind = node.type
        if kind in _SIMPLE:
            return self.simple(node, depth)
        if kind in _REDIRECTS:
            return Stage()
        if kind == "test_command" or (kind == "compound_statement" and node.children[0].type == "(("):
            stage = Stage(words=[Word("test")], written=[self.text(node)])
            self.find_substitutions(node, stage, depth)
            return stage
        if kind == "subshell":
            return Stage(kind="subshell", body=self.block(node.children, depth + 1))
        if kind == "compound_statement":
            return Stage(kind="braces", body=self.block(node.children, depth + 1))
        if kind == "for_statement":
            values = [self.text(value) for value in node.children_by_field_name("value")]
            has_turns = any("$" not in value and "`" not in value for value in values)
            names = [self.text(name) for name in node.children_by_field_name("variable")]
            return Stage(
                kind="loop" if has_turns else "maybe",
                body=self.block(node.children, depth + 1),
                repeats=True,
                assignments=[(name, quoting.word(value)) for name in names for value in values],
            )
        if kind in _BRANCHING:
            tests_first = kind in ("if_statement", "while_statement")
            body = self.block(node.children, depth + 1)
            repeats = kind not in ("if_statement", "case_statement")
            return Stage(kind="branch" if tests_first else "maybe", body=body, repeats=repeats)
        return None

    def simple(self, node: Node, depth: int) -> Stage:
        stage = Stage()
        parts = [node] if node.type == "variable_assignment" else node.children
        self.check_breaks(parts)
        end = -1
        for part in parts:
            if part.type in _REDIRECTS:
                self.redirect(part, stage, depth)
            elif part.type == "variable_assignment" and not stage.words:
                name, _, value = self.text(part).partition("=")
                stage.assignments.append((name, quoting.word(value)))
                self.find_substitutions(part, stage, depth)
            elif part.type != "comment" and part.end_byte > part.start_byte:
                self.add_word(part, stage, depth, continues=part.start_byte == end)
                end = part.end_byte
        if stage.written and stage.written[0] in _KEYWORDS:
            self.misread = True
        return stage

    def add_word(self, node: Node, stage: Stage, depth: int, *, continues: bool = False) -> None:
        written = self.text(node)
        if "$(" in written or "`" in written or written.startswith(("<(", ">(")):
            self.find_substitutions(node, stage, depth)
        if continues:
            stage.words.pop()
            written = stage.written.pop() + written
        stage.words.append(quoting.word(written))
        stage.written.append(written)

    def find_substitutions(self, node: Node, stage: Stage, depth: int) -> None:
        pending = [node]
        while pending:
            inner = pending.pop()
            if inner.type in _SUBSTITUTIONS:
                stage.substitutions.append(self.block(inner.children, depth + 1))
            else:
                pending += inner.children[::-1]

    def check_breaks(self, nodes: list[Node]) -> None:
        if not nodes or self.script.find("\n", nodes[0].end_byte, nodes[-1].end_byte) < 0:
            return
        for before, after in pairwise(node for node in nodes if node.type != "comment"):
            # The break can also be the first character of the next word.
            start = after.start_byte + (self.script[after.start_byte : after.start_byte + 1] == "\n")
            if _LINE_BREAK.search(self.script, before.end_byte, start):
                self.missed_breaks.append((before.end_byte, start))

    def redirect(self, node: Node, stage: Stage, depth: int) -> list[Node]:
        """Returns what else is on the line that opens a here-document, which the grammar keeps inside it."""
        if node.type == "heredoc_redirect":
            return self.here_document(node, stage)
        parts = node.children
        self.check_breaks(parts)
        descriptor = None
        if parts[0].type == "file_descriptor":
            number = self.text(parts.pop(0))
            descriptor = int(number) if number.isdecimal() and len(number) < 4 else -1
        if len(parts) < 2:
            return []
        operator = parts[0].type
        target = quoting.word(self.text(parts[1]))
        self.find_substitutions(parts[1], stage, depth)
        if operator == "<<<":
            stage.stdin = Word(target.text + "\n", target.literal)
        elif operator in _FILE_OPERATORS and not (operator == ">&" and target.text.isdecimal()):
            stage.redirects.append(Redirect(_FILE_OPERATORS[operator], target, descriptor))
        elif (descriptor, target.text) == (2, "1"):
            stage.merges_errors = True
        for argument in parts[2:]:
            if argument.type != "comment":
                self.add_word(argument, stage, depth)
        return []

    def here_document(self, node: Node, stage: Stage) -> list[Node]:
        parts = node.children
        kinds = [part.type for part in parts]
        if "heredoc_start" not in kinds or kinds[-1] != "heredoc_end":
            stage.stdin = Word("", literal=False)
            return []
        opening = kinds.index("heredoc_start")
        line = [part for part in parts[opening:] if part.type not in ("heredoc_body", "heredoc_end")]
        start = self.script.find("\n", line[-1].end_byte) + 1
        end = self.script.rfind("\n", 0, parts[-1].end_byte) + 1
        delimiter = self.text(line[0])
        body = quoting.here_document(self.script[start:end], delimiter=delimiter, strip_tabs="<<-" in kinds)
        # The grammar also ends a document at a line that only begins with the delimiter, or is indented.
        closing = self.script[end : parts[-1].end_byte + 1].removesuffix("\n")
        is_whole = (closing.lstrip("\t") if "<<-" in kinds else closing) == quoting.word(delimiter).text
        stage.stdin = Word(body.text, body.literal and is_whole)
        for argument in node.children_by_field_name("argument"):
            stage.words.append(quoting.word(self.text(argument)))
            stage.written.append(self.text(argument))
        return line[1:]


def attach(chains: list[Chain], stage: Stage, *, operator: str, negated: bool) -> None:
    if not chains or not operator:
        chains.append(Chain([Pipeline([stage], negated=negated)]))
    elif operator in ("|", "|&"):
        chains[-1].pipelines[-1].stages.append(stage)
    else:
        chains[-1].pipelines.append(Pipeline([stage], after=operator, negated=negated))
