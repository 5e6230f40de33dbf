"""What an expression may be, as far as paths go."""

import ast
import posixpath
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, TypeAlias

from permgate.programs.code.computed import COMPUTED, LONGEST_TEXT
from permgate.values import ANY, BELOW, HOLES, NAME

# A hole outside a string would be a syntax error, so Python is parsed with rare letters in their stead.
_LETTERS = "".join(chr(0xA000 + index) for index in range(len(HOLES)))
AS_LETTERS = str.maketrans(HOLES, _LETTERS)
AS_HOLES = str.maketrans(_LETTERS, HOLES)
MOST_VALUES = 512
_MOST_ANCESTORS = 16
# The usual keywords for the first, second and third argument of a file function.
_KEYWORDS = (
    ("file", "path", "name", "filename", "src", "top", "base_name", "database", "args", "cmd", "pathname"),
    ("dst", "target", "extract_dir", "pattern", "default", "path", "filename"),
    ("root_dir",),
)


class String(NamedTuple):
    value: str
    is_path: bool = False
    """Whether it is an object, such as a `pathlib.Path`, and not a plain string."""


class Preset(String):
    """A known argument or environment variable. Unlike the code's own strings, it may decide a test."""


@dataclass(eq=False)
class Items:
    """A list, tuple, set or dictionary. Two are equal only if they are the same."""

    elements: "list[Values]"
    keys: "list[Values] | None" = None
    is_ordered: bool = True
    """Whether each of `elements` stands for the one element at its position."""
    is_argv: bool = False
    """Whether it holds the command line's arguments, and no more."""


class Namespace:
    """A class that the code defines, or an instance of one. `Scopes` keeps its attributes."""

    def __init__(self, bases: "list[Namespace]", *, is_class: bool = False) -> None:
        ancestors = [ancestor for base in bases for ancestor in base.lineage]
        # A shared ancestor comes after all the classes that derive from it.
        ancestors = list(dict.fromkeys(reversed(ancestors)))[::-1]
        self.lineage: list[Namespace] = [self, *ancestors[:_MOST_ANCESTORS]]
        """Where an attribute is looked for, in order."""
        self.is_class = is_class
        self.fields: list[str] = []
        """The annotated names, which a dataclass takes as arguments."""


class Method(NamedTuple):
    function: "Function"
    receiver: Namespace
    owner: Namespace


class Super(NamedTuple):
    """What `super` and `super()` are in a method of `owner`."""

    receiver: Namespace
    owner: Namespace


@dataclass(eq=False)
class Partial:
    """What `functools.partial` gives."""

    functions: "Values"
    arguments: "list[Argument]"
    keywords: "dict[str, Argument]"


class Directory(NamedTuple):
    """The working directory, as the `chdir`s that led to it."""

    steps: tuple[tuple[str, ast.expr], ...] = ()


Function: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Value: TypeAlias = String | Items | Namespace | Method | Super | Partial | Directory | Function | str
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

    def at(self, position: int, *names: str) -> Argument | None:
        if position < len(self.arguments):
            return self.arguments[position]
        names = names or _KEYWORDS[position]
        return next((self.keywords[name] for name in names if name in self.keywords), None)

    def values(self, position: int, *names: str) -> Values:
        argument = self.at(position, *names)
        return argument.values if argument else ()


def is_decorated(function: Function, *names: str) -> bool:
    # Python's own decorators come first, and the limit keeps each call cheap.
    decorators = [] if isinstance(function, ast.Lambda) else function.decorator_list[:8]
    return any(getattr(each, "id", getattr(each, "attr", "")) in names for each in decorators)


def unordered(values: Values) -> Items:
    """Give a list of unknown length, each element of which may be any of `values`."""
    return Items([values], is_ordered=False)


def either(values: Iterable[Value]) -> Values:
    distinct = tuple(dict.fromkeys(values))
    return (distinct or UNSEEN) if len(distinct) <= MOST_VALUES else (String(ANY),)


def union(groups: Iterable[Values]) -> Values:
    return either(chain.from_iterable(groups))


def texts(values: Values) -> list[str]:
    return [value.value if isinstance(value, String) else COMPUTED for value in values]


def of_texts(strings: Iterable[str], *, is_path: bool = False) -> Values:
    return either(String(text if len(text) <= LONGEST_TEXT else COMPUTED, is_path) for text in strings)


def any_element(values: Values) -> Values:
    """Give what a loop over `values` may yield."""
    return union(
        group
        for value in values
        for group in (value.keys or value.elements if isinstance(value, Items) else [UNSEEN])
    )


def added(left: list[str], right: list[str]) -> list[str]:
    if len(left) * len(right) > MOST_VALUES:
        return [ANY]
    return [
        one + other if len(one) + len(other) <= LONGEST_TEXT else COMPUTED for one in left for other in right
    ]


def normalized(path: str) -> str:
    """A `..` after a part that may be any number of names has to stay."""
    return path if any(part in path for part in (COMPUTED, ANY, BELOW)) else posixpath.normpath(path)


def directory_of(path: str) -> str:
    return posixpath.dirname(path) or (COMPUTED if COMPUTED in path else "")


def matched_by(pattern: str) -> str:
    """Put a hole in the place of each name that has a wildcard."""
    return "/".join(
        BELOW if name == "**" else NAME if ANY not in name and set(name) & set("*?[") else name
        for name in pattern.split("/")
    )


def joined_paths(parts: Iterable[Values]) -> list[str]:
    """Do as `os.path.join` does."""
    paths = [""]
    for part in parts:
        names = texts(part)
        directories = [path if not path or path.endswith("/") else path + "/" for path in paths]
        relative = [name for name in names if not name.startswith("/")]
        paths = added(directories, relative) + [name for name in names if name.startswith("/")]
    return paths
