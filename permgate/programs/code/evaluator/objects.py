"""What an expression may be, as far as paths go."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, TypeAlias

from permgate.programs.code.computed import COMPUTED, LONGEST_TEXT
from permgate.values import ANY

MOST_VALUES = 512
# The usual keywords for the first and the second argument of a file function.
_KEYWORDS = (
    "file path name filename src top database args cmd pathname",
    "dst target extract_dir pattern default path filename f location",
)


class String(NamedTuple):
    value: str
    is_path: bool = False
    """Whether it is an object, such as a `pathlib.Path`, and not a plain string."""


class Preset(String):
    """A string from the command line or the environment. Only such a string may decide an `if`."""


@dataclass(eq=False)
class Items:
    """A list, tuple or set. One whose order is unknown has a single element, which stands for them all."""

    elements: "list[Values]"
    is_argv: bool = False
    """Whether it holds the command line's arguments, and no more."""


class Dictionary:
    """A dictionary, an object, or a class that the code defines."""

    def __init__(self, pairs: "Iterable[tuple[Values, Values]]" = ()) -> None:
        self.entries: dict[Value, Values] = {}
        self.size = 0
        """How many values it holds, under all keys together."""
        for keys, values in pairs:
            self.put(keys, values, replaces=True)

    def get(self, keys: "Values") -> "Values":
        """Give what it may hold under `keys`, which is nothing if they are missing."""
        return tuple(
            chain(*(self.entries.get(key, ()) for key in (keys if _is_known(keys) else self.entries)))
        )

    def put(self, keys: "Values", values: "Values", *, replaces: bool = False) -> None:
        keeps_old = not (replaces and len(keys) == 1 and _is_known(keys))
        for key in keys:
            old = self.entries.get(key, ())
            new = self.entries[key] = either(old + values) if keeps_old else values
            self.size += len(new) - len(old)


Function: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Value: TypeAlias = String | Items | Dictionary | Function | str
"""A plain `str` is the dotted name of something imported or built in."""
Values: TypeAlias = tuple[Value, ...]
"""All that an expression may be."""

UNSEEN: Values = (String(COMPUTED),)
MISSING = "<missing>"
"""An argument that the command line doesn't have."""


class Argument(NamedTuple):
    values: Values
    node: ast.expr


class FunctionCall(NamedTuple):
    name: str
    arguments: list[Argument]
    keywords: dict[str, Argument]

    def at(self, position: int, names: str = "") -> Argument | None:
        """Give the argument at `position`, or else the one under any of the keywords in `names`."""
        if position < len(self.arguments):
            return self.arguments[position]
        return next(filter(None, map(self.keywords.get, (names or _KEYWORDS[position]).split())), None)

    def values(self, position: int, names: str = "") -> Values:
        argument = self.at(position, names)
        return argument.values if argument else ()

    def keyword(self, name: str) -> Values:
        return self.values(len(self.arguments), name)

    def all_values(self) -> Values:
        return tuple(value for each in [*self.arguments, *self.keywords.values()] for value in each.values)

    def positional(self) -> list[Values]:
        return [argument.values for argument in self.arguments]


def _is_known(keys: Values) -> bool:
    return COMPUTED not in "".join(texts(keys))


def either(values: Iterable[Value]) -> Values:
    distinct = tuple(dict.fromkeys(values))
    return (distinct or UNSEEN) if len(distinct) <= MOST_VALUES else (String(ANY),)


def union(groups: Iterable[Iterable[Value]]) -> Values:
    return either(chain.from_iterable(groups))


def texts(values: Values) -> list[str]:
    return [value.value if isinstance(value, String) else COMPUTED for value in values]


def of_texts(strings: Iterable[str], *, is_path: bool = False) -> Values:
    return either(String(text if len(text) <= LONGEST_TEXT else COMPUTED, is_path) for text in strings)


def unordered(values: Values) -> Values:
    """Give a list of unknown length, each element of which may be any of `values`."""
    return (Items([values]),)


def weight(value: Value) -> int:
    """Give a measure of the work that it may take to use `value`."""
    if isinstance(value, String):
        return 1 + len(value.value) // 64
    if isinstance(value, Items):
        return 1 + sum(map(len, value.elements))
    return 1 + value.size // 16 if isinstance(value, Dictionary) else 1
