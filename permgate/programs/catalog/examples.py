"""The `example` lines of the catalog, as commands whose placeholders are paths."""

import re
import shlex
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from permgate.programs.catalog.tables import Table
from permgate.results import Analysis

_WORD = "(?:READ|WRITE|USE|EXEC|CHDIR|TEXT)"
_PLACEHOLDER = rf"({_WORD}(?:\+{_WORD})*)((?:\.\w+)*)(/?)"


class Placeholder(NamedTuple):
    path: str
    kinds: frozenset[str]
    is_directory: bool

    def holds(self, path: str) -> bool:
        return path == self.path or (self.is_directory and path.startswith(self.path + "/"))


class Example(NamedTuple):
    program: str
    arguments: str
    line: int
    is_live: bool

    def __str__(self) -> str:
        return f"{self.program} {self.arguments}"

    def filled(self, outside: str) -> tuple[str, list[Placeholder]]:
        """Give the command, with a path of its own in `outside` for each placeholder."""
        placeholders: list[Placeholder] = []

        def fill(found: re.Match[str]) -> str:
            kinds, extension, slash = found[1].lower().split("+"), found[2], found[3]
            path = f"{outside}/{kinds[0]}{len(placeholders) + 1}x{extension}"
            placeholders.append(Placeholder(path, frozenset(kinds) - {"text"}, bool(slash)))
            return path + slash

        return f"{self.program} {re.sub(_PLACEHOLDER, fill, self.arguments)}", placeholders


def examples_in(table: Table) -> Iterator[Example]:
    for stanza in dict.fromkeys(table.stanzas.values()):
        name = stanza.names[0]
        module = name.removeprefix("python:")
        program = shlex.join(name.split()) if module == name else f"python -m {module}"
        for number, keyword, arguments in stanza.lines():
            if keyword in ("example", "live"):
                yield Example(program, arguments, number, keyword == "live")


def differences(placeholders: list[Placeholder], analysis: Analysis) -> list[str]:
    """Say where the analysis of an example is not what its placeholders show."""
    found: dict[str, set[str]] = {each.path: set() for each in placeholders}
    for access in analysis.accesses:
        for path in access.outside_paths:
            if owner := next((each for each in placeholders if each.holds(path)), None):
                found[owner.path].add(access.kind)
            elif path.startswith(tuple(each.path.rpartition("/")[0] + "/" for each in placeholders)):
                # A path near the placeholders is a fault. One elsewhere comes from a `changes` line.
                found.setdefault(path, set()).add(access.kind)
    expected = {each.path: set(each.kinds) for each in placeholders}
    return [
        f"{path} is {_spelled(kinds)}, and should be {_spelled(expected.get(path, ()))}"
        for path, kinds in found.items()
        if kinds != expected.get(path)
    ] + [access.reason for access in analysis.accesses if access.open_ended]


def _spelled(kinds: Iterable[str]) -> str:
    return "+".join(sorted(kinds)).upper() or "TEXT"
