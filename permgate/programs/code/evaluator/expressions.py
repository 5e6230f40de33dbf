"""Works out what an expression may be."""

import ast
from abc import ABC, abstractmethod
from itertools import chain

from permgate.programs.code.evaluator import conditions, containers, strings
from permgate.programs.code.evaluator.containers import any_element, in_order
from permgate.programs.code.evaluator.effects import CodeEffects
from permgate.programs.code.evaluator.objects import (
    UNSEEN,
    Argument,
    Dictionary,
    Function,
    FunctionCall,
    Items,
    Preset,
    String,
    Value,
    Values,
    either,
    of_texts,
    texts,
    union,
    unordered,
    weight,
)
from permgate.programs.code.evaluator.scopes import Scopes
from permgate.programs.code.evaluator.unknown_functions import UnknownFunctions
from permgate.values import HOLES, is_known

# A hole outside a string would be a syntax error, so each is replaced with a rare letter for parsing.
LETTERS_FOR_HOLES = "".join(chr(0xA000 + index) for index in range(len(HOLES)))
_AS_HOLES = str.maketrans(LETTERS_FOR_HOLES, HOLES)
_LONGEST_NAME = 64
_MOST_LISTS = 8


class Expressions(ABC):
    def __init__(self, effects: CodeEffects, argv: list[str]) -> None:
        self.effects = effects
        self.names = Scopes()
        self.unknown_functions = UnknownFunctions(effects, argv)
        self.open_branches = 0
        """How many branches, loops and callbacks are under way."""
        self.mentioned: set[str] = set()
        """The names and attributes that have been evaluated. A function with such a name may be called."""
        self.uncalled: dict[Function, None] = {}
        self.returned: list[Value] = []
        """What the function that is under way may return."""
        is_argv = all(map(is_known, argv))
        self.argv = Items([(Preset(word) if is_argv else String(word),) for word in argv], is_argv)

    @abstractmethod
    def library_attribute(self, value: Value, name: str) -> Values: ...

    @abstractmethod
    def library_call(self, function_call: FunctionCall, node: ast.expr) -> Values:
        """Follow a function that the code doesn't define. Give nothing if it isn't known.

        A method of a string, or of an object of unknown type, is named `str.NAME` or `Path.NAME`, and
        has that object as its first argument.
        """

    @abstractmethod
    def bind(self, target: ast.expr, values: Values) -> None: ...

    @abstractmethod
    def enter(self, function: Function, function_call: FunctionCall) -> Values: ...

    def list_method(self, container: Items, function_call: FunctionCall, node: ast.expr) -> Values:
        self._call_back(function_call, node, container)
        return containers.list_method(container, function_call)

    def evaluate(self, node: ast.expr) -> Values:
        values = self._evaluate(node)
        self.effects.spend(sum(map(weight, values)))
        return values

    def owners(self, node: ast.expr) -> Values:
        """Evaluate what stands before a dot. Taking one member costs the same, however many there are."""
        values = self._evaluate(node)
        self.effects.spend(len(values))
        return values

    def _evaluate(self, node: ast.expr) -> Values:
        match node:
            case ast.Constant(text):
                text = text.decode(errors="replace") if isinstance(text, bytes) else text
                return of_texts([text.translate(_AS_HOLES)]) if isinstance(text, str) else UNSEEN
            case ast.Name(name):
                self.mentioned.add(name)
                return self.names[name]
            case ast.Attribute(subject, name):
                return union(self.attribute(owner, name, node) for owner in self.owners(subject))
            case ast.Subscript():
                return self.subscript(node)
            case ast.Call():
                return self._function_call(node)
            case ast.BinOp(left, operator, right):
                return _operation(self.evaluate(left), operator, self.evaluate(right))
            case ast.JoinedStr(parts):
                return strings.joined("", map(self.evaluate, parts)) if parts else of_texts([""])
            case ast.FormattedValue(inner) | ast.Await(inner):
                return self.evaluate(inner)
        return self._container(node) or self._test(node) or self._with_effect(node)

    def _container(self, node: ast.expr) -> Values:
        """Evaluate a list, a dictionary or a comprehension. Give nothing for any other node."""
        match node:
            case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts):
                return (Items([argument.values for argument in self._spread(parts)]),)
            case ast.Dict():
                pairs = (
                    [(self.evaluate(key), self.evaluate(entry))]
                    if key
                    else containers.entries(self.evaluate(entry))
                    for key, entry in zip(node.keys, node.values, strict=True)
                )
                return (Dictionary(chain(*pairs)),)
            case ast.ListComp(result, loops) | ast.SetComp(result, loops) | ast.GeneratorExp(result, loops):
                return unordered(self._generate(loops, result))
            case ast.DictComp(key, entry, loops):
                return (
                    Dictionary(containers.entries(unordered(self._generate(loops, ast.Tuple([key, entry]))))),
                )
        return ()

    def _test(self, node: ast.expr) -> Values:
        """Evaluate a test, or a choice that one makes. Give nothing for any other node."""
        match node:
            case ast.IfExp(test, body, other):
                truth = conditions.truth(self.evaluate(test))
                return union(
                    map(self.evaluate, [body, other] if truth is None else [body if truth else other])
                )
            case ast.BoolOp():
                return self._short_circuit(node)
            case ast.UnaryOp(ast.Not(), operand):
                truth = conditions.truth(self.evaluate(operand))
                return conditions.answer(None if truth is None else not truth)
            case ast.Compare(comparators=[other]):
                left, right = self.evaluate(node.left), self.evaluate(other)
                self.effects.spend(len(left) * len(right))
                return conditions.answer(conditions.compared(node, left, right))
        return ()

    def _with_effect(self, node: ast.expr) -> Values:
        """Evaluate a node that binds, defines or yields something. Of any other, evaluate the parts."""
        match node:
            case ast.NamedExpr(target, source):
                self.bind(target, values := self.evaluate(source))
                return values
            case ast.Lambda():
                self.uncalled[node] = None
                return (node,)
            case ast.Yield(ast.expr() as source) | ast.YieldFrom(source):
                # A generator gives a list of these. A context manager gives them as they are.
                values = self.evaluate(source)
                self.returned += values + unordered(values)
            case _:
                self.evaluate_parts(node)
        return UNSEEN

    def _short_circuit(self, node: ast.BoolOp) -> Values:
        ends_on, results = isinstance(node.op, ast.Or), list[Value]()
        for operand in node.values:
            truth = conditions.truth(values := self.evaluate(operand))
            if truth in (None, ends_on) or operand is node.values[-1]:
                results += values
            if truth is ends_on:
                return either(results) if truth else values
        return either(results)

    def evaluate_parts(self, node: ast.AST) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.evaluate(child)

    def _generate(self, loops: list[ast.comprehension], result: ast.expr) -> Values:
        self.open_branches += 1
        for loop in loops:
            self.bind(loop.target, any_element(self.evaluate(loop.iter)))
            self.evaluate(ast.Tuple(loop.ifs))
        values = self.evaluate(result)
        self.open_branches -= 1
        return values

    def _spread(self, nodes: list[ast.expr]) -> list[Argument]:
        return [
            Argument(values, node)
            for node in nodes
            for values in (
                in_order(self.evaluate(node.value))
                if isinstance(node, ast.Starred)
                else [self.evaluate(node)]
            )
        ]

    def attribute(self, owner: Value, name: str, node: ast.expr) -> Values:
        self.mentioned.add(name)
        if isinstance(owner, Dictionary):
            return union(
                self.call_each((value,), [], node)
                if is_decorated(value, "property", "cached_property")
                else (value,)
                for value in containers.member((owner,), name)
            )
        return (
            UNSEEN
            if isinstance(owner, str) and len(owner) > _LONGEST_NAME
            else self.library_attribute(owner, name)
        )

    def subscript(self, node: ast.Subscript) -> Values:
        owners, index = self.evaluate(node.value), self.evaluate(node.slice)
        self.effects.spend(len(owners) * len(index))
        found: list[Value] = []
        for owner in owners:
            if isinstance(owner, str):
                found += (
                    self.library_call(FunctionCall(f"{owner}.__getitem__", [Argument(index, node)], {}), node)
                    or UNSEEN
                )
            elif isinstance(owner, Items):
                found += containers.element(owner, node.slice)
            elif isinstance(owner, Dictionary):
                found += owner.get(index)
            else:
                found += of_texts(strings.sliced(text, node.slice) for text in texts((owner,)))
        return either(found)

    def _function_call(self, node: ast.Call) -> Values:
        callee = node.func
        targets = self.owners(callee.value if isinstance(callee, ast.Attribute) else callee)
        # A function's name is that of its variable, without the `#N` that translating JavaScript adds.
        name = getattr(callee, "attr", getattr(callee, "id", "")).partition("#")[0]
        function_call = FunctionCall(name, self._spread(node.args), self._keywords(node.keywords))
        if not isinstance(callee, ast.Attribute):
            return union(self._call(target, function_call, node) for target in targets)
        self.mentioned.add(name)
        results = [
            self._method(owner, function_call, callee) for owner in targets if not isinstance(owner, String)
        ]
        for kind, is_path in (("str", False), ("Path", True)):
            if own := tuple(each for each in targets if isinstance(each, String) and each.is_path is is_path):
                arguments = [Argument(own, callee.value), *function_call.arguments]
                results.append(
                    self._call(f"{kind}.{name}", function_call._replace(arguments=arguments), node)
                )
        return union(results)

    def _keywords(self, words: list[ast.keyword]) -> dict[str, Argument]:
        keywords = {}
        for word in words:
            values = self.evaluate(word.value)
            for keys, entry in [(of_texts([word.arg]), values)] if word.arg else containers.entries(values):
                keywords[texts(keys)[0]] = Argument(entry, word.value)
        return keywords

    def _method(self, owner: Value, function_call: FunctionCall, node: ast.expr) -> Values:
        name = function_call.name
        if not isinstance(owner, Items | Dictionary) or containers.member((owner,), name):
            return union(
                self._call(function, function_call, node) for function in self.attribute(owner, name, node)
            )
        self.effects.spend(weight(owner) // 4 + _size(function_call))
        if isinstance(owner, Dictionary) and name == "forEach":
            owner = Items(list(owner.entries.values()))
        if isinstance(owner, Items):
            return self.list_method(owner, function_call, node)
        # The dictionary may be a class that inherits the method from a library.
        return containers.dictionary_method(owner, function_call) or self._unknown(
            function_call._replace(name=f"str.{name}"), node
        )

    def _call(self, function: Value, function_call: FunctionCall, node: ast.expr) -> Values:
        self.effects.spend(1 + len(function_call.arguments) + _size(function_call) // 8)
        if isinstance(function, Function):
            return self.enter(function, function_call)
        if isinstance(function, Dictionary):
            return self._instantiate(function, function_call, node)
        if not isinstance(function, str):
            return self._unknown(function_call, node)
        function_call = function_call._replace(name=function)
        if results := containers.built(function_call):
            self._call_back(function_call, node)
            return results
        if (results := self.library_call(function_call, node)) == UNSEEN:
            self.effects.printed.append(UNSEEN)  # It may print anything.
        is_method = function.startswith(("str.", "Path."))
        return results or self._unknown(
            function_call._replace(arguments=function_call.arguments[is_method:]), node
        )

    def _instantiate(self, members: Dictionary, function_call: FunctionCall, node: ast.expr) -> Values:
        """Call a class or an instance of it. Both are the same dictionary, so either may be meant."""
        if not (initializers := containers.member((members,), "__init__")):
            # It may be a dataclass, or inherit from a library.
            fields = zip(zip(members.entries), function_call.positional(), strict=False)
            for keys, values in [*fields, *containers.named(function_call)]:
                members.put(keys, values)
        for function in (initializers or UNSEEN) + containers.member((members,), "__call__"):
            self._call(function, function_call, node)
        return (members,)

    def _unknown(self, function_call: FunctionCall, node: ast.expr) -> Values:
        """A function that isn't known may use its arguments as paths, call them, and print anything."""
        self.unknown_functions.record(function_call)
        self.effects.printed.append(UNSEEN)
        self._call_back(function_call, node)
        return UNSEEN

    def _call_back(self, function_call: FunctionCall, node: ast.expr, *owner: Value) -> None:
        """Follow the functions that are passed, with the elements of the lists that are passed beside them.

        That is what `sorted`, `reduce` and their like do. Some give an element as the second argument.
        """
        passed = [*chain(owner, *function_call.positional())]
        callbacks: list[Value] = [each for each in passed if isinstance(each, Function)]
        callbacks += (each for each in function_call.keyword("key") if isinstance(each, Function | str))
        if callbacks:
            lists = tuple(each for each in passed if isinstance(each, Items))
            self.call_each(tuple(callbacks), [any_element(lists)] * 2 if lists else [], node)

    def call_each(self, functions: Values, passed: list[Values], node: ast.expr) -> Values:
        """Follow callbacks, which may run any number of times."""
        function_call = FunctionCall("", [Argument(values, node) for values in passed], {})
        self.open_branches += 1
        results = union(self._call(function, function_call, node) for function in functions)
        self.open_branches -= 1
        return results

    def print(self, values: Values) -> Values:
        self.effects.printed.append(UNSEEN if self.open_branches else values)
        return ("None",)


def is_decorated(function: Value, *names: str) -> bool:
    # Only the first few are looked at, so that a very long list can't make each call slow.
    decorators = getattr(function, "decorator_list", [])[:8]
    return any(getattr(each, "id", getattr(each, "attr", "")) in names for each in decorators)


def _size(function_call: FunctionCall) -> int:
    return sum(map(weight, function_call.all_values()))


def _operation(left: Values, operator: ast.operator, right: Values) -> Values:
    match operator:
        case ast.Div() if any(isinstance(value, String) and value.is_path for value in left + right):
            return of_texts(strings.joined_paths([left, right]), is_path=True)
        case ast.Add() if any(isinstance(value, Items) for value in left + right):
            starts = zip(left) if len(left) <= _MOST_LISTS else [left]
            return tuple(Items(in_order(start) + in_order(right)) for start in starts)
        case ast.Add():
            return strings.joined("", [left, right])
        case ast.Mod():
            values = right[0].elements if isinstance(right[0], Items) else [right]
            return strings.formatted(texts(left), r"%()[-#0 +.\d]{0,9}[a-z]", values, Dictionary())
        case ast.Mult() | ast.BitOr():  # As in `"../" * 2` and `defaults | options`.
            return either(
                String(strings.with_unknown_end(each.value)) if isinstance(each, String) else each
                for each in left + right
            )
    return UNSEEN
