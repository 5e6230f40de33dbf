"""A set of guarded paths, such as the denied ones, and whether an access reaches one of them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from permgate.policy.context import Context
from permgate.policy.inspection import Hit, Relation, Target
from permgate.policy.names import folded, is_deep, may_be_named
from permgate.policy.settings.entries import PathEntry, PathPattern, located
from permgate.results import Kind
from permgate.values import NAME, is_known


class _Node:
    """One name in a trie of the guarded paths."""

    __slots__ = ("below", "children", "here")

    def __init__(self) -> None:
        self.children: dict[str, _Node] = {}
        self.here: list[str] = []
        """The guarded paths that end at this name."""
        self.below: list[str] = []
        """Those that go on below it."""


def _step(reached: list[tuple[_Node, bool]], name: str, hidden_too: bool) -> list[tuple[_Node, bool]]:
    """Go down to each child that `name` may stand for."""
    children, is_plain = [], is_known(name)
    for node, is_sure in reached:
        for other in (name, NAME) if is_plain else node.children:
            if other in node.children and (is_plain or may_be_named(name, other, hidden_too)):
                children.append((node.children[other], is_sure and (is_plain or other == NAME)))
    return children


def _names(path: str) -> list[str]:
    return folded(path).rstrip("/").split("/")


class Guarded:
    """Resolved paths and patterns, each with all that it holds. In a path, `NAME` stands for any name."""

    def __init__(
        self, guards: Iterable[str | PathPattern], is_excepted: Callable[[str], bool] | None = None
    ) -> None:
        self._is_excepted = is_excepted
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

    @classmethod
    def of(cls, entries: list[PathEntry], context: Context) -> "Guarded":
        """Guard what the plain entries name, apart from what the exceptions among them name."""
        excepted = cls(located(entries, context, is_guard=True, exceptions=True))
        return cls(located(entries, context, is_guard=True), excepted.holds if excepted else None)

    def __bool__(self) -> bool:
        return bool(self._top.below)

    def holds(self, path: str) -> bool:
        """Say whether `path` is surely guarded."""
        return any(hit.relation is Relation.IS_IN for hit in self.by_name(path))

    def by_name(self, path: str, *, hidden_too: bool = False) -> list[Hit]:
        """Give the guarded paths that `path` is in or above, whether they exist or not."""
        if self._is_excepted and self._is_excepted(path):
            return []
        hits = [Hit(str(each), Relation.IS_IN) for each in self._patterns if each.holds(path)]
        # Each node that the path may have led to so far, and whether it surely has.
        reached = [(self._top, True)]
        for name in _names(path):
            if not reached or is_deep(name):
                break
            reached = _step(reached, name, hidden_too)
            for node, is_sure in reached:
                for each in node.here:
                    hits.append(Hit(each, Relation.IS_IN if is_sure else Relation.MAY_BE_IN))
        return hits + [Hit(each, Relation.HOLDS) for node, _ in reached for each in node.below]

    def _around(self, target: Target) -> list[Hit]:
        # With a disk, globs have been expanded. So a name that is still unknown comes from something
        # like `rm -r $(ls -A)`, which lists hidden files too.
        hidden_too = target.place.is_removed and target.context.filesystem.has_disk
        return self.by_name(target.place.pattern, hidden_too=hidden_too)

    def named(self, target: Target) -> list[Hit]:
        """Give the guarded paths that the target is in, unless the access only tests that it exists."""
        access = target.access
        hits = self._around(target) + [hit for link in access.links for hit in self.by_name(link)]
        hits = [hit for hit in hits if hit.relation is not Relation.HOLDS]
        if not hits or access.kind is not Kind.READ or access.reach.opens:
            return hits
        return hits if access.reach.lists and target.context.may_be_directory(target.place.path) else []

    def held(self, target: Target) -> Iterator[Hit]:
        """Give the guarded paths under the target that the access takes in."""
        if target.place.is_installed or target.is_one_path or target.is_computed_by_script():
            return
        under = [hit.guarded for hit in self._around(target) if hit.relation is Relation.HOLDS]
        if (under or self._patterns) and not (self._is_excepted and self._is_excepted(target.place.pattern)):
            from permgate.policy.tree_scan import TreeScan

            scan = TreeScan(target, self._is_excepted)
            bases = dict.fromkeys(pattern.base for pattern in self._patterns)
            findings = chain(
                map(scan.find, filter(is_known, under)),
                (scan.find_match([each for each in self._patterns if each.base == base]) for base in bases),
            )
            yield from filter(None, findings)
