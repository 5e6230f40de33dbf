"""Word splitting."""

import re
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from permgate.limits import LONGEST_PATH
from permgate.paths import patterns
from permgate.values import ANY, is_known

_BLANKS = " \t\n"
_SPECIAL = re.compile(r"[*?\[(]")


class Mode(Enum):
    QUOTED = "is taken as it is"
    PLAIN = "takes part in globs"
    SPLITS = "takes part in splitting and globs"
    UNGLOBBED = "takes part in splitting alone"
    WHOLE = "is taken as it is, but makes no field if it is empty"
    BREAK = "ends a field of `$@`, or else joins two"


class Piece(NamedTuple):
    text: str
    mode: Mode

    def globs(self) -> bool:
        return self.mode is Mode.PLAIN or self.mode is Mode.SPLITS


def split_fields(pieces: list[Piece], separators: str | None) -> list[tuple[str, str]]:
    """Give each field's text, with its pattern if it has a wildcard. `separators` is `IFS`."""
    separators = _BLANKS if separators is None else separators
    fields = []
    field: list[Piece] = []
    for text, mode in pieces:
        if mode is Mode.BREAK:
            fields += [field] if field else []
            field = []
        elif mode not in (Mode.SPLITS, Mode.UNGLOBBED) or not separators:
            field += [Piece(text, mode)] if text or mode is Mode.QUOTED else []
        elif not is_known(separators):
            field.append(Piece(ANY, Mode.PLAIN))
        else:
            for index, piece in enumerate(delimiter(separators).split(text)):
                if index % 2 == 0:
                    field += [Piece(piece, mode)] if piece else []
                elif field or piece.strip(_BLANKS):
                    fields.append(field)
                    field = []
    fields += [field] if field else []
    return [("".join([text for text, _ in field]), _pattern(field)) for field in fields]


@lru_cache(maxsize=16)
def delimiter(separators: str) -> re.Pattern[str]:
    """Match, as a group, what stands between two fields."""
    blanks = "".join(character for character in _BLANKS if character in separators)
    others = re.escape("".join(set(separators).difference(_BLANKS)))
    if blanks and others:
        return re.compile(f"([{blanks}]++(?:[{others}][{blanks}]*+)?|[{others}][{blanks}]*+)")
    return re.compile(f"([{blanks}]+)" if blanks else f"([{others}])")


def as_pattern(pieces: list[Piece]) -> str:
    return "".join([piece.text if piece.globs() else patterns.escape(piece.text) for piece in pieces])


def _pattern(field: list[Piece]) -> str:
    if not any(piece.globs() and _SPECIAL.search(piece.text) for piece in field):
        return ""
    pattern = as_pattern(field)
    # In zsh a parenthesis alone makes a glob. In bash the scan lets none into a word that has no wildcard.
    has_group = any(piece.mode is Mode.PLAIN and "(" in piece.text for piece in field)
    return pattern if has_group or len(pattern) > LONGEST_PATH or patterns.has_wildcard(pattern) else ""
