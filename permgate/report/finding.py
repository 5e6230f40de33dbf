"""One access as people read it: a headline, and the command with the word and its `cd`s marked."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import TextIO

from permgate.printable import printable
from permgate.results import Access, Span, Verdict

_COLOURS = {"escape": "1;31", "unknown": "1;33", "inside": "1;32", "cd": "36", "dim": "2", "bold": "1"}
_WIDTH = 100
_MOST_LINES = 6


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if colour and text else text


def access_json(access: Access) -> dict[str, object]:
    # These fields serve only the policy, and are no part of the format.
    fields = access._asdict()
    del fields["reach"], fields["partial_places"], fields["links"], fields["globs"]
    return fields | {"via": [step._asdict() for step in access.via]}


def via_note(access: Access) -> str:
    """Name the lines of the files that lead to the access, if the command runs any."""
    return f" (via {' → '.join(f'{file}:{line}' for file, line in access.via)})" if access.via else ""


def render_finding(command: str, access: Access, *, colour: bool = False) -> list[str]:
    """Give the lines that explain `access`."""
    heading = (
        f"{paint(access.verdict, access.verdict, colour)}: {printable(access.reason + via_note(access))}"
    )
    return [heading, *marked_command(command, [access], colour=colour)] if access.word else [heading]


def marked_command(
    command: str, accesses: Sequence[Access], *, colour: bool, spell: Callable[[str], str] = str
) -> Iterator[str]:
    """Give the lines that hold the accesses and their `cd`s, each over its marks. `spell` shortens a path."""
    cd_spans = sorted({span for access in accesses for span in access.cd_spans})[-_MOST_LINES:]
    marked = [*((span, "-") for span in cd_spans), *((access.span, "^") for access in accesses)]
    starts = sorted({command.rfind("\n", 0, span.start) + 1 for span, _ in marked})
    width = len(str(command.count("\n", 0, starts[-1]) + 1))
    for start in starts:
        end = command.find("\n", start)
        line = Span(start, len(command) if end < 0 else end)
        number = command.count("\n", 0, start) + 1
        gutter = f"{number:>{width}} | " if "\n" in command.strip() else ""
        text, marks = _marked_line(
            command, line, [(span, mark) for span, mark in marked if _begins_in(line, span)]
        )
        yield f"  {paint(gutter, 'dim', colour)}{text}"
        marks = _painted(marks, accesses[0].verdict, colour)
        yield f"  {' ' * len(gutter)}{marks}{_bases_note(line, accesses, spell)}"


def _bases_note(line: Span, accesses: Sequence[Access], spell: Callable[[str], str]) -> str:
    """Name the directories from which the line's paths were resolved, if a `cd` led there."""
    moved = [each for each in accesses if each.cd_spans and _begins_in(line, each.span)]
    bases = list(dict.fromkeys(base for each in moved for base in each.bases))
    more = f" or {len(bases) - 3} more" if len(bases) > 3 else ""
    return f" resolved from {printable(' or '.join(map(spell, bases[:3])))}{more}" if bases else ""


def _begins_in(line: Span, span: Span) -> bool:
    return line.start <= span.start <= line.end


def _marked_line(command: str, line: Span, marked: list[tuple[Span, str]]) -> tuple[str, str]:
    """Give the line and the marks under it. A long line keeps what is near a mark."""
    text = marks = ""
    position = line.start
    for window in _windows(line, sorted(span for span, _ in marked)):
        if window.start > position:
            text, marks = f"{text}…", f"{marks} "
        for offset in range(max(window.start, position), window.end):
            cell = " " if command[offset] == "\t" else printable(command[offset])
            mark = next((mark for span, mark in reversed(marked) if span.start <= offset < span.end), " ")
            text, marks = text + cell, marks + mark * _columns(cell)
        position = max(position, window.end)
    return text + ("…" if position < line.end else ""), marks.rstrip()


def _windows(line: Span, spans: list[Span]) -> list[Span]:
    if line.end - line.start <= _WIDTH:
        return [line]
    margin = 24
    return [
        Span(max(line.start, span.start - margin), min(line.end, span.end + margin, span.start + _WIDTH))
        for span in spans
    ]


def _columns(cell: str) -> int:
    if len(cell) > 1:
        return len(cell)
    return 0 if unicodedata.combining(cell) else 2 if unicodedata.east_asian_width(cell) in "WF" else 1


def _painted(marks: str, verdict: Verdict, colour: bool) -> str:
    return re.sub(r"\^+|-+", lambda run: paint(run[0], verdict if "^" in run[0] else "cd", colour), marks)
