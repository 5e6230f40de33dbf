"""What a command has done to the file system on one way through it. All paths here are resolved."""

from collections.abc import Mapping
from typing import NamedTuple

from permgate.values import ANY


class Content(NamedTuple):
    """A file's text: what the disk has at the path `base`, if any, and then `text`."""

    base: str
    text: str


UNKNOWN_CONTENT = frozenset({Content("", ANY)})

MOST_FILES = 512
"""A set of more paths than this is replaced by `ANY`, which stands for all paths."""


class Changes(NamedTuple):
    """The changes that are worth keeping two ways apart for."""

    made: frozenset[str] = frozenset()
    """Directories that are sure to exist, whatever the disk says."""
    linked: frozenset[str] = frozenset()
    """The command's own links that are sure to be there."""
    unlinked: frozenset[str] = frozenset()
    """Links on the disk that are sure to be gone."""
    gone: frozenset[str] = frozenset()
    """Paths that may have been removed, with all that they hold. They may have holes."""
    files: Mapping[str, frozenset[Content]] = {}
    """What each file that was written may hold. The key `ANY` stands for every other file."""

    def contents(self, path: str) -> frozenset[Content]:
        return self.files.get(path) or self.files.get(ANY) or frozenset({Content(path, "")})

    def joined(self, other: "Changes") -> "Changes":
        """Give what holds after either: sure only if both are sure, and possible if one allows it."""
        if other is self:
            return self
        sure = self.made & other.made, self.linked & other.linked, self.unlinked & other.unlinked
        files = self.files
        if other.files is not files:
            files = {path: self.contents(path) | other.contents(path) for path in {**files, **other.files}}
        return Changes(*sure, self.gone | other.gone, files)


class Copy(NamedTuple):
    """A copy or a move. The links under `source` are then under `destination` too."""

    destination: str
    source: str


class SideEffects(NamedTuple):
    """What else the command may have done.

    Each of these only adds possibilities. So two ways that differ in nothing else are merged into one that
    has the side effects of both.
    """

    may_have_written: bool = False
    """Whether any file may differ from the disk, also one that the command doesn't name."""
    links: Mapping[str, frozenset[str]] = {}
    """The links that it may have made, each with its possible targets."""
    copies: tuple[Copy, ...] = ()
    """Oldest first."""
    unenterable: frozenset[str] = frozenset()
    """Where a `cd` may fail whatever `mkdir` does: new files, and directories that lost a permission."""
    retouched: frozenset[str] = frozenset()
    """What may have been made empty, or had its mode or times changed."""
    removed_files: frozenset[str] = frozenset()
    """Plain files, which no path leads through. Other removals are in `Changes.gone`."""
    own_files: frozenset[str] = frozenset()
    """The files that the command's own text wrote, as opposed to a script from the disk that it runs."""
    globbed: Mapping[str, frozenset[str]] = {}
    """The paths that globs matched, each with the glob that found it last."""
    aliases: frozenset[str] = frozenset()
    """The names that it may have made into aliases."""

    def may_add_links(self) -> bool:
        """Say whether there may be a symlink that the disk doesn't show."""
        return bool(self.links or self.copies)

    def joined(self, other: "SideEffects") -> "SideEffects":
        """Give the side effects of both. Which one is `self` makes no difference."""
        if other is self or other is NO_SIDE_EFFECTS:
            return self
        if self is NO_SIDE_EFFECTS:
            return other
        longer, shorter = sorted((self.copies, other.copies), key=lambda copies: (-len(copies), copies))
        return SideEffects(
            self.may_have_written or other.may_have_written,
            _united(self.links, other.links),
            tuple(dict.fromkeys(longer + shorter)),
            _bounded_union(self.unenterable, other.unenterable),
            _bounded_union(self.retouched, other.retouched),
            _bounded_union(self.removed_files, other.removed_files),
            _bounded_union(self.own_files, other.own_files),
            _united(self.globbed, other.globbed),
            self.aliases | other.aliases,
        )


def may_hold(paths: frozenset[str], path: str) -> bool:
    return path in paths or ANY in paths


def _bounded_union(one: frozenset[str], other: frozenset[str]) -> frozenset[str]:
    if one is other or not other:
        return one
    both = one | other
    return frozenset({ANY}) if ANY in both or len(both) > MOST_FILES else both


def _united(
    one: Mapping[str, frozenset[str]], other: Mapping[str, frozenset[str]]
) -> Mapping[str, frozenset[str]]:
    if one is other or not other:
        return one
    return {**one, **{key: values.union(one.get(key, ())) for key, values in other.items()}}


UNCHANGED = Changes()
NO_SIDE_EFFECTS = SideEffects()
