"""Finds what a function call reaches: the library, the code's own functions and classes, or a callback."""

import ast
from abc import abstractmethod

from permgate.programs.code.evaluator import containers
from permgate.programs.code.evaluator.expressions import Expressions, weight
from permgate.programs.code.evaluator.objects import (
    UNSEEN,
    Argument,
    Function,
    FunctionCall,
    Items,
    Method,
    Namespace,
    Partial,
    String,
    Super,
    Value,
    Values,
    either,
    is_decorated,
    texts,
)


class Calls(Expressions):
    @abstractmethod
    def container_method(
        self, container: Items, function_call: FunctionCall, node: ast.expr, *, is_certain: bool
    ) -> Values: ...

    def evaluate_call(self, node: ast.Call) -> Values:
        callee = node.func
        if not isinstance(callee, ast.Attribute):
            functions = self.evaluate(callee)
            return self.call_each(functions, self.spread(node.args), self._keywords(node.keywords), node)
        owners = self.evaluate(callee.value)
        self.mentioned.add(callee.attr)
        arguments, keywords = self.spread(node.args), self._keywords(node.keywords)
        results: list[Value] = []
        for kind, is_path in (("str", False), ("Path", True)):
            if own := tuple(each for each in owners if isinstance(each, String) and each.is_path is is_path):
                subject = Argument(own, callee.value)
                results += self.call_each((f"{kind}.{callee.attr}",), [subject, *arguments], keywords, node)
        for owner in owners:
            if isinstance(owner, Items):
                function_call = FunctionCall(callee.attr, arguments, keywords)
                self.effects.spend(_size(function_call) * (1 + len(owner.elements) // 64))
                results += self.container_method(
                    owner, function_call, node, is_certain=self.is_certain(owners)
                )
            elif not isinstance(owner, String):
                results += self.call_each(
                    self.attribute(owner, callee.attr, callee), arguments, keywords, node
                )
        return either(results)

    def _keywords(self, words: list[ast.keyword]) -> dict[str, Argument]:
        keywords: dict[str, Argument] = {}
        for word in words:
            values = self.evaluate(word.value)
            if word.arg:
                keywords[word.arg] = Argument(values, word.value)
                continue
            for keys, entry in self.entries(values):
                for name in texts(keys):
                    earlier = keywords[name].values if name in keywords else ()
                    self.effects.spend(len(earlier) + len(entry))
                    keywords[name] = Argument(either(earlier + entry), word.value)
        return keywords

    def call_each(
        self, functions: Values, arguments: list[Argument], keywords: dict[str, Argument], node: ast.expr
    ) -> Values:
        results: list[Value] = []
        for function in functions:
            self.effects.spend(1 + len(arguments) + len(keywords))
            if isinstance(function, str):
                results += self._library(FunctionCall(function, arguments, keywords), node)
            elif isinstance(function, Function):
                results += self.enter(function, FunctionCall("", arguments, keywords), None)
            elif isinstance(function, Method):
                function_call = FunctionCall("", [Argument((function.receiver,), node), *arguments], keywords)
                results += self.enter(
                    function.function, function_call, Super(function.receiver, function.owner)
                )
            elif isinstance(function, Partial):
                passed = function.arguments + arguments
                results += self.call_each(function.functions, passed, function.keywords | keywords, node)
            elif isinstance(function, Super):
                results.append(function)
            elif isinstance(function, Namespace) and function.is_class:
                results.append(self.instance(function, arguments, keywords, node))
            elif isinstance(function, Namespace):
                results += self.call_each(self.member(function, "__call__", node), arguments, keywords, node)
        return either(results)

    def member(self, value: Namespace | Super, name: str, node: ast.expr) -> Values:
        receiver = value if isinstance(value, Namespace) else value.receiver
        lineage = receiver.lineage
        if isinstance(value, Super) and value.owner in lineage:
            lineage = lineage[lineage.index(value.owner) + 1 :]
        if (found := self.scopes.attribute(lineage, name)) is None:
            return UNSEEN
        owner, values = found
        results: list[Value] = []
        for each in values:
            if not isinstance(each, Function) or not owner.is_class or is_decorated(each, "staticmethod"):
                results.append(each)
            elif is_decorated(each, "classmethod"):
                results.append(Method(each, receiver if receiver.is_class else receiver.lineage[1], owner))
            elif is_decorated(each, "property", "cached_property"):
                results += self.call_each((Method(each, receiver, owner),), [], {}, node)
            else:
                results.append(each if receiver.is_class else Method(each, receiver, owner))
        return either(results)

    def instance(
        self, kind: Namespace, arguments: list[Argument], keywords: dict[str, Argument], node: ast.expr
    ) -> Namespace:
        instance = Namespace([kind])
        initializer = "__init__"
        if not self.scopes.attribute(kind.lineage, initializer):  # As in a dataclass.
            initializer = "__post_init__"
            for name, argument in [*zip(kind.fields, arguments, strict=False), *keywords.items()]:
                self.scopes.assign((instance, name), argument.values)
        self.call_each(self.member(instance, initializer, node), arguments, keywords, node)
        return instance

    def _library(self, function_call: FunctionCall, node: ast.expr) -> Values:
        self.effects.spend(_size(function_call) // 8)
        if (results := self.library_call(function_call, node)) == UNSEEN:
            self.effects.printed.append(UNSEEN)  # An unknown function may print anything.
        return results

    def print(self, values: Values) -> Values:
        self.effects.printed.append(values if self.is_certain(values) else UNSEEN)
        return ()

    def map(self, functions: Values, lists: list[Argument], node: ast.expr) -> Values:
        rows = containers.in_order(containers.built(FunctionCall("zip", lists, {})))
        results = []
        for row in rows.elements:
            cells = zip(containers.in_order(row).elements, lists, strict=True)
            arguments = [Argument(values, source.node) for values, source in cells]
            results.append(self.call_each(functions, arguments, {}, node))
        return (Items(results, is_ordered=rows.is_ordered),)


def _size(function_call: FunctionCall) -> int:
    arguments = [*function_call.arguments, *function_call.keywords.values()]
    return sum(weight(value) for argument in arguments for value in argument.values)
