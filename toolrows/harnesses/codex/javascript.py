"""Follows a script's source, without running it, for as long as it is certain what the script does.

That is through constants, loops over them and `Promise.all`. At a branch that could call a tool or leave, it stops.
"""

import re
from functools import cache
from typing import Any

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from toolrows import limits
from toolrows.harnesses.codex import plans
from toolrows.harnesses.codex.plans import TRIMMED, UNKNOWN, AsJson, Joined, Plan, Planned, Returned, is_literal
from toolrows.harnesses.codex.scripts import unescaped

_MAY_ACT = re.compile(rb"\b(?:tools|exit|return|throw|break|continue|eval)\b")
_MAY_PRINT = re.compile(rb"\b(?:text|image|audio|generatedImage)\s*\(")
_NAME = re.compile(rb"[A-Za-z_$][\w$]*")
_COUNTING = re.compile(rb"for\s*\(\s*let (\w+)\s*=\s*0\s*;\s*\1\s*<\s*(\w+)\.length\s*;\s*\1\+\+\s*\)")
_CONSTANTS = {"true": True, "false": False, "null": None}

Scope = dict[str, Any]


class _Uncertain(Exception):
    """What the script does from here on cannot be told."""


@cache
def _language() -> Language:
    return Language(tree_sitter_javascript.language())


def plan_of(source: str) -> Plan:
    follower = _Follower()
    try:
        if len(source) > limits.SCRIPT_CHARS:
            raise plans.TooLarge
        root = Parser(_language()).parse(source.encode(errors="replace")).root_node
        if root.has_error:
            raise _Uncertain
        follower.run(root, {})
    except (_Uncertain, plans.TooLarge, RecursionError) as stop:
        follower.plan.prints_more = follower.plan.may_call_more = True
        follower.plan.reached_limit = not isinstance(stop, _Uncertain)
    return follower.plan


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _field(node: Node, name: str) -> Node:
    child = node.child_by_field_name(name)
    if child is None:
        raise _Uncertain
    return child


class _Follower:
    def __init__(self) -> None:
        self.plan = Plan()
        self._steps = 0
        self._variables: set[str] = set()  # names that are not constants
        self._awaiting = 0

    def run(self, block: Node, scope: Scope) -> Any:
        """Returns what the block returns."""
        for statement in _parts(block) if block.type in ("program", "statement_block") else [block]:
            if statement.type == "return_statement" and block.parent and block.parent.type == "arrow_function":
                if _parts(statement):
                    return self._value(_parts(statement)[0], scope)
                return UNKNOWN
            self._statement(statement, scope)
        return UNKNOWN

    def _statement(self, node: Node, scope: Scope) -> None:
        if node.type in ("lexical_declaration", "variable_declaration"):
            for declarator in _parts(node):
                name = _field(declarator, "name")
                given = declarator.child_by_field_name("value")
                self._bind(name, self._value(given, scope) if given else UNKNOWN, scope)
                if node.children[0].type != "const":
                    self._variables.update(found.decode() for found in _NAME.findall(name.text or b""))
        elif node.type == "expression_statement":
            self._value(_parts(node)[0], scope)
        elif node.type == "for_in_statement" and _text(_field(node, "operator")) == "of":
            items = self._value(_field(node, "right"), scope)
            if type(items) is not list:
                self._pass_over(_field(node, "body"), scope)
                return
            for item in items:
                inner = dict(scope)
                self._bind(_field(node, "left"), item, inner)
                self._run_inner(_field(node, "body"), inner, scope)
        elif node.type == "for_statement" and (counting := _COUNTING.match(node.text or b"")):
            self._count_through(node, counter=counting[1].decode(), items=counting[2].decode(), scope=scope)
        else:
            self._pass_over(node, scope)

    def _count_through(self, loop: Node, *, counter: str, items: str, scope: Scope) -> None:
        body = _field(loop, "body")
        listed = scope.get(items)
        if type(listed) is not list:
            self._pass_over(body, scope)
            return
        self._variables.add(counter)
        for position in range(len(listed)):
            inner = scope | {counter: position}
            self._run_inner(body, inner, scope)
            if inner[counter] is UNKNOWN or scope[items] is UNKNOWN:
                raise _Uncertain

    def _run_inner(self, body: Node, inner: Scope, outer: Scope) -> Any:
        self._count_step()
        is_block = body.type == "statement_block" or body.type.endswith("_statement")
        value = self.run(body, inner) if is_block else self._value(body, inner)
        outer.update({name: UNKNOWN for name in outer if inner[name] is UNKNOWN})
        return value

    def _pass_over(self, node: Node, scope: Scope) -> Any:
        """Code that is not followed. It may print, and may change whatever it names that can be changed."""
        source = node.text or b""
        if _MAY_ACT.search(source):
            raise _Uncertain
        if _MAY_PRINT.search(source):
            self.plan.prints_more = True
        for name in {found.decode() for found in _NAME.findall(source)} & scope.keys():
            if name in self._variables or type(scope[name]) in (list, dict):
                scope[name] = UNKNOWN
        return UNKNOWN

    def _bind(self, pattern: Node, value: Any, scope: Scope) -> None:
        if pattern.type == "identifier":
            scope[_text(pattern)] = value
        elif pattern.type == "array_pattern" and not re.search(r"[\[,]\s*,", _text(pattern)):
            for position, part in enumerate(_parts(pattern)):
                self._bind(part, plans.member(value, position), scope)
        elif pattern.type == "object_pattern":
            for part in _parts(pattern):
                if part.type == "shorthand_property_identifier_pattern":
                    scope[_text(part)] = plans.member(value, _text(part))
                else:
                    self._bind(_field(part, "value"), plans.member(value, _text(_field(part, "key"))), scope)
        else:
            raise _Uncertain

    def _count_step(self) -> None:
        self._steps += 1
        if self._steps > limits.SCRIPT_STEPS:
            raise plans.TooLarge

    def _value(self, node: Node, scope: Scope) -> Any:
        self._count_step()
        match node.type:
            case "string":
                return unescaped(_text(node)[1:-1])
            case "template_string":
                return self._template(node, scope, is_raw=False)
            case "number" if (digits := _text(node).replace("_", "")).isdecimal() and len(digits) < 16:
                return int(digits)
            case "true" | "false" | "null":
                return _CONSTANTS[node.type]
            case "identifier":
                return scope.get(_text(node), UNKNOWN)
            case "array" if all(part.type != "spread_element" for part in _parts(node)):
                return [self._value(part, scope) for part in _parts(node)]
            case "object":
                return self._object(node, scope)
            case "parenthesized_expression":
                return self._value(_parts(node)[0], scope)
            case "await_expression":
                self._awaiting += 1
                value = self._value(_parts(node)[0], scope)
                self._awaiting -= 1
                return value
            case "member_expression":
                return plans.member(self._value(_field(node, "object"), scope), _text(_field(node, "property")))
            case "subscript_expression":
                return plans.member(
                    self._value(_field(node, "object"), scope), self._value(_field(node, "index"), scope)
                )
            case "binary_expression" if _text(_field(node, "operator")) == "+":
                sides = [self._value(_field(node, side), scope) for side in ("left", "right")]
                is_text = any(type(side) is str or isinstance(side, Joined) for side in sides)
                if is_text:
                    return self._bounded(plans.joined(sides))
                return UNKNOWN
            case "binary_expression" if _text(_field(node, "operator")) == "??":
                self._pass_over(_field(node, "right"), scope)
                left = self._value(_field(node, "left"), scope)
                if isinstance(left, Returned) and left.field == "output":
                    return left
                return UNKNOWN
            case "call_expression":
                return self._call(node, scope)
        return self._pass_over(node, scope)

    def _bounded(self, value: Any) -> Any:
        """A few lines can double a text many times."""
        parts = value.parts if isinstance(value, Joined) else [value]
        if sum(len(part) if type(part) is str else 1 for part in parts) + len(parts) > limits.SCRIPT_CHARS:
            raise plans.TooLarge
        return value

    def _template(self, node: Node, scope: Scope, *, is_raw: bool) -> Any:
        pieces: list[Any] = []
        source = node.text or b""
        position = 1
        for child in [*(part for part in node.named_children if part.type == "template_substitution"), None]:
            end = child.start_byte - node.start_byte if child else len(source) - 1
            written = source[position:end].decode(errors="replace").replace("\r\n", "\n")
            pieces.append(written if is_raw else unescaped(written))
            if child:
                pieces.append(self._value(_parts(child)[0], scope))
                position = child.end_byte - node.start_byte
        return self._bounded(plans.joined(pieces))

    def _object(self, node: Node, scope: Scope) -> Any:
        record = {}
        for part in _parts(node):
            if part.type == "shorthand_property_identifier":
                record[_text(part)] = scope.get(_text(part), UNKNOWN)
            elif part.type == "pair" and (key := _field(part, "key")).type != "computed_property_name":
                name = self._value(key, scope) if key.type == "string" else _text(key)
                record[name] = self._value(_field(part, "value"), scope)
            else:
                return self._pass_over(node, scope)
        return record

    def _call(self, node: Node, scope: Scope) -> Any:
        function = _field(node, "function")
        listed = _field(node, "arguments")
        name = _text(function)
        given = _parts(listed)
        if listed.type == "template_string":
            if name == "String.raw":
                return self._template(listed, scope, is_raw=True)
            return self._pass_over(node, scope)
        if function.type != "identifier" and (owner := function.child_by_field_name("object")):
            if _text(owner) == "tools":
                return self._use_tool(function, given, scope)
            if name.endswith((".map", ".forEach")) and len(given) == 1 and given[0].type == "arrow_function":
                return self._each(self._value(owner, scope), given[0], scope)
            if name.endswith((".trim", ".trimEnd")):
                text = self._value(owner, scope)
                is_output = isinstance(text, Returned) and text.field == "output"
                if is_output:
                    return Returned(text.call, TRIMMED)
                return UNKNOWN
            if name.endswith(".join") and len(given) == 1:
                items = self._value(owner, scope)
                between = self._value(given[0], scope)
                if type(items) is not list:
                    return UNKNOWN
                return self._bounded(plans.joined([piece for item in items for piece in (between, item)][1:]))
        if not given or name not in ("text", "JSON.stringify", "Promise.all"):
            return self._pass_over(node, scope)
        value = self._value(given[0], scope)
        if name == "text" and not self.plan.prints_more:
            self.plan.prints.append(value)
        return {"JSON.stringify": AsJson(value), "Promise.all": value}.get(name, UNKNOWN)

    def _use_tool(self, function: Node, given: list[Node], scope: Scope) -> Returned:
        index = function.child_by_field_name("index")
        if index:
            tool = self._value(index, scope)
        else:
            tool = _text(_field(function, "property"))
        arguments = self._value(given[0], scope) if given else {}
        # A call that nothing waits for may be cut off when the script ends.
        if not self._awaiting or type(tool) is not str or not is_literal(arguments):
            raise _Uncertain
        printed = None if self.plan.prints_more else len(self.plan.prints)
        self.plan.calls.append(Planned(tool=tool, arguments=arguments, prints_before=printed))
        return Returned(len(self.plan.calls) - 1)

    def _each(self, items: Any, function: Node, scope: Scope) -> Any:
        if type(items) is not list:
            return self._pass_over(function, scope)
        single = function.child_by_field_name("parameter")
        parameters = [single] if single else _parts(_field(function, "parameters"))
        body = _field(function, "body")
        is_async = function.children[0].type == "async"
        if is_async and not self._awaiting:
            raise _Uncertain
        if is_async and _MAY_PRINT.search(body.text or b""):  # they print in the order in which they finish
            self.plan.prints_more = True
        values = []
        for position, item in enumerate(items):
            inner = dict(scope)
            for parameter, value in zip(parameters, (item, position), strict=False):
                self._bind(parameter, value, inner)
            values.append(self._run_inner(body, inner, scope))
        return values
