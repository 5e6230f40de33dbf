"""Finds what a call reaches: the library, the code's own functions and classes, or a callback."""

import ast
from abc import abstractmethod

from permgate.programs.code.evaluator import containers
from permgate.programs.code.evaluator.expressions import Expressions, weight
from permgate.programs.code.evaluator.objects import (
    UNSEEN,
    Argument,
    CallSite,
    Function,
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
        self, container: Items, call: CallSite, node: ast.expr, *, is_certain: bool
    ) -> Values: ...

    def evaluate_call(self, node: ast.Call) -> Values:
        callee = node.func
        if not isinstance(callee, ast.Attribute):
            functions = self.evaluate(callee)
            return self.call(functions, self.spread(node.args), self._keywords(node.keywords), node)
        owners = self.evaluate(callee.value)
        self.mentioned.add(callee.attr)
        arguments, keywords = self.spread(node.args), self._keywords(node.keywords)
        results: list[Value] = []
        for kind, is_path in (("str", False), ("Path", True)):
            if own := tuple(each for each in owners if isinstance(each, String) and each.is_path is is_path):
                subject = Argument(own, callee.value)
                results += self.call((f"{kind}.{callee.attr}",), [subject, *arguments], keywords, node)
        for owner in owners:
            if isinstance(owner, Items):
                call = CallSite(callee.attr, arguments, keywords)
                self.effects.spend(_size(call) * (1 + len(owner.elements) // 64))
                results += self.container_method(owner, call, node, is_certain=self.is_certain(owners))
            elif not isinstance(owner, String):
                results += self.call(self.attribute(owner, callee.attr, callee), arguments, keywords, node)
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

    def call(
        self, functions: Values, arguments: list[Argument], keywords: dict[str, Argument], node: ast.expr
    ) -> Values:
        results: list[Value] = []
        for function in functions:
            self.effects.spend(1 + len(arguments) + len(keywords))
            if isinstance(function, str):
                results += self._library(CallSite(function, arguments, keywords), node)
            elif isinstance(function, Function):
                results += self.enter(function, CallSite("", arguments, keywords), None)
            elif isinstance(function, Method):
                call = CallSite("", [Argument((function.receiver,), node), *arguments], keywords)
                results += self.enter(function.function, call, Super(function.receiver, function.owner))
            elif isinstance(function, Partial):
                given = function.arguments + arguments
                results += self.call(function.functions, given, function.keywords | keywords, node)
            elif isinstance(function, Super):
                results.append(function)
            elif isinstance(function, Namespace) and function.is_class:
                results.append(self.instance(function, arguments, keywords, node))
            elif isinstance(function, Namespace):
                results += self.call(self.member(function, "__call__", node), arguments, keywords, node)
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
                results += self.call((Method(each, receiver, owner),), [], {}, node)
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
        self.call(self.member(instance, initializer, node), arguments, keywords, node)
        return instance

    def _library(self, call: CallSite, node: ast.expr) -> Values:
        self.effects.spend(_size(call) // 8)
        if (results := self.library_call(call, node)) == UNSEEN:
            self.effects.printed.append(UNSEEN)  # What isn't understood may print.
        return results

    def print(self, values: Values) -> Values:
        self.effects.printed.append(values if self.is_certain(values) else UNSEEN)
        return ()

    def map(self, functions: Values, lists: list[Argument], node: ast.expr) -> Values:
        rows = containers.in_order(containers.built(CallSite("zip", lists, {})))
        results = []
        for row in rows.elements:
            cells = zip(containers.in_order(row).elements, lists, strict=True)
            arguments = [Argument(values, source.node) for values, source in cells]
            results.append(self.call(functions, arguments, {}, node))
        return (Items(results, is_ordered=rows.is_ordered),)


def _size(call: CallSite) -> int:
    arguments = [*call.arguments, *call.keywords.values()]
    return sum(weight(value) for argument in arguments for value in argument.values)
