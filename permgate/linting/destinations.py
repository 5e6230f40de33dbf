"""Group outside paths into destinations: the directory that a person would name for where an agent went."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache

from permgate.linting.judging import JudgedCall
from permgate.linting.lint_report import Destination
from permgate.paths import within
from permgate.paths.known import TEMP_FOLDERS
from permgate.policy import Severity
from permgate.policy.catch_alls import is_catch_all
from permgate.policy.decision import needs_write
from permgate.policy.names import known_directory
from permgate.policy.rules.credentials import credentials_of
from permgate.results import Access

# A name with an extension, but not one such as `example.com`, which checkouts often have.
_FILE_NAME = re.compile(r"[^.].*\.(?!(?:ai|app|com|d|dev|git|io|net|org)$)[A-Za-z]\w{0,4}")
_is_catch_all = lru_cache(maxsize=4096)(is_catch_all)  # Paths share their ancestors.


def _known_outside(access: Access) -> Iterator[str]:
    """Give each outside path, up to the first name that is known only in part."""
    return (known_directory(each.pattern[: len(each.path)]) for each in access.places if each.is_outside)


def narrow_ancestor(path: str, root: str, home: str) -> str | None:
    """Give the highest directory that holds `path`, or `path` itself, that is below every catch-all."""
    narrow = None
    while not _is_catch_all(path, root, home):
        narrow, path = path, os.path.dirname(path)
    return narrow


def _destination_of(path: str, root: str, home: str) -> str:
    destination = narrow_ancestor(path, root, home) or path
    parent, name = os.path.split(destination)
    is_temporary = parent in TEMP_FOLDERS and not within(parent, root)
    return parent if is_temporary or (destination == path and _FILE_NAME.fullmatch(name)) else destination


class Destinations:
    """Counts the flagged calls that lead to each destination."""

    def __init__(self) -> None:
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._credentials: set[str] = set()

    def visit(self, judged: JudgedCall) -> dict[str, bool]:
        """Give the destinations that the call leads to, and whether it may write in each."""
        root, home = judged.analysis.root, judged.context.home
        destinations: dict[str, bool] = {}
        for access in judged.decision.flagged:
            for path in _known_outside(access):
                destination = _destination_of(path, root, home)
                destinations[destination] = destinations.get(destination, False) or needs_write(access)
                may_be_secret = judged.decision.severity is Severity.CREDENTIALS
                if (
                    may_be_secret
                    and not is_catch_all(destination, root, home)
                    and credentials_of(judged.policy.context).by_name(path)
                ):
                    self._credentials.add(destination)
        prefix = "" if judged.recorded.is_shell else "file_"
        for destination, is_written in destinations.items():
            self._counts[destination].update({f"{prefix}calls": 1, f"{prefix}writes": int(is_written)})
        return destinations

    def ranked(self) -> tuple[Destination, ...]:
        """Give the most touched first."""
        destinations = [
            Destination(
                path, n["calls"], n["writes"], path in self._credentials, n["file_calls"], n["file_writes"]
            )
            for path, n in self._counts.items()
        ]
        destinations.sort(
            key=lambda each: (-each.calls - each.file_calls, -each.writes - each.file_writes, each.path)
        )
        return tuple(destinations)
