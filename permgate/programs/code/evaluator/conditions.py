"""Decides the tests that the command line settles. Any other may go either way."""

import ast
import operator
from collections.abc import Callable, Iterable

from permgate.programs.code.computed import is_literal
from permgate.programs.code.evaluator.containers import integer
from permgate.programs.code.evaluator.objects import MISSING, UNSEEN, Items, Preset, String, Value, Values

_ORDERS: dict[type[ast.cmpop], Callable[[int, int], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def answer(truth: bool | None) -> Values:
    return UNSEEN if truth is None else (Preset("true"),) if truth else (MISSING,)


def truth(values: Values) -> bool | None:
    return _agreed(map(_truth, values))


def _truth(value: Value) -> bool | None:
    if isinstance(value, Preset) and not value.value.isdecimal():
        return bool(value.value)
    if isinstance(value, Items) and value.is_argv and value.elements:
        return True
    return False if value == MISSING else None


def compared(node: ast.Compare, left: Values, right: Values) -> bool | None:
    kind = type(node.ops[0])
    if kind in _ORDERS and (number := integer(node.comparators[0])) is not None:
        counts = [each.value for each in left if isinstance(each, Preset) and each.value.isdecimal()]
        return _ORDERS[kind](int(counts[0][:9]), number) if len(counts) == len(left) == 1 else None
    if kind in (ast.Eq, ast.NotEq):
        same = _agreed(_same(one, other) for one in left for other in right)
    elif kind in (ast.In, ast.NotIn):
        same = contains(right, left)
    else:
        return None
    return None if same is None else same == (kind in (ast.Eq, ast.In))


def contains(containers: Values, wanted: Values) -> bool | None:
    match containers, wanted:
        case (Items() as items,), (value,) if items.is_argv or _is_preset(value):
            matches = {_agreed(_same(value, each) for each in element) for element in items.elements}
            return True if True in matches else None if None in matches else False
    return None


def _same(one: Value, other: Value) -> bool | None:
    texts = [each.value for each in (one, other) if isinstance(each, String) and is_literal(each.value)]
    if len(texts) + (MISSING in (one, other)) < 2 or not (_is_preset(one) or _is_preset(other)):
        return None
    return len(texts) == 2 and texts[0] == texts[1]


def _is_preset(value: Value) -> bool:
    return isinstance(value, Preset) or value == MISSING


def _agreed(truths: Iterable[bool | None]) -> bool | None:
    distinct = set(truths)
    return distinct.pop() if len(distinct) == 1 else None
