"""Works out what an expression may be."""

import ast
from abc import ABC, abstractmethod
from functools import reduce

from permgate.programs.code.evaluator import conditions, containers, strings
from permgate.programs.code.evaluator.effects import CodeEffects
from permgate.programs.code.evaluator.objects import (
    AS_HOLES,
    UNSEEN,
    Argument,
    Function,
    FunctionCall,
    Items,
    Namespace,
    Preset,
    String,
    Super,
    Value,
    Values,
    added,
    any_element,
    either,
    joined_paths,
    of_texts,
    texts,
    union,
    unordered,
)
from permgate.programs.code.evaluator.scopes import Scopes
from permgate.values import is_known

_LONGEST_NAME = 64
_MOST_LISTS = 8


class Expressions(ABC):
    def __init__(self, effects: CodeEffects, argv: list[str]) -> None:
        self.effects = effects
        self.scopes = Scopes(effects)
        self.open_branches = 0
        """How many branches and loops are under way."""
        self.mentioned: set[str] = set()
        """The names and attributes that have been evaluated. A function with such a name may be called."""
        self.spelled = {word.replace("-", "_") for word in argv}
        """The arguments and string literals, from which `getattr` may make a function's name."""
        is_argv = all(map(is_known, argv))
        self.argv = Items([(Preset(word) if is_argv else String(word),) for word in argv], is_argv=is_argv)

    @abstractmethod
    def library_attribute(self, value: Value, name: str) -> Values: ...

    @abstractmethod
    def library_call(self, function_call: FunctionCall, node: ast.expr) -> Values:
        """A method of a string, or of an object of unknown type, is `str.NAME` or `Path.NAME`."""

    @abstractmethod
    def bind(self, target: ast.expr, values: Values) -> None: ...

    @abstractmethod
    def enter(self, function: Function, function_call: FunctionCall, parent: Super | None) -> Values: ...

    @abstractmethod
    def emit(self, values: Values) -> None: ...

    @abstractmethod
    def evaluate_call(self, node: ast.Call) -> Values: ...

    @abstractmethod
    def member(self, value: Namespace | Super, name: str, node: ast.expr) -> Values: ...

    def is_certain(self, targets: Values) -> bool:
        """Tell whether a change to one of `targets` happens, and happens once."""
        return len(targets) == 1 and not self.open_branches

    def evaluate(self, node: ast.expr) -> Values:
        values = self._evaluate(node)
        self.effects.spend(sum(map(weight, values)))
        return values

    def _evaluate(self, node: ast.expr) -> Values:
        match node:
            case ast.Constant(value=str(text)):
                self.spelled.add(text)
                return of_texts([text.translate(AS_HOLES)])
            case ast.Constant(value=data):
                return of_texts([data.decode(errors="replace")]) if isinstance(data, bytes) else UNSEEN
            case ast.Name():
                self.mentioned.add(node.id)
                return self.scopes.look_up(node.id)
            case ast.Attribute():
                owners = self.evaluate(node.value)
                return union(self.attribute(owner, node.attr, node) for owner in owners)
            case ast.Subscript():
                return self.subscript(node)
            case ast.Call():
                return self.evaluate_call(node)
            case ast.BinOp():
                return _operation(node, self.evaluate(node.left), self.evaluate(node.right))
            case ast.JoinedStr():
                return of_texts(reduce(added, map(texts, map(self.evaluate, node.values)), [""]))
            case ast.FormattedValue() | ast.Await():
                return self.evaluate(node.value)
        return self._container(node) or self._test(node) or self._with_effect(node)

    def _container(self, node: ast.expr) -> Values:
        """Evaluate a list, a dictionary or a comprehension. Give nothing for any other node."""
        match node:
            case ast.List() | ast.Tuple() | ast.Set():
                return (Items([argument.values for argument in self.spread(node.elts)]),)
            case ast.Dict():
                pairs: list[tuple[Values, Values]] = []
                for key, entry in zip(node.keys, node.values, strict=True):
                    if key:
                        pairs.append((self.evaluate(key), self.evaluate(entry)))
                    else:
                        pairs += self.entries(self.evaluate(entry))
                return (containers.dictionary(pairs),)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                return (unordered(*self._generate(node.generators, node.elt)),)
            case ast.DictComp():
                keys, values = self._generate(node.generators, node.key, node.value)
                return (Items([values], [keys], is_ordered=False),)
        return ()

    def _test(self, node: ast.expr) -> Values:
        """Evaluate a test, or a choice that one makes. Give nothing for any other node."""
        match node:
            case ast.IfExp():
                truth = conditions.truth(self.evaluate(node.test))
                taken = [node.body, node.orelse] if truth is None else [node.body if truth else node.orelse]
                return union(self.evaluate(branch) for branch in taken)
            case ast.BoolOp():
                return self._short_circuit(node)
            case ast.UnaryOp(op=ast.Not()):
                truth = conditions.truth(self.evaluate(node.operand))
                return conditions.answer(None if truth is None else not truth)
            case ast.Compare(comparators=[other]):
                left, right = self.evaluate(node.left), self.evaluate(other)
                self.effects.spend(len(left) * len(right))
                return conditions.answer(conditions.compared(node, left, right))
        return ()

    def _with_effect(self, node: ast.expr) -> Values:
        """Evaluate a node that binds, defines or yields something. Of any other, evaluate the parts."""
        match node:
            case ast.NamedExpr():
                self.bind(node.target, values := self.evaluate(node.value))
                return values
            case ast.Lambda():
                self.open_branches += 1  # It may never be called.
                self.enter(node, FunctionCall("", [], {}), None)
                self.open_branches -= 1
                return (node,)
            case ast.Yield(value=ast.expr() as yielded):
                self.emit(self.evaluate(yielded))
            case ast.YieldFrom():
                self.emit(any_element(self.evaluate(node.value)))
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

    def _generate(self, generators: list[ast.comprehension], *results: ast.expr) -> list[Values]:
        self.open_branches += 1
        for generator in generators:
            self.bind(generator.target, any_element(self.evaluate(generator.iter)))
            for condition in generator.ifs:
                self.evaluate(condition)
        values = [self.evaluate(result) for result in results]
        self.open_branches -= 1
        return values

    def entries(self, values: Values) -> list[tuple[Values, Values]]:
        pairs = containers.entries(values)
        self.effects.spend(sum(len(keys) + len(entry) for keys, entry in pairs))
        return pairs

    def spread(self, nodes: list[ast.expr]) -> list[Argument]:
        arguments = []
        for node in nodes:
            if not isinstance(node, ast.Starred):
                arguments.append(Argument(self.evaluate(node), node))
                continue
            elements = containers.in_order(self.evaluate(node.value)).elements
            arguments += [Argument(element, node) for element in elements]
        return arguments

    def attribute(self, value: Value, name: str, node: ast.expr) -> Values:
        self.mentioned.add(name)
        if isinstance(value, Namespace | Super):
            return self.member(value, name, node)
        return (
            UNSEEN
            if isinstance(value, str) and len(value) > _LONGEST_NAME
            else self.library_attribute(value, name)
        )

    def subscript(self, node: ast.Subscript) -> Values:
        owners, index = self.evaluate(node.value), Argument(self.evaluate(node.slice), node.slice)
        found: list[Value] = []
        for owner in owners:
            self.effects.spend(len(index.values))
            if isinstance(owner, str):
                found += self.library_call(FunctionCall(f"{owner}.__getitem__", [index], {}), node)
            elif isinstance(owner, Items):
                found += containers.element(owner, index)
            else:
                found += of_texts(strings.sliced(text, node.slice) for text in texts((owner,)))
        return either(found)


def weight(value: Value) -> int:
    """Give a measure of the work that it may take to use `value`."""
    if isinstance(value, Items):
        return 1 + sum(map(len, value.elements)) + sum(map(len, value.keys or ()))
    return 1 + len(value.value) // 64 if isinstance(value, String) else 1


def _operation(node: ast.BinOp, left: Values, right: Values) -> Values:
    match node.op:
        case ast.Div() if any(isinstance(value, String) and value.is_path for value in left + right):
            return of_texts(joined_paths([left, right]), is_path=True)
        case ast.Add():
            return _sum(left, right)
        case ast.Mod():
            values = right[0].elements if isinstance(right[0], Items) else [right]
            return strings.formatted(texts(left), r"%()[-#0 +.\d]{0,9}[a-z]", values, {})
        case ast.Mult():
            subject, count = (right, node.left) if left == UNSEEN else (left, node.right)
            if isinstance(subject[0], Items):
                return (unordered(any_element(subject)),)
            return of_texts(strings.repeated(text, containers.integer(count)) for text in texts(subject))
        case ast.BitOr() if isinstance(left[0], Items):
            if left[0].keys is None:
                return (unordered(any_element(left + right)),)
            return (containers.dictionary(containers.entries(left + right)),)
    return UNSEEN


def _sum(left: Values, right: Values) -> Values:
    if not any(isinstance(value, Items) for value in left):
        return of_texts(added(texts(left), texts(right)))
    starts = map(containers.in_order, zip(left) if len(left) <= _MOST_LISTS else [left])
    end = containers.in_order(right)
    return tuple(
        Items(start.elements + end.elements, None, start.is_ordered and end.is_ordered) for start in starts
    )
