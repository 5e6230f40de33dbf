"""The text of the catalog. A table is one file, and a stanza is the text of one entry in it."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

from permgate.errors import PermgateError

_FORMAT = "format 1"
_MOST_NAMES = 1_000


def mistake(source: str, line: int, message: str) -> PermgateError:
    return PermgateError(f"{source}, line {line}: {message}")


def tidied(line: str) -> str:
    """Give a line without its comment, and with single spaces between its words."""
    return f" {' '.join(line.split())}".partition(" #")[0][1:]


def _spelled_out(names: str) -> Iterator[str]:
    """Give each name in a header such as `npm|pnpm add|i, yarn add`."""
    for group in names.split(","):
        yield from map(" ".join, product(*[word.split("|") for word in group.split()]))


class Stanza(NamedTuple):
    """A header, and the indented lines under it."""

    source: str
    line: int
    text: str
    names: tuple[str, ...] = ()
    roles: str = ""

    def lines(self) -> Iterator[tuple[int, str, str]]:
        """Give the number, the keyword and the rest of each line under the header."""
        for number, line in enumerate(self.text.split("\n")[1:], self.line + 1):
            keyword, _, rest = tidied(line).partition(" ")
            if keyword:
                yield number, keyword, rest


class Table:
    """One file of entries. Without `text` it is built in, and is read when first needed."""

    def __init__(self, name: str, text: str | None = None) -> None:
        self.name = name
        self.text = text

    @cached_property
    def stanzas(self) -> dict[str, Stanza]:
        """Each stanza, by each of its names."""
        stanzas: dict[str, Stanza] = {}
        for stanza in self._split():
            if len(stanza.names) > _MOST_NAMES:
                raise mistake(self.name, stanza.line, f"too many names; the limit is {_MOST_NAMES}")
            for name in stanza.names:
                if stanzas.setdefault(name, stanza) is not stanza:
                    raise mistake(self.name, stanza.line, f"'{name}' is also on line {stanzas[name].line}")
        return stanzas

    def _split(self) -> Iterator[Stanza]:
        if (text := self.text) is None:
            with open(os.path.join(os.path.dirname(__file__), f"{self.name}.txt"), encoding="utf-8") as file:
                text = file.read()
        preamble, *pieces = re.split(r"\n(?=[^\s#])", "\n" + text)
        for number, keyword, _ in Stanza(self.name, 0, preamble).lines():
            raise mistake(
                self.name, number, f"'{keyword}' is indented, but no program's name stands above it"
            )
        line = preamble.count("\n") + 1
        for piece in pieces:
            header = tidied(piece.partition("\n")[0])
            names, colon, roles = (header + " ").partition(": ")
            if colon and names and "/" not in names:
                yield Stanza(
                    self.name, line, piece, tuple(islice(_spelled_out(names), _MOST_NAMES + 1)), roles
                )
            elif header != _FORMAT:
                wanted = f"'{_FORMAT}'" if piece.startswith("format ") else "'NAME: ROLES', or an indent"
                raise mistake(self.name, line, f"expected {wanted}")
            line += piece.count("\n") + 1
