"""Translates JavaScript and TypeScript into Python's `ast`, so that one evaluator serves both languages.

Only the flow of values is kept. Each local variable gets a unique name. That models block scope,
and lets all functions be defined before the program starts.
"""

import ast
from collections import ChainMap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count

from permgate.syntax.javascript import Construct

DEFAULT = "<default>"
"""The function that gives its second argument if the first may be undefined."""
_FUNCTIONS = ("function_expression", "generator_function", "arrow_function", "method_definition")
_DECLARED_FUNCTIONS = ("function_declaration", "generator_function_declaration")
_CLASSES = ("class_declaration", "abstract_class_declaration")
_VARIABLES = ("lexical_declaration", "variable_declaration")
_NAMES = (
    "identifier",
    "shorthand_property_identifier",
    "shorthand_property_identifier_pattern",
    "this",
    "false",
)
_WRAPPERS = ("parenthesized_expression", "await_expression", "computed_property_name", "else_clause")
_TYPED = ("as_expression", "satisfies_expression", "non_null_expression", "extends_clause", "class_heritage")
_JUMPS = ("break_statement", "return_statement", "throw_statement", "continue_statement")
_COMPARISONS: dict[str, ast.cmpop] = {
    **dict.fromkeys(("==", "==="), ast.Eq()),
    **dict.fromkeys(("!=", "!=="), ast.NotEq()),
    "<": ast.Lt(),
    "<=": ast.LtE(),
    ">": ast.Gt(),
    ">=": ast.GtE(),
}


def translate(program: Construct, *, prints: bool) -> list[ast.stmt]:
    """If it `prints`, its last expression goes to the output, as under `node -p`."""
    translator = _Translator()
    body = translator.statements(program.children)
    if prints and body and isinstance(body[-1], ast.Expr):
        body[-1] = ast.Expr(_call(ast.Name("console.log"), body[-1].value))
    return [*translator.functions, *body]


def span_of(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "col_offset", 0), getattr(node, "end_col_offset", 0)


def _spanning(result: ast.expr, node: Construct) -> ast.expr:
    result.col_offset, result.end_col_offset = node.start, node.end
    return result


def _call(function: ast.expr, *arguments: ast.expr) -> ast.expr:
    return ast.Call(function, list(arguments), [])


def _last_of(*steps: ast.expr) -> ast.expr:
    return ast.Subscript(ast.Tuple(list(steps)), ast.Constant(-1))


def _declared_by(node: Construct | None) -> Iterator[str]:
    """Give the names that a declaration, a parameter or a pattern brings in."""
    if node is None:
        return
    if node.kind in (*_NAMES, "type_identifier"):
        yield node.text
    elif node.kind == "pair_pattern":
        yield from _declared_by(node.field("value"))
    elif target := node.field("pattern") or node.field("left") or node.field("name"):
        yield from _declared_by(target)
    else:
        for child in node.children:
            yield from _declared_by(child)


class _Translator:
    def __init__(self) -> None:
        self.functions: list[ast.stmt] = []
        self._names: ChainMap[str, str] = ChainMap()
        self._numbers = count()

    def _fresh(self, name: str = "") -> str:
        return f"{name}#{next(self._numbers)}"

    @contextmanager
    def _scope(self, names: Iterable[str]) -> Iterator[None]:
        self._names = self._names.new_child({name: self._fresh(name) for name in names})
        yield
        self._names = self._names.parents

    def _name(self, name: str) -> str:
        return self._names.get(name, name)

    def statements(self, nodes: Iterable[Construct | None]) -> list[ast.stmt]:
        return [statement for node in nodes if node for statement in self._statement(node)]

    def _block(self, nodes: list[Construct]) -> list[ast.stmt]:
        declarations = [
            node for node in nodes if node.kind in ("lexical_declaration", *_DECLARED_FUNCTIONS, *_CLASSES)
        ]
        with self._scope(name for node in declarations for name in _declared_by(node)):
            return self.statements(nodes)

    def _statement(self, node: Construct) -> list[ast.stmt]:
        kind, field = node.kind, node.field
        if kind in _DECLARED_FUNCTIONS:
            self.functions.append(self._function(node, self._name(node.children[0].text)))
            return []
        if kind in _CLASSES:
            return self._class(node)
        match kind:
            case "expression_statement":
                return [ast.Expr(self._expression(child)) for child in node.children]
            case "statement_block":
                return self._block(node.children)
            case "variable_declarator":
                return [ast.Expr(self._assign(field("name"), self._expression(field("value"))))]
            case "import_statement":
                return [ast.Expr(step) for step in self._import(node)]
        return self._control_flow(node)

    def _control_flow(self, node: Construct) -> list[ast.stmt]:
        kind, field = node.kind, node.field
        match kind:
            case "if_statement":
                body, other = self.statements([field("consequence")]), self.statements([field("alternative")])
                return [ast.If(self._expression(field("condition")), body, other)]
            case "switch_statement":
                return self._switch(node)
            case "for_in_statement":
                return [self._for_each(node)]
            case "for_statement" | "while_statement" | "do_statement":
                start = field("initializer")
                with self._scope(
                    _declared_by(start) if start and start.kind == "lexical_declaration" else ()
                ):
                    body = self.statements([field("body"), field("increment")])
                    return [
                        *self.statements([start]),
                        ast.While(self._expression(field("condition")), body, []),
                    ]
            case "try_statement":
                handlers = [ast.ExceptHandler(None, None, self.statements([field("handler")]))]
                return [
                    ast.Try(
                        self.statements([field("body")]), handlers, [], self.statements([field("finalizer")])
                    )
                ]
            case "catch_clause":
                with self._scope(_declared_by(field("parameter"))):
                    return self.statements([field("body")])
            case "return_statement":
                return [ast.Return(self._expression(next(iter(node.children), None)))]
            case "throw_statement":
                return [*self.statements(node.children), ast.Raise(None, None)]
        if kind.endswith(("_statement", "_clause")) or kind in (*_VARIABLES, "ERROR"):
            return self.statements(node.children)
        return [ast.Expr(self._expression(node))]

    def _import(self, node: Construct) -> Iterator[ast.expr]:
        source = next((part for part in node.walk() if part.kind == "string"), None)
        module = ast.Name(self._fresh())
        yield ast.NamedExpr(module, _call(ast.Name("<import>"), self._expression(source)))
        for part in node.walk():
            names = [child for child in part.children if child.kind == "identifier"]
            if names and part.kind == "import_specifier":
                yield self._assign(names[-1], ast.Attribute(module, names[0].text))
            elif names:
                yield self._assign(names[0], module)

    def _switch(self, node: Construct) -> list[ast.stmt]:
        """Make an `if` of each case. It tests the labels that lead there, directly or by falling through."""
        subject, cases = ast.Name(self._fresh()), node.children[-1].children
        steps: list[ast.stmt] = [ast.Expr(ast.NamedExpr(subject, self._expression(node.field("value"))))]
        labels = {case: self._expression(value) for case in cases if (value := case.field("value"))}
        tests: list[ast.expr] = []
        for case in cases:
            tests.append(
                ast.Compare(subject, [ast.Eq()], [labels[case]])
                if case in labels
                else ast.Compare(subject, [ast.NotIn()], [ast.Tuple(list(labels.values()))])
            )
            if parts := case.children[case in labels :]:
                steps.append(ast.If(ast.BoolOp(ast.Or(), tests[-64:]), self._block(parts), []))
                if any(each.kind in _JUMPS for each in [parts[-1], *parts[-1].children[-1:]]):
                    tests = []
        return steps

    def _for_each(self, node: Construct) -> ast.stmt:
        items, item = self._expression(node.field("right")), ast.Name(self._fresh())
        if node.operator == "in":
            items = _call(ast.Name("Object.keys"), items)
        with self._scope(_declared_by(node.field("left")) if node.field("kind") else ()):
            body = [ast.Expr(self._assign(node.field("left"), item)), *self.statements([node.field("body")])]
        return ast.For(item, items, body, [])

    def _class(self, node: Construct) -> list[ast.stmt]:
        name = self._name(next(_declared_by(node), ""))
        bases = [self._expression(part) for part in node.children if part.kind == "class_heritage"]
        # A class and its instances are one dictionary, so `this` is another name for the class.
        self._names = self._names.new_child({"this": name})
        body: list[ast.stmt] = [
            ast.Assign(
                [ast.Name("__init__" if key.text == "constructor" else key.text)],
                self._expression(member if member.kind == "method_definition" else member.field("value")),
            )
            for member in node.children[-1].children
            if (key := member.field("name") or member.field("property"))
        ]
        self._names = self._names.parents
        return [ast.ClassDef(name, bases, [], body, [])]

    def _function(self, node: Construct, name: str) -> ast.FunctionDef:
        listed, single, body = node.field("parameters"), node.field("parameter"), node.field("body")
        parameters = listed.children if listed else [single] if single else []
        variables = [part for part in (body.children if body else ()) if part.kind == "variable_declaration"]
        with self._scope(name for part in parameters + variables for name in _declared_by(part)):
            signature = ast.arguments([], [], None, [], [], None, [])
            steps: list[ast.stmt] = []
            for parameter in parameters:
                pattern = parameter.field("pattern") or parameter.field("left") or parameter
                passed = ast.Name(self._fresh())
                if pattern.kind == "rest_pattern":
                    signature.vararg = ast.arg(passed.id)
                else:
                    signature.args.append(ast.arg(passed.id))
                    signature.defaults.append(
                        self._expression(parameter.field("value") or parameter.field("right"))
                    )
                steps.append(ast.Expr(self._assign(pattern, passed)))
            is_block = body and body.kind == "statement_block"
            steps += self.statements([body]) if is_block else [ast.Return(self._expression(body))]
        return ast.FunctionDef(
            name, signature, steps, [ast.Name("property")] if "get" in node.keywords else []
        )

    def _assign(self, target: Construct | None, value: ast.expr) -> ast.expr:
        kind, parts = (target.kind, target.children) if target else ("", [])
        if kind in ("assignment_pattern", "object_assignment_pattern"):
            return self._assign(parts[0], _call(ast.Name(DEFAULT), value, self._expression(parts[-1])))
        if kind in ("rest_pattern", "pair_pattern") and parts:
            return self._assign(parts[-1], value)
        if target is None or kind not in ("object_pattern", "array_pattern"):
            return ast.NamedExpr(self._expression(target), value)  # type: ignore[arg-type]  # any target will do
        whole = ast.Name(self._fresh())
        steps: list[ast.expr] = [ast.NamedExpr(whole, value)]
        for position, part in target.elements():
            is_rest = part.kind == "rest_pattern"
            if kind == "array_pattern":
                index = ast.Slice(ast.Constant(position), None, None) if is_rest else ast.Constant(position)
                steps.append(self._assign(part, ast.Subscript(whole, index)))
            else:
                key = part.field("key") or part.field("left") or part
                steps.append(
                    self._assign(part, whole if is_rest else ast.Attribute(whole, key.text.strip("'\"")))
                )
        return _last_of(*steps, whole)

    def _expression(self, node: Construct | None) -> ast.expr:
        return ast.Constant(None) if node is None else _spanning(self._value(node), node)

    def _value(self, node: Construct) -> ast.expr:
        kind = node.kind
        if kind in _NAMES:
            return ast.Name(self._name(node.text))
        if kind in _FUNCTIONS:
            self.functions.append(function := self._function(node, self._fresh()))
            return ast.Name(function.name)
        match kind:
            case "string" | "template_string":
                return self._string(node)
            case "property_identifier":
                return ast.Constant(node.text)
            case "regex":
                return ast.Name(node.text)
            case "number":
                return ast.Constant(int(node.text) if node.text.isdecimal() and len(node.text) < 9 else None)
            case "import" | "meta_property":
                return ast.Name("<import>" if kind == "import" else "import.meta")
        return self._operator(node)

    def _operator(self, node: Construct) -> ast.expr:
        field, value = node.field, self._expression
        match node.kind:
            case "member_expression":
                return ast.Attribute(value(field("object")), node.children[-1].text)
            case "subscript_expression":
                return ast.Subscript(value(field("object")), value(field("index")))
            case "call_expression" | "new_expression":
                return self._application(node)
            case "assignment_expression":
                return self._assign(field("left"), value(field("right")))
            case "augmented_assignment_expression":
                return self._assign(field("left"), self._operation(node, node.operator[:-1]))
            case "binary_expression":
                return self._operation(node, node.operator)
            case "unary_expression" if node.operator in ("!", "-"):
                return ast.UnaryOp(
                    ast.Not() if node.operator == "!" else ast.USub(), value(field("argument"))
                )
            case "ternary_expression":
                return ast.IfExp(
                    value(field("condition")), value(field("consequence")), value(field("alternative"))
                )
            case "yield_expression":
                return ast.Yield(value(next(iter(node.children), None)))
        return self._composite(node)

    def _composite(self, node: Construct) -> ast.expr:
        kind, parts, value = node.kind, node.children, self._expression
        if kind == "object":
            return self._object(parts)
        if kind == "array":
            return ast.List([value(part) for part in parts])
        if parts and kind == "spread_element":
            return ast.Starred(value(parts[0]))
        if parts and kind in (*_WRAPPERS, *_TYPED, "type_assertion"):
            return value(parts[0 if kind in _TYPED else -1])
        return _last_of(*map(value, parts), *([] if kind == "sequence_expression" else [ast.Constant(None)]))

    def _string(self, node: Construct, *, raw: bool = False) -> ast.expr:
        pieces = node.pieces(raw=raw)
        return ast.JoinedStr(
            [ast.Constant(each) if isinstance(each, str) else self._expression(each) for each in pieces]
        )

    def _object(self, parts: list[Construct]) -> ast.expr:
        has_methods = any(part.kind == "method_definition" for part in parts)
        with self._scope(["this"] if has_methods else []):
            pairs = [self._entry(part) for part in parts]
            result = ast.Dict([key for key, _ in pairs], [entry for _, entry in pairs])
            return ast.NamedExpr(ast.Name(self._name("this")), result) if has_methods else result

    def _entry(self, node: Construct) -> tuple[ast.expr | None, ast.expr]:
        if node.kind == "spread_element":
            return None, self._expression(next(iter(node.children), None))
        key = node.field("key") or node.field("name")
        return self._expression(key) if key else ast.Constant(node.text), self._expression(
            node.field("value") or node
        )

    def _application(self, node: Construct) -> ast.expr:
        function = self._expression(node.field("function") or node.field("constructor"))
        arguments = node.field("arguments")
        if arguments and arguments.kind == "template_string":
            return _call(function, _spanning(self._string(arguments, raw=True), arguments))
        return _call(function, *map(self._expression, arguments.children if arguments else ()))

    def _operation(self, node: Construct, operator: str) -> ast.expr:
        left, right = self._expression(node.field("left")), self._expression(node.field("right"))
        if operator in ("&&", "||", "??"):
            return ast.BoolOp(ast.And() if operator == "&&" else ast.Or(), [left, right])
        if operator in _COMPARISONS:
            return ast.Compare(left, [_COMPARISONS[operator]], [right])
        return ast.BinOp(left, ast.Add() if operator == "+" else ast.Sub(), right)
