"""Joining, slicing and formatting strings and paths, any part of which may be computed."""

import ast
import posixpath
import re
from collections.abc import Iterable
from contextlib import suppress

from permgate.programs.code.computed import COMPUTED, LONGEST_TEXT, is_literal
from permgate.programs.code.evaluator.containers import in_order, integer, named
from permgate.programs.code.evaluator.objects import (
    MOST_VALUES,
    UNSEEN,
    Dictionary,
    FunctionCall,
    Items,
    String,
    Value,
    Values,
    either,
    of_texts,
    texts,
    union,
)
from permgate.values import ANY, BELOW, NAME

# Python's own methods work these out, if their arguments are known and short.
_RUN_AS_THEY_ARE = r"[lr]?strip|r?split|splitlines|r?partition|remove(pre|suf)fix|replace|lower|upper"
_LONGEST_ARGUMENT = 256
_MOST_TEXT = 16 * LONGEST_TEXT


def added(left: list[str], right: list[str]) -> list[str]:
    if len(left) * len(right) > MOST_VALUES:
        return [ANY]
    return [one + other if len(one + other) <= LONGEST_TEXT else COMPUTED for one in left for other in right]


def joined(separator: str, parts: Iterable[Values]) -> Values:
    choices = list(map(texts, parts)) or [[COMPUTED]]
    result = choices[0]
    for choice in choices[1:]:
        result = added(added(result, [separator]), choice)
    return of_texts(result)


def joined_paths(parts: Iterable[Values]) -> list[str]:
    """Do as `os.path.join` does. A part with no values is left out."""
    paths = [""]
    for names in filter(None, map(texts, parts)):
        absolute = [name for name in names if name.startswith("/")]
        directories = [posixpath.join(path, "") for path in paths]
        paths = added(directories, [name for name in names if not name.startswith("/")]) + absolute
    return paths


def normalized(path: str) -> str:
    """Do as `normpath` does, unless a part is unknown: a `..` after that can't be cancelled against it."""
    return path if re.search(f"[{COMPUTED}{ANY}{BELOW}]", path) else posixpath.normpath(path)


def directory_of(path: str) -> str:
    return posixpath.dirname(path) or (COMPUTED if COMPUTED in path else "")


def matched_by(pattern: str) -> str:
    """Replace each name that has a wildcard with a hole."""
    return "/".join(
        BELOW if name == "**" else NAME if ANY not in name and set(name) & set("*?[") else name
        for name in pattern.split("/")
    )


def with_unknown_end(path: str) -> str:
    """Give `path` after a change to its end, which is taken to leave its directory alone."""
    return path if ANY in path else path[: path.rfind("/") + 1] + COMPUTED


def sliced(text: str, index: ast.expr) -> str:
    if not isinstance(index, ast.Slice) or index.step:
        return COMPUTED
    if is_literal(text) and all(integer(bound) is not None for bound in (index.lower, index.upper) if bound):
        return text[integer(index.lower) : integer(index.upper)]
    return COMPUTED if index.lower and integer(index.lower) != 0 else with_unknown_end(text)


def as_value(result: str | Iterable[str], *, is_path: bool = False) -> Value:
    """Give what a Python function returned: a string, or a list of them."""
    if isinstance(result, str):
        return of_texts([result], is_path=is_path)[0]
    return Items([(String(word),) for word in result])


def method(name: str, function_call: FunctionCall) -> Values:
    """Follow a method of the first argument, by Python's name for it. Give nothing if it isn't known."""
    subject, *passed = function_call.positional() or [UNSEEN]
    subjects = texts(subject)
    if name == "format":
        return formatted(subjects, r"\{(\w*+)[^{}]*+\}", passed, Dictionary(named(function_call)))
    if name == "join" and passed:
        return union(joined(subjects[0], in_order((items,))) for items in passed[0])
    constants = [integer(each.node) or texts(each.values)[0] for each in function_call.arguments[1:]]
    if re.fullmatch(_RUN_AS_THEY_ARE, name):
        spelled = "".join(map(str, constants))
        if (
            COMPUTED not in spelled
            and len(spelled) < _LONGEST_ARGUMENT
            and sum(map(len, subjects)) < _MOST_TEXT
        ):
            with suppress(TypeError, ValueError, OverflowError):
                return either(as_value(getattr(text, name)(*constants)) for text in subjects)
        return UNSEEN
    return ()


def formatted(layouts: list[str], field: str, values: list[Values], keywords: Dictionary) -> Values:
    """Fill in `layouts`. The pattern `field` captures a field's name or number, if it has one."""
    numbered = {str(position): value for position, value in enumerate(values)}
    results = []
    for layout in layouts:
        start, *pieces = re.split(field, layout)
        parts = [of_texts([start])]
        for count, (key, literal) in enumerate(zip(pieces[::2], pieces[1::2], strict=True)):
            parts += [
                numbered.get(key or str(count)) or either(keywords.get((String(key),))),
                of_texts([literal]),
            ]
        results.append(joined("", parts))
    return union(results)
