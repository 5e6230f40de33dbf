"""What slicing, repeating, formatting and the methods of `str` make of a string."""

import ast
import re
from collections.abc import Iterable

from permgate.programs.code.computed import COMPUTED, LONGEST_TEXT
from permgate.programs.code.evaluator.containers import integer, literal_slice
from permgate.programs.code.evaluator.objects import (
    UNSEEN,
    FunctionCall,
    Items,
    String,
    Values,
    added,
    either,
    of_texts,
    texts,
    union,
)
from permgate.values import HOLES

_MOST_TO_SPLIT = 16 * LONGEST_TEXT


def listed(words: Iterable[str]) -> Items:
    return Items([(String(word),) for word in words])


def sliced(text: str, index: ast.expr) -> str:
    if not isinstance(index, ast.Slice):
        return COMPUTED
    has_hole = any(hole in text for hole in HOLES)
    if (bounds := literal_slice(index)) and not has_hole and COMPUTED not in text:
        return text[bounds]
    if index.step or (index.lower and integer(index.lower) != 0):
        return COMPUTED
    # A slice whose end is unknown is taken to shorten only the last name, as when it drops a suffix.
    return text if has_hole else text[: text.rfind("/") + 1] + COMPUTED


def repeated(text: str, count: int | None) -> str:
    if count is None or not 0 <= count * max(len(text), 1) <= LONGEST_TEXT:
        return text + COMPUTED if text.endswith("/") else COMPUTED
    return text * count


def method(function_call: FunctionCall, strings: Values) -> Values:
    name, subjects = function_call.name.removeprefix("str."), texts(strings)
    if name == "format":
        named = {name: argument.values for name, argument in function_call.keywords.items()}
        values = [argument.values for argument in function_call.arguments[1:]]
        return formatted(subjects, r"\{(\w*+)[^{}]*+\}", values, named)
    if name == "join" and len(subjects) == 1:
        lists = [
            items for items in function_call.values(1, "") if isinstance(items, Items) and items.elements
        ]
        return union(joined(subjects, items) for items in lists)
    if "split" in name and sum(map(len, subjects)) > _MOST_TO_SPLIT:
        return UNSEEN
    if name in ("split", "rsplit"):
        return _split(name, subjects, function_call)
    choices = [texts(argument.values) for argument in function_call.arguments[1:]]
    if any(len(each) != 1 or COMPUTED in each[0] for each in choices):
        return UNSEEN
    return _with_constants(name, subjects, [each[0] for each in choices])


def _with_constants(name: str, subjects: list[str], constants: list[str]) -> Values:
    """Run a method whose arguments are all known."""
    match name, constants:
        case ("strip" | "rstrip" | "lstrip" | "removeprefix" | "removesuffix", [_]) | (
            "strip" | "rstrip" | "lstrip" | "lower" | "upper",
            [],
        ):
            return of_texts(getattr(subject, name)(*constants) for subject in subjects)
        case "replace", [old, new] if len(new) < 256:
            return of_texts(subject.replace(old, new) for subject in subjects)
        case "partition" | "rpartition", [separator] if separator:
            return either(listed(getattr(subject, name)(separator)) for subject in subjects)
        case "splitlines", _:
            return either(listed(subject.split("\n")) for subject in subjects)
    return UNSEEN


def _split(name: str, subjects: list[str], function_call: FunctionCall) -> Values:
    separators, limit = texts(function_call.values(1, "sep")), function_call.at(2, "maxsplit")
    count = integer(limit.node) if limit else -1
    if count is None or len(separators) > 1 or any(not each or COMPUTED in each for each in separators):
        return UNSEEN
    separator, count = next(iter(separators), None), max(-1, min(count, LONGEST_TEXT))
    return either(listed(getattr(subject, name)(separator, count)) for subject in subjects)


def joined(separator: list[str], items: Items) -> Values:
    result = texts(items.elements[0])
    for element in items.elements[1:]:
        result = added(added(result, separator), texts(element))
    return of_texts(result)


def formatted(layouts: list[str], field: str, values: list[Values], named: dict[str, Values]) -> Values:
    """Fill in `layouts`. The pattern `field` captures a field's name or number, if it has one."""
    results = []
    for layout in layouts:
        pieces = re.split(field, layout)
        filled = pieces[:1]
        for count, (key, literal) in enumerate(zip(pieces[1::2], pieces[2::2], strict=True)):
            position = int(key) if key in tuple("0123456789") else count
            value = named.get(key, UNSEEN) if key.isidentifier() else [*values[position:][:1], UNSEEN][0]
            filled = added(added(filled, texts(value)), [literal])
        results += filled
    return of_texts(results)
