"""Paths that are guarded, and whether a use reaches one."""

from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import chain
from typing import NamedTuple

from permgate.policy.context import Site
from permgate.policy.inspection import Inspection
from permgate.policy.names import folded, is_deep, may_be_named
from permgate.policy.settings.entries import PathPattern
from permgate.results import Access, Kind, Place
from permgate.values import NAME, is_known


class Relation(Enum):
    """How a place stands to a guarded path."""

    IS_IN = "is in"
    MAY_BE_IN = "may be in"  # it depends on a hole
    HOLDS = "holds"
    MAY_HOLD = "may hold"  # the disk can't say, or the tree is too large to look through


class Hit(NamedTuple):
    guarded: str
    relation: Relation


class _Node:
    """One name in a tree of guarded paths."""

    __slots__ = ("below", "children", "here")

    def __init__(self) -> None:
        self.children: dict[str, _Node] = {}
        self.here: list[str] = []
        self.below: list[str] = []

    def children_like(self, name: str, hidden_too: bool) -> Iterator[tuple["_Node", bool]]:
        """Give each child that `name` may stand for, and whether it surely does."""
        if is_known(name):
            yield from ((self.children[other], True) for other in (name, NAME) if other in self.children)
            return
        for other, child in self.children.items():
            if may_be_named(name, other, hidden_too):
                yield child, other == NAME


def _names(path: str) -> list[str]:
    return folded(path).rstrip("/").split("/")


class Guarded:
    """Resolved paths and patterns, each with all that it holds. In a path, `NAME` stands for any name."""

    def __init__(self, site: Site, guards: Iterable[str | PathPattern]) -> None:
        self._site = site
        self._top = _Node()
        self._patterns: list[PathPattern] = []
        for guard in dict.fromkeys(guards):
            if isinstance(guard, PathPattern):
                self._patterns.append(guard)
                continue
            node = self._top
            for name in _names(guard):
                node.below.append(guard)
                node = node.children.get(name) or node.children.setdefault(name, _Node())
            node.here.append(guard)

    def __bool__(self) -> bool:
        return bool(self._top.below)

    def by_name(self, path: str, *, hidden_too: bool = False) -> list[Hit]:
        """Give the guarded paths that `path` is in or above, whether they exist or not."""
        hits = [Hit(str(each), Relation.IS_IN) for each in self._patterns if each.holds(path)]
        reached = [(self._top, True)]
        for name in _names(path):
            if not reached or is_deep(name):
                break
            reached = [
                (child, certain and is_same)
                for node, certain in reached
                for child, is_same in node.children_like(name, hidden_too)
            ]
            for node, certain in reached:
                hits += [Hit(each, Relation.IS_IN if certain else Relation.MAY_BE_IN) for each in node.here]
        return hits + [Hit(each, Relation.HOLDS) for node, _ in reached for each in node.below]

    def _around(self, place: Place) -> list[Hit]:
        # With a disk, globs have been expanded, so a removal of any name is one like `rm -r $(ls -A)`.
        return self.by_name(place.pattern, hidden_too=place.is_removed and self._site.filesystem.live)

    def named(self, access: Access, place: Place) -> list[Hit]:
        """Give the guarded paths that the place is in, unless the access only sees that it is there."""
        hits = self._around(place) + [hit for link in access.links for hit in self.by_name(link)]
        hits = [hit for hit in hits if hit.relation is not Relation.HOLDS]
        if not hits or access.kind is not Kind.READ or access.reach.opens:
            return hits
        return hits if access.reach.lists and self._site.may_be_directory(place.path) else []

    def held(self, inspection: Inspection, access: Access, place: Place) -> Iterator[Hit]:
        """Give the guarded paths under the place that the access takes in."""
        if place.is_installed or (is_known(place.pattern) and not access.reach.descends):
            return
        if inspection.is_guess(access, place):
            return
        above = [hit.guarded for hit in self._around(place) if hit.relation is Relation.HOLDS]
        if above or self._patterns:
            from permgate.policy.tree_scan import Sweep

            sweep = Sweep(self._site, inspection, access, place)
            bases = dict.fromkeys(pattern.base for pattern in self._patterns)
            findings = chain(
                map(sweep.find, filter(is_known, above)),
                (sweep.find_match([each for each in self._patterns if each.base == base]) for base in bases),
            )
            for path, is_certain in filter(None, findings):
                yield Hit(path, Relation.HOLDS if is_certain else Relation.MAY_HOLD)
