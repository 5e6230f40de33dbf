"""What goes into lists and dictionaries, and what comes out again."""

import ast

from permgate.programs.code.computed import COMPUTED
from permgate.programs.code.evaluator.objects import (
    MISSING,
    UNSEEN,
    Argument,
    FunctionCall,
    Items,
    Preset,
    String,
    Values,
    any_element,
    either,
    texts,
    unordered,
)

_DICTIONARIES = ("dict", "collections.OrderedDict", "collections.defaultdict")
_SAME_ORDER = ("list", "tuple", "collections.deque")
_OTHER_ORDER = ("set", "frozenset", "sorted", "reversed", "iter")
_ONE_OF = ("next", "min", "max", "random.choice")


def integer(node: ast.expr | None) -> int | None:
    """Only literals count, because a loop's body is followed once and a counter would seem fixed."""
    match node:
        case ast.Constant(value=int(number)):
            return number
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(number))):
            return -number
    return None


def literal_slice(index: ast.Slice) -> slice | None:
    bounds = (index.lower, index.upper, index.step)
    if integer(index.step) == 0 or any(bound and integer(bound) is None for bound in bounds):
        return None
    return slice(*map(integer, bounds))


def in_order(values: Values) -> Items:
    """Give a new list of what a loop over `values` yields."""
    match values:
        case (Items() as only,):
            return Items(list(only.keys or only.elements), is_ordered=only.is_ordered)
    return unordered(any_element(values))


def entries(values: Values) -> list[tuple[Values, Values]]:
    """Give the keys and values that `dict` would take from `values`."""
    found: list[tuple[Values, Values]] = []
    for value in values:
        if isinstance(value, Items) and value.keys is not None:
            found += zip(value.keys, value.elements, strict=True)
    rows = any_element(tuple(value for value in values if isinstance(value, Items) and value.keys is None))
    pairs = [row.elements for row in rows if isinstance(row, Items) and len(row.elements) == 2]
    return found + [(key, value) for key, value in pairs]


def dictionary(pairs: list[tuple[Values, Values]]) -> Items:
    return Items([value for _, value in pairs], [key for key, _ in pairs])


def named(keywords: dict[str, Argument]) -> list[tuple[Values, Values]]:
    return [((String(name),), argument.values) for name, argument in keywords.items()]


def built(function_call: FunctionCall) -> Values:
    """Give the result of a function that makes or takes from a container, and nothing for any other."""
    first = function_call.values(0, "iterable")
    if function_call.name in _DICTIONARIES:
        return (dictionary(entries(first) + named(function_call.keywords)),)
    if function_call.name in _SAME_ORDER:
        return (in_order(first) if first else Items([]),)
    if function_call.name in _OTHER_ORDER:
        return (unordered(any_element(first)),)
    if function_call.name in _ONE_OF:
        return either(any_element(first) + function_call.values(1, "default"))
    if function_call.name == "len":
        return length(first)
    if function_call.name == "enumerate":
        return (unordered((Items([UNSEEN, any_element(first)]),)),)
    if function_call.name == "zip":
        columns = [in_order(argument.values) for argument in function_call.arguments]
        if all(column.is_ordered for column in columns) and len({len(c.elements) for c in columns}) == 1:
            rows = zip(*(column.elements for column in columns), strict=True)
            return (Items([(Items(list(row)),) for row in rows]),)
        return (unordered((Items([any_element((column,)) for column in columns]),)),)
    return ()


def _is_known(keys: Values) -> bool:
    return COMPUTED not in "".join(texts(keys))


def _under(container: Items, keys: Values) -> Values:
    """Give what a dictionary may hold under `keys`, which is nothing if they are missing."""
    wanted, is_known = set(keys), _is_known(keys)
    pairs = zip(container.keys or (), container.elements, strict=True)
    return tuple(value for key, values in pairs if not is_known or wanted & set(key) for value in values)


def _position(container: Items, position: int | None) -> int | None:
    count = len(container.elements)
    return position if container.is_ordered and position is not None and -count <= position < count else None


def element(container: Items, index: Argument) -> Values:
    if container.keys is not None:
        return either(_under(container, index.values))
    if isinstance(index.node, ast.Slice):
        if not container.is_ordered:
            return (in_order((container,)),)
        bounds = literal_slice(index.node)
        elements = container.elements[bounds or slice(integer(index.node.lower), None)]
        return (Items(elements, is_argv=container.is_argv and bounds is not None),)
    position = _position(container, integer(index.node))
    if position is None and container.is_argv and integer(index.node) is not None:
        return (MISSING,)
    return any_element((container,)) if position is None else container.elements[position]


def length(values: Values) -> Values:
    match values:
        case (Items(is_argv=True) as only,):
            return (Preset(str(len(only.elements))),)
    return UNSEEN


def store(container: Items, index: Argument, values: Values, *, is_certain: bool) -> None:
    """Do as `container[index] = values` does. Unless that is certain to happen, the old value stays too."""
    if container.keys is not None:
        _put(container, index.values, values, is_certain=is_certain)
    elif (position := _position(container, integer(index.node))) is not None:
        container.elements[position] = values if is_certain else either(container.elements[position] + values)
    else:
        container.elements.append(any_element(values) if isinstance(index.node, ast.Slice) else values)
        container.is_ordered = container.is_argv = False


def _put(container: Items, keys: Values, values: Values, *, is_certain: bool) -> None:
    if container.keys is None:
        return
    if len(keys) == 1 and _is_known(keys) and keys in container.keys:
        position = container.keys.index(keys)
        container.elements[position] = values if is_certain else either(container.elements[position] + values)
    else:
        container.keys.append(keys)
        container.elements.append(values)


def method(container: Items, function_call: FunctionCall, *, is_certain: bool) -> Values:
    if function_call.name == "copy":
        return (in_order((container,)) if container.keys is None else dictionary(entries((container,))),)
    if container.keys is None:
        return _list_method(container, function_call, is_certain=is_certain)
    first, default = function_call.values(0, ""), function_call.values(1, "")
    if function_call.name == "items":
        return (Items([(Items(list(pair)),) for pair in entries((container,))]),)
    if function_call.name in ("keys", "values"):
        return (Items(list(container.keys if function_call.name == "keys" else container.elements)),)
    if function_call.name == "popitem":
        return either(Items(list(pair)) for pair in entries((container,)))
    if function_call.name in ("get", "pop", "setdefault") and first:
        found = _under(container, first)
        if found and _is_known(first):
            return either(found)
        if function_call.name == "setdefault" and default:
            _put(container, first, default, is_certain=False)
        return either(found + default)
    if function_call.name == "update":
        for keys, values in entries(first) + named(function_call.keywords):
            _put(container, keys, values, is_certain=is_certain and len(first) < 2)
    return UNSEEN


def _list_method(container: Items, function_call: FunctionCall, *, is_certain: bool) -> Values:
    elements, first = container.elements, function_call.at(0, "")
    container.is_argv &= is_certain and function_call.name in ("pop", "popleft")
    if function_call.name in ("pop", "popleft"):
        position = _position(
            container, integer(first.node) if first else -1 if function_call.name == "pop" else 0
        )
        return elements.pop(position) if is_certain and position is not None else any_element((container,))
    if function_call.name in ("sort", "reverse", "remove"):
        container.is_ordered = False
    elif first is None:
        pass
    elif function_call.name in ("append", "add"):
        elements.append(first.values)
    elif function_call.name == "appendleft":
        elements.insert(0, first.values)
    elif function_call.name == "insert":
        position = _position(container, integer(first.node))
        elements.insert(
            len(elements) if position is None else position, function_call.values(1, "") or UNSEEN
        )
    elif function_call.name in ("extend", "update"):
        more = in_order(first.values)
        elements += more.elements
        container.is_ordered &= more.is_ordered
    return UNSEEN
