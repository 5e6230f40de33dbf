"""Map offsets in nested code back to the outermost command."""

from collections.abc import Callable
from typing import TypeAlias

from permgate.syntax.nodes import Span

Placement: TypeAlias = Callable[[int, int], Span]
"""Maps a start and an end in some code to their span in the outermost command."""

_LONGEST_ALIGNED = 20_000


def unmoved(start: int, end: int) -> Span:
    return start, end


def shifted(offset: int, outer: Placement = unmoved) -> Placement:
    return (lambda start, end: outer(start + offset, end + offset)) if offset else outer


def align(code: str, source: str, span: Span, outer: Placement = unmoved) -> Placement:
    """Map `code` back to `source[span]`, from which it came by the removal of quotes and escapes.

    Code that isn't written there, such as a variable's value, maps to the whole span.
    """
    first, last = span
    offset = source.find(code, first, last) if len(code) <= last - first else -1
    if offset >= 0:
        return shifted(offset, outer)

    offsets = []
    position = first
    # Where each line has its counterpart, a value that was filled in mustn't shift the lines after it.
    keeps_lines = 0 < code.count("\n") == source.count("\n", first, last)
    for character in code[:_LONGEST_ALIGNED]:
        found = source.find(character, position, last)
        if keeps_lines and (found < 0 or source.find("\n", position, found) >= 0):
            offsets.append(min(position, last - 1))
            continue
        position = found + 1
        if not position:
            break
        offsets.append(position - 1)

    def placement(start: int, end: int) -> Span:
        if start < end <= len(offsets):
            return outer(offsets[start], offsets[end - 1] + 1)
        return outer(first, last)

    return placement
