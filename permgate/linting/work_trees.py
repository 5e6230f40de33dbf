"""Learn a project's git work trees from its transcripts, since the disk may not have them, or no longer."""

import os
import re
from collections.abc import Collection, Hashable, Iterable
from itertools import pairwise
from typing import NamedTuple

from permgate.clients.claude import WORK_TREES_FOLDER
from permgate.paths import within
from permgate.paths.resolver import with_ancestors
from permgate.results import Analysis, Kind

# A repository's work trees are usually in a folder beside it, or in one within it.
_USUALLY_NAMED = re.compile(rf"(.+?)(?:(?:\.|__|-|/\.)worktrees|/{re.escape(WORK_TREES_FOLDER)})/[^/]+")


class AddedWorkTree(NamedTuple):
    """What one `git worktree add` does."""

    checkout: str
    """Where git ran."""
    work_tree: str


def added_by(analysis: Analysis) -> tuple[AddedWorkTree, ...]:
    return tuple(
        AddedWorkTree(analysis.root if within(analysis.root, base) else base, path)
        for argv, span, *_ in analysis.commands
        if "worktree" in argv and os.path.basename(argv[0]) == "git" and ("worktree", "add") in pairwise(argv)
        for access in analysis.accesses
        if access.kind is Kind.WRITE and span.start <= access.span.start < span.end
        for path in access.paths
        # The command's other writes are its redirects.
        if os.path.basename(path) in (os.path.basename(word.rstrip("/")) for word in argv)
        for base in access.bases
    )


class WorkTrees:
    """Which checkouts belong to one repository."""

    def __init__(self, known: Iterable[Iterable[str]]) -> None:
        self._repositories: dict[str, tuple[str, ...]] = {}
        """For each checkout, all those of its repository, the main one first."""
        self._added_at: dict[tuple[str, Hashable], int] = {}
        for checkouts in known:
            self._join(checkouts)

    def _join(self, checkouts: Iterable[str]) -> None:
        known = (each for checkout in checkouts for each in self._repositories.get(checkout, [checkout]))
        together = tuple(dict.fromkeys(known))
        self._repositories |= dict.fromkeys(together, together)

    def add(self, added: AddedWorkTree, session: Hashable, number: int) -> None:
        self._join(added)
        self._added_at.setdefault((added.work_tree, session), number)

    def is_added_later(self, work_tree: str, session: Hashable, number: int) -> bool:
        """Say whether the session adds the work tree with this call or a later one."""
        return number <= self._added_at.get((work_tree, session), -1)

    def checkouts(self, root: str, paths: Collection[str]) -> tuple[str, set[str]]:
        """Give the main checkout of the root's repository, and its checkouts that hold any of `paths`."""
        named = _USUALLY_NAMED.match(root)
        starts = [
            *([named[1]] if named else []),
            next(filter(self._repositories.get, with_ancestors(root)), root),
        ]
        own = [each for start in starts for each in self._repositories.get(start, [start])]
        holding = {directory for path in paths for directory in with_ancestors(path)}.intersection(own)
        holding |= {named[0] for path in paths if (named := _USUALLY_NAMED.match(path)) and named[1] in own}
        return own[0], holding - {root}
