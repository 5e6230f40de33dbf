"""Scans a `sed` script for the commands that name a file or run a shell."""

import re
from collections.abc import Iterator

from permgate.values import HOLES

# Addresses, and the commands that take no argument. A hole among them is taken for a line number.
_BETWEEN_COMMANDS = frozenset("0123456789$,~+!IM;{} \t\r\n=dDFgGhHlnNpPqQxz" + HOLES)
_SUBSTITUTION_FLAGS = frozenset("0123456789gpiImMe \t" + HOLES)


def file_commands(text: str) -> Iterator[tuple[str, int, int]]:
    """Give each `r`, `R`, `w`, `W` and `e`, with the range of its argument."""
    index, size = 0, len(text)
    while index < size:
        command = text[index]
        index += 1
        if command in _BETWEEN_COMMANDS:
            continue
        if command == "/":
            index = _past(text, index, "/", is_pattern=True)
        elif command == "\\":  # an address with a delimiter of its own
            index = _past(text, index + 1, text[index : index + 1], is_pattern=True)
        elif command in "sy":
            delimiter = text[index : index + 1]
            index = _past(text, index + 1, delimiter, is_pattern=command == "s")
            index = _past(text, index, delimiter, is_pattern=False)
            while index < size and text[index] in _SUBSTITUTION_FLAGS:
                if text[index] == "e":
                    yield "e", index, index
                index += 1
        elif command in "rRwWe":
            end = _next(text, index, "\n")
            yield command, end - len(text[index:end].lstrip()), end
            index = end
        elif command in "aic":  # text to add
            index = _past(text, index, "\n", is_pattern=False)
        elif command in ":btTv":  # a label
            index = _next(text, index, ";\n")
        else:
            index = _next(text, index, "\n")  # a comment, or a mistake


def _next(text: str, index: int, characters: str) -> int:
    """Give the index of the next of these characters, or else the end."""
    while index < len(text) and text[index] not in characters:
        index += 1
    return index


def _past(text: str, index: int, delimiter: str, *, is_pattern: bool) -> int:
    """Give the index after the closing `delimiter`, which in a pattern doesn't count within brackets."""
    while index < len(text):
        character = text[index]
        index += 1
        if character == delimiter:
            break
        if character == "\\":
            index += 1
        elif character == "[" and is_pattern:
            brackets = re.compile(r"\^?\]?(?:\[:\w{1,9}:\]|[^\]\n])*+\]?").match(text, index)
            index = brackets.end() if brackets else index
    return index
