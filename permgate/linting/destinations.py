"""Group outside paths into places: the directory that a person would name for where an agent went."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache

from permgate.linting.judging import Judged
from permgate.linting.lint_report import Destination
from permgate.paths import within
from permgate.policy import Severity
from permgate.policy.catch_alls import is_catch_all
from permgate.policy.names import known_directory
from permgate.policy.objection import needs_write
from permgate.policy.rules.credentials import touches_credentials
from permgate.results import Access

# A checkout is often named for its web site.
_FILE_NAME = re.compile(r"[^.].*\.(?!(?:ai|app|com|d|dev|git|io|net|org)$)[A-Za-z]\w{0,4}")
_is_catch_all = lru_cache(maxsize=4096)(is_catch_all)  # Paths share their ancestors.


def _known_outside(access: Access) -> Iterator[str]:
    """Give each outside path, up to the first name that is known only in part."""
    return (known_directory(each.pattern[: len(each.path)]) for each in access.places if each.is_outside)


def narrow_ancestor(path: str, root: str, home: str) -> str | None:
    """Give the highest of a path and its ancestors that lies below every catch-all."""
    narrow = None
    while not _is_catch_all(path, root, home):
        narrow, path = path, os.path.dirname(path)
    return narrow


def place_of(path: str, root: str, home: str) -> str:
    place = narrow_ancestor(path, root, home) or path
    parent, name = os.path.split(place)
    is_scratch = parent.removeprefix("/private") in ("/tmp", "/var/tmp") and not within(parent, root)
    return parent if is_scratch or (place == path and _FILE_NAME.fullmatch(name)) else place


class Destinations:
    """Counts the flagged calls that lead to each place."""

    def __init__(self) -> None:
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._credentials: set[str] = set()

    def visit(self, judged: Judged) -> dict[str, bool]:
        """Give the places that the call leads to, and whether it may write in each."""
        root, home = judged.analysis.root, judged.staged.scene.home
        places: dict[str, bool] = {}
        for access in judged.decision.flagged:
            for path in _known_outside(access):
                place = place_of(path, root, home)
                places[place] = places.get(place, False) or needs_write(access)
                may_be_secret = judged.decision.severity is Severity.CREDENTIALS
                if may_be_secret and not is_catch_all(place, root, home) and touches_credentials(path, home):
                    self._credentials.add(place)
        sort = "file_" if judged.staged.recorded.call.command is None else ""
        for place, is_written in places.items():
            self._counts[place].update({f"{sort}calls": 1, f"{sort}writes": int(is_written)})
        return places

    def ranked(self) -> tuple[Destination, ...]:
        """Give the most touched first."""
        places = [
            Destination(
                path, n["calls"], n["writes"], path in self._credentials, n["file_calls"], n["file_writes"]
            )
            for path, n in self._counts.items()
        ]
        places.sort(
            key=lambda each: (-each.calls - each.file_calls, -each.writes - each.file_writes, each.path)
        )
        return tuple(places)
