"""The tools that search a tree: where they start, and which files they take in."""

import os
import re
from collections.abc import Iterator

from permgate.clients.payload import Json, malformed, texts
from permgate.clients.toolbox import FileTool, lists
from permgate.paths.patterns import LONGEST_WITH_BRACES, MOST_ALTERNATIVES, expand_braces
from permgate.programs.selection import narrowed, patterns_of_type
from permgate.results import WHOLE, Kind, PathUse, Reach


def greps(*fields: str, glob: tuple[str, ...] = ("glob",), skips_hidden: bool = False) -> FileTool:
    """A search of contents by ripgrep, whose `--glob` brings hidden and ignored files back in."""

    def uses(arguments: Json) -> Iterator[PathUse]:
        filters = _globs(texts(arguments, *glob))
        if wanted := [each for each in filters if not each.startswith("!")]:
            reach = narrowed(WHOLE, wanted)
        else:
            reach = narrowed(
                Reach(skips_hidden=skips_hidden, skips_ignored=not arguments.get("no_ignore")),
                only=[pattern for name in texts(arguments, "type") for pattern in patterns_of_type(name)],
                skips=[each[1:] for each in filters if not re.search(r"[\s,]", "".join(filters))],
            )
        yield from lists(*fields, reach=reach)(arguments)

    return uses


def finds(*fields: str) -> FileTool:
    """A search of names, whose pattern finds nothing outside the directory."""
    return lists(*fields, reach=Reach(opens=False))


def globs(*fields: str, patterns: tuple[str, ...] = ("pattern",), opens: bool = False) -> FileTool:
    """A search whose pattern is itself a path: it may be absolute, or climb out of the directory."""

    def uses(arguments: Json) -> Iterator[PathUse]:
        for directory in texts(arguments, *fields) or [""]:
            for pattern in _alternatives(texts(arguments, *patterns)) or ["*"]:
                parts = pattern.split("/")
                wild = next(
                    (index for index, part in enumerate(parts) if re.search(r"[*?[(]", part)), len(parts)
                )
                fixed = "/".join(parts[:wild]) or ("/" if pattern.startswith("/") else "")
                start = os.path.join(directory, fixed, *[".."] * parts[wild:].count(".."))
                yield PathUse(start or ".", Kind.READ, reach=narrowed(Reach(opens=opens), parts[wild:][-1:]))

    return uses


def _globs(filters: list[str]) -> list[str]:
    """Some clients take several globs in one string, so it counts both whole and split."""
    whole = _alternatives(filters)
    return list(dict.fromkeys([*whole, *(part for each in whole for part in re.findall(r"[^\s,]+", each))]))


def _alternatives(patterns: list[str]) -> list[str]:
    """Spell out each `{a,b}`."""
    spelled: list[str] = []
    for pattern in patterns:
        if len(pattern) > LONGEST_WITH_BRACES:
            raise malformed(f"a glob is over {LONGEST_WITH_BRACES:,} characters long")
        if (choices := expand_braces(pattern)) is None:
            raise malformed(f"a glob has over {MOST_ALTERNATIVES:,} alternatives")
        spelled += choices
    # Unlike a shell, ripgrep takes `{a}` for `a`.
    return [re.sub("[{}]", "", each) for each in spelled] if "{" in "".join(patterns) else spelled
