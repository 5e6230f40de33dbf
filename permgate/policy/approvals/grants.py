"""Whether some grants cover a use."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

from permgate.paths import Resolver, within
from permgate.policy.decision import Extent, Grant, Need
from permgate.policy.names import folded, is_deep, known_directory
from permgate.policy.settings.entries import PathPattern
from permgate.results import Kind

_DEEPEST_GRANT = 128


@lru_cache(maxsize=16)
def _with_ancestors(path: str) -> list[str]:
    """Give `/`, each directory on the way down, and the path. Each default asks for the same path in turn."""
    return [top or "/" for top in accumulate(path.rstrip("/").split("/")[:_DEEPEST_GRANT], "{}/{}".format)]


class Grants:
    def __init__(self, grants: Iterable[Grant] = ()) -> None:
        self._by_path: dict[str, list[tuple[frozenset[Kind], Extent]]] = {}
        self._patterns: list[tuple[PathPattern, frozenset[Kind]]] = []
        for grant in grants:
            self.add(*grant)

    def add(self, path: str | PathPattern, kinds: frozenset[Kind], extent: Extent = Extent.TREE) -> None:
        if isinstance(path, PathPattern):
            self._patterns.append((path, kinds))
        else:
            self._by_path.setdefault(path, []).append((kinds, extent))

    def cover(self, need: Need, filesystem: Resolver) -> bool:
        """Say whether a grant covers the use, and each credential that it reaches is named by one."""
        tops = list(self.covering(need)) or [
            top
            for path in self._other_spellings(need.pattern, filesystem)
            for top in self.covering(need._replace(pattern=path))
        ]
        return bool(tops) and all(any(within(each, top) for top in tops) for each in need.credentials)

    def _other_spellings(self, path: str, filesystem: Resolver) -> Iterator[str]:
        """Spell `path` in the letter case and Unicode form of each grant that the disk says it is in."""
        plain = folded(path)
        for top in (*self._by_path, *(pattern.base for pattern, _ in self._patterns)):
            if within(folded(top), plain) and (respelled := filesystem.respell(top, path)):
                yield respelled

    def covering(self, need: Need) -> Iterator[str]:
        """Give the granted paths that cover the use, credentials aside."""
        if need.call in self._by_path:
            yield need.call
        at_the_path = Extent.ITSELF if need.opens_tree else Extent.SURFACE
        for top in filter(self._by_path.__contains__, _with_ancestors(need.pattern)):
            least = at_the_path if top == need.pattern else Extent.TREE
            if any(need.kind in kinds and extent >= least for kinds, extent in self._by_path[top]):
                yield top
        for pattern, kinds in self._patterns:
            # A `*` matches a hole like any other character. That is wrong for a hole of several levels.
            path = known_directory(need.pattern) if is_deep(need.pattern) else need.pattern
            if need.kind in kinds and pattern.holds(path):
                yield pattern.base
