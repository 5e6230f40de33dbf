"""Whether a use of a tree, or of names that are found at run time, takes in a guarded file."""

import os
import re
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from permgate.paths import within
from permgate.paths.patterns import path_matcher
from permgate.policy.context import Site
from permgate.policy.inspection import Inspection
from permgate.policy.names import folded, is_deep, known_directory, may_be_equal, may_be_named
from permgate.policy.settings.entries import PathPattern
from permgate.policy.tree_filter import Filter
from permgate.results import WHOLE, Access, Place
from permgate.values import ANY, BELOW, NAME


class Finding(NamedTuple):
    path: str
    is_certain: bool = True


class _Visit(NamedTuple):
    path: str
    depth: int
    is_directory: bool
    is_taken: bool
    """Whether the program gets it, as an operand or by descending from one."""


class Sweep:
    """The files that one place of an access takes in."""

    def __init__(self, site: Site, inspection: Inspection, access: Access, place: Place) -> None:
        self._site, self._inspection = site, inspection
        self._top = top = known_directory(place.pattern)
        self._descends = access.reach.descends
        self._hidden_too = place.is_removed and site.filesystem.live
        self._filter = Filter(access.reach, top, site)
        names = [name for name in folded(place.pattern[len(top) :]).split("/") if name]
        deep = next((index for index, name in enumerate(names) if is_deep(name)), len(names))
        self._levels = names[:deep]
        """What the first names under the top must be."""
        self._ending = re.sub(f".*[{BELOW}{ANY}]", NAME, names[-1]) if names[deep:] else None
        """What the last name must be, if any number of levels may come before it."""
        self._search = Filter(inspection.search_behind(place) or WHOLE, top, site)

    def find(self, guard: str) -> Finding | None:
        """Say whether anything is taken in of a guarded path that lies under the top."""
        if not self._site.filesystem.live:
            return self._imagine(guard, guard)
        found = self._look_through(guard, True, lambda folder, name: True)
        return found and found._replace(path=guard)

    def find_match(self, patterns: list[PathPattern]) -> Finding | None:
        """Give the first file that is taken in and matches one of `patterns`, which have the same base."""
        base, top = patterns[0].base, self._top
        if not (within(base, top) or within(top, base)):
            return None
        if not self._site.filesystem.live:
            return next(
                filter(None, (self._imagine(self._example(each), str(each)) for each in patterns)), None
            )
        last_names = path_matcher([folded(os.path.basename(each.tail)) for each in patterns])

        def matches(folder: str, name: str) -> bool:
            # Most files are ruled out by their name, which is quicker to try than their path.
            return last_names.match(folded(name)) and any(
                p.holds(os.path.join(folder, name)) for p in patterns
            )

        start = max(base, top, key=len)
        found = self._look_through(start, any(each.holds(start) for each in patterns), matches)
        return found if found is None or found.is_certain else found._replace(path=str(patterns[0]))

    def _go_to(self, path: str) -> _Visit | None:
        is_operand = not self._levels and self._ending is None
        visit: _Visit | None = _Visit(self._top, 0, self._site.may_be_directory(self._top), is_operand)
        names = path.rstrip("/").split("/")[self._top.rstrip("/").count("/") + 1 :]
        for left, name in enumerate(names, 1 - len(names)):
            if visit is not None:
                is_directory = left < 0 or self._is_directory(os.path.join(visit.path, name))
                visit = self._step(visit, name, is_directory)
        return visit

    def _is_directory(self, path: str) -> bool:
        if self._site.filesystem.live:
            return self._site.is_directory(path)
        return "." not in os.path.basename(path)

    def _step(self, parent: _Visit, name: str, is_directory: bool) -> _Visit | None:
        """Go down one name. Gives None if nothing there can be taken in."""
        path, depth = os.path.join(parent.path, name), parent.depth + 1
        is_taken = parent.is_taken and self._descends and self._filter.admits(path, is_directory)
        if depth <= len(self._levels):
            if not may_be_named(self._levels[parent.depth], folded(name), self._hidden_too):
                return None
            is_taken = depth == len(self._levels) and self._ending is None
        elif self._ending and self._search.admits(path, is_directory):
            # A search that picks files by name gives no directory.
            is_found = not (is_directory and self._search.picks_files)
            is_taken = is_taken or (is_found and may_be_equal(self._ending, folded(name)))
        elif not is_taken:
            return None
        return _Visit(path, depth, is_directory, is_taken)

    def _counts(self, visit: _Visit) -> bool:
        """A directory counts if all of it is taken in. Otherwise it is the files in it that do."""
        is_whole = not visit.is_directory or (self._descends and not self._filter.picks_files)
        return visit.is_taken and is_whole

    def _look_through(
        self, top: str, is_guarded: bool, matches: Callable[[str, str], bool]
    ) -> Finding | None:
        """Search from `top`, which may be guarded itself. `matches` takes a folder and a name in it."""
        filesystem, start = self._site.filesystem.afresh(), self._go_to(top)
        waiting = deque([(start, is_guarded)] if start and filesystem.exists(start.path) else [])
        while waiting:
            visit, is_guarded = waiting.popleft()
            if is_guarded and self._counts(visit):
                return Finding(visit.path)
            entries = filesystem.entries(visit.path) if visit.is_directory else {}
            self._inspection.entries_left -= len(entries)
            if entries and self._inspection.entries_left < 0:
                return Finding(top, is_certain=False)
            for name, kind in sorted(entries.items()):
                is_match, is_directory = is_guarded or matches(visit.path, name), kind == "directory"
                if (is_match or is_directory) and (child := self._step(visit, name, is_directory)):
                    waiting.append((child, is_match))
        return None

    def _example(self, pattern: PathPattern) -> str:
        """Without a disk, a pattern is taken to match at its base, and where its files are sought by name."""
        is_sought = self._ending is not None or self._filter.picks_files
        base = self._top if is_sought and pattern.tail.startswith("**/") else pattern.base
        return os.path.join(base, pattern.tail.replace("**/", "").replace("*", NAME))

    def _imagine(self, path: str, guard: str) -> Finding | None:
        """Judge by names alone, as if `path` were there."""
        visit = self._go_to(path) if within(self._top, path) else None
        if visit is None or not (visit.is_taken or (visit.is_directory and self._ending)):
            return None
        return Finding(guard, is_certain=path == guard and self._counts(visit))
