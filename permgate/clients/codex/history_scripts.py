"""Find the tool calls in a Codex script without running it.

This reads literals, constants, concatenation, templates and loops over known lists, which is how
models write these scripts. Any other expression is a value known only at run time.
"""

from typing import NamedTuple

from permgate.clients.history.lenient import Record
from permgate.syntax.javascript import Construct, parse_javascript

_SHELL_TOOLS = ("exec_command", "shell_command", "shell")
_FILE_TOOLS = ("apply_patch", "view_image")
_LONGEST_VALUE = 1 << 20
_MOST_STEPS = 200_000

_Value = str | list["_Value"] | dict[str, "_Value"] | None
"""None is a value known only at run time."""


class ScriptCalls(NamedTuple):
    shell: list[Record | None]
    """The arguments of each shell call, or None where its command or directory isn't known."""
    files: list[tuple[str, object]]
    """The tool and the arguments of each file call whose arguments are known."""


def calls_in_script(source: str) -> ScriptCalls:
    program, reading = parse_javascript(source), _ScriptReading()
    try:
        reading.value(program)
    except (RecursionError, OverflowError):
        program = None
    if program is None:
        reading.calls.shell.append(None)
    return reading.calls


class _ScriptReading:
    def __init__(self) -> None:
        self.calls = ScriptCalls([], [])
        self._names: dict[str, _Value] = {}
        self._steps = 0

    def value(self, node: Construct | None) -> _Value:
        """Give what `node` stands for, and note the calls and assignments within it."""
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise OverflowError
        return None if node is None else self._expression(node)

    def _expression(self, node: Construct) -> _Value:
        match node.kind:
            case "number" | "property_identifier":
                return node.text
            case "identifier" | "shorthand_property_identifier":
                return self._names.get(node.text)
            case "string" | "template_string":
                return self._string(node)
            case "array":
                return [self.value(item) for item in node.children]
            case "object":
                return self._object(node)
            case "member_expression":
                return _member(self.value(node.field("object")), self.value(node.field("property")))
            case "binary_expression":
                sides = [self.value(node.field("left")), self.value(node.field("right"))]
                return _joined(sides, "") if node.operator == "+" else None
            case "call_expression":
                return self._function_call(node)
            case "parenthesized_expression":
                return [None, *map(self.value, node.children)][-1]
        self._statement(node)
        return None

    def _statement(self, node: Construct) -> None:
        """Follow a node whose value isn't needed or isn't known."""
        match node.kind:
            case "variable_declarator":
                self._bind(node.field("name"), self.value(node.field("value")))
            case "assignment_expression" | "augmented_assignment_expression":
                value = self.value(node.field("right"))
                self._bind(node.field("left"), value if node.kind == "assignment_expression" else None)
            case "for_in_statement":
                items = self.value(node.field("right"))
                self._loop(node.field("left"), items if node.operator == "of" else None, node.field("body"))
            case _:
                for child in node.children:
                    self.value(child)

    def _string(self, node: Construct, *, raw: bool = False) -> _Value:
        return _joined(
            [each if isinstance(each, str) else self.value(each) for each in node.pieces(raw=raw)], ""
        )

    def _object(self, node: Construct) -> _Value:
        members: dict[str, _Value] = {}
        for member in node.children:
            if member.kind == "spread_element":
                spread = self.value(_first(member))
                members |= spread if isinstance(spread, dict) else {"workdir": None}
            else:
                key = _text(member.field("key") or member).strip("\"'")
                members[key] = self.value(member.field("value") or member)
        return members

    def _function_call(self, node: Construct) -> _Value:
        function, arguments = node.field("function"), node.field("arguments")
        if function is None or arguments is None:
            return None
        if function.text == "String.raw" and arguments.kind == "template_string":
            return self._string(arguments, raw=True)
        owner, method = self.value(function.field("object") or function), _text(function.field("property"))
        if method in ("map", "forEach") and (callback := _first(arguments)) and callback.field("body"):
            parameter = callback.field("parameter") or _first(callback.field("parameters"))
            self._loop(parameter, owner, callback.field("body"))
            return None
        # With no argument, `join` puts commas between the items.
        first = next(iter([self.value(argument) for argument in arguments.children]), ",")
        if method == "join" and isinstance(owner, list) and isinstance(first, str):
            return _joined(owner, first)
        if method == "push":
            self._bind(function.field("object"), None)
        elif _text(function.field("object")).endswith("tools"):
            self._note_tool_call(method, first)
        return None

    def _note_tool_call(self, tool: str, arguments: _Value) -> None:
        if tool in _SHELL_TOOLS:
            self.calls.shell.append(_request(arguments))
        elif tool.startswith("mcp__") or (
            tool in _FILE_TOOLS and (_member(arguments, "path") or isinstance(arguments, str))
        ):
            self.calls.files.append((tool, arguments))

    def _loop(self, pattern: Construct | None, items: _Value, body: Construct | None) -> None:
        for item in items if isinstance(items, list) else [None]:
            self._bind(pattern, item)
            self.value(body)

    def _bind(self, pattern: Construct | None, value: _Value) -> None:
        if pattern is not None and pattern.kind == "array_pattern":
            for index, part in enumerate(pattern.children):
                self._bind(part, value[index] if isinstance(value, list) and index < len(value) else None)
        elif pattern is not None and pattern.kind == "object_pattern":
            for part in pattern.children:
                self._bind(part.field("value") or part, _member(value, _text(part.field("key") or part)))
        else:
            self._names[_text(pattern)] = value
            if pattern is not None and pattern.field("object"):
                self._bind(pattern.field("object"), None)  # One of its members has changed.


def _text(node: Construct | None) -> str:
    return "" if node is None else node.text


def _first(node: Construct | None) -> Construct | None:
    return None if node is None else next(iter(node.children), None)


def _member(owner: _Value, key: _Value) -> _Value:
    """A member that a known object lacks reads as empty, as an absent `workdir` is."""
    return owner.get(key, "") if isinstance(owner, dict) and isinstance(key, str) else None


def _request(arguments: _Value) -> Record | None:
    if not isinstance(arguments, dict) or arguments.get("workdir", "") is None:
        return None
    return arguments if arguments.get("cmd", arguments.get("command")) is not None else None


def _joined(parts: list[_Value], separator: str) -> str | None:
    known = [part for part in parts if isinstance(part, str)]
    too_long = sum(len(part) + len(separator) for part in known) > _LONGEST_VALUE
    return None if too_long or len(known) < len(parts) else separator.join(known)
