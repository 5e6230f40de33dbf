"""Guess from the disk which directory a folder's dashed name stood for, for `projects --duplicates`."""

import os
from typing import NamedTuple

from permgate.clients.files import dashed
from permgate.transcripts.sources import names_in

_MOST_DIRECTORIES = 2000


class NameMatch(NamedTuple):
    paths: tuple[str, ...]
    """The directories that account for most of the name. There may be several, or none."""
    partial: bool
    """Whether they account only for its start."""


def match_name(name: str) -> NameMatch:
    wanted = dashed(name.lower()).strip("-")
    reached: dict[int, list[str]] = {}
    pending = [("/", wanted)]
    for _ in range(_MOST_DIRECTORIES):
        if not pending:
            break
        folder, rest = pending.pop()
        for entry in names_in(folder):
            part, path = dashed(entry.lower()), os.path.join(folder, entry)
            part = part.lstrip("-") if folder == "/" else part
            is_whole = part.rstrip("-") == rest
            if (is_whole or rest.startswith(f"{part}-")) and os.path.isdir(path):
                left = "" if is_whole else rest[len(part) + 1 :]
                reached.setdefault(len(left), []).append(path)
                pending += [(path, left)] if left else []
    least = min(reached, default=len(wanted))
    return NameMatch(tuple(sorted(reached.get(least, ()))), partial=least > 0)
