"""What goes into lists and dictionaries, and what comes out again. Both languages' names are here."""

import ast
from contextlib import suppress

from permgate.programs.code.evaluator.objects import (
    MISSING,
    UNSEEN,
    Dictionary,
    FunctionCall,
    Items,
    Preset,
    String,
    Values,
    either,
    union,
    unordered,
)


def integer(node: ast.expr | None) -> int | None:
    """Give the value of a number literal. A variable doesn't count, since a loop may change it."""
    match node:
        case ast.Constant(value=int(number)):
            return number
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(number))):
            return -number
    return None


def any_element(values: Values) -> Values:
    """Give what a loop over `values` may yield."""
    return union(
        union(value.elements)
        if isinstance(value, Items)
        else value.entries
        if isinstance(value, Dictionary)
        else UNSEEN
        for value in values
    )


def in_order(values: Values) -> list[Values]:
    """Give what a loop over `values` yields on each round."""
    match values:
        case (Items(elements),):
            return list(elements)
    return [any_element(values)]


def element(container: Items, index: ast.expr) -> Values:
    if isinstance(index, ast.Slice):
        elements = container.elements[integer(index.lower) : integer(index.upper)]
        is_exact = container.is_argv and all(
            integer(each) is not None for each in (index.lower, index.upper) if each
        )
        # A list whose order is unknown may be longer than it seems.
        return (Items(elements if is_exact else elements or in_order((container,)), is_exact),)
    if (position := integer(index)) is not None:
        with suppress(IndexError):
            return container.elements[position]
        if container.is_argv:
            return (MISSING,)
    return union(container.elements)


def entries(values: Values) -> list[tuple[Values, Values]]:
    """Give the keys and values that `dict` would take from `values`."""
    found = [
        ((key,), entry)
        for each in values
        if isinstance(each, Dictionary)
        for key, entry in each.entries.items()
    ]
    rows = [row.elements for row in any_element(values) if isinstance(row, Items)]
    return [*found, *((row[0], row[1]) for row in rows if len(row) == 2)]


def member(values: Values, name: str) -> Values:
    """Give what the dictionaries among `values` may hold under `name`, which is nothing if none has it."""
    return sum((each.entries.get(String(name), ()) for each in values if isinstance(each, Dictionary)), ())


def named(function_call: FunctionCall) -> list[tuple[Values, Values]]:
    return [((String(name),), argument.values) for name, argument in function_call.keywords.items()]


def length(values: Values) -> Values:
    match values:
        case (Items(elements, is_argv=True),):
            return (Preset(str(len(elements))),)
    return UNSEEN


def built(function_call: FunctionCall) -> Values:
    """Give the result of a function that makes or takes from a container, and nothing for any other."""
    first = function_call.values(0)
    match function_call.name:
        case "dict" | "types.SimpleNamespace" | "Map" | "Object.fromEntries" | "collections.OrderedDict":
            return (Dictionary(entries(first) + named(function_call)),)
        case "list" | "tuple" | "Array.from" | "Promise.all" | "collections.deque":
            return (Items(in_order(first) if first else []),)
        case "set" | "Set" | "frozenset" | "sorted" | "reversed" | "iter":
            return unordered(any_element(first))
        case "next" | "min" | "max":
            return either(any_element(first) + function_call.values(1))
        case "copy.copy" | "copy.deepcopy":
            return first
        case "len":
            return length(first)
        case "enumerate":
            return unordered((Items([UNSEEN, any_element(first)]),))
        case "zip":
            return unordered((Items(list(map(any_element, function_call.positional()))),))
    return ()


def list_method(container: Items, function_call: FunctionCall) -> Values:
    """Follow a method of a list. One that isn't named here is taken to give a copy."""
    elements, passed = container.elements, function_call.positional()
    match function_call.name, function_call.arguments:
        case "append" | "push" | "add", _:
            elements += passed
        case "extend" | "update", [more]:
            elements += in_order(more.values)
        case "insert" | "unshift" | "appendleft", [position, *_]:
            elements.insert(integer(position.node) or 0, passed[-1])
        case "pop" | "popleft" | "shift" | "sort" | "reverse" | "remove" | "splice", _:
            elements[:] = [union(elements)]
        case _:
            return (Items(list(elements)),)
    container.is_argv = False
    return union(elements) if function_call.name in ("pop", "popleft", "shift") else (container,)


def dictionary_method(container: Dictionary, function_call: FunctionCall) -> Values:
    """Follow a method of a dictionary. Give nothing if dictionaries have no such method."""
    match function_call.name, function_call.positional():
        case "items" | "entries", _:
            return (Items([(Items(list(pair)),) for pair in entries((container,))]),)
        case "keys", _:
            return unordered(either(container.entries))
        case "values", _:
            return unordered(union(container.entries.values()))
        case "copy" | "delete", _:
            return (container,)
        case "get" | "pop", [keys, *default]:
            return container.get(keys) or union(default)
        case "set" | "setdefault", [keys, values]:
            container.put(keys, values)
            return container.get(keys)
        case "update" | "assign", sources:
            for keys, values in entries(union(sources)) + named(function_call):
                container.put(keys, values)
            return (container,)
    return ()
