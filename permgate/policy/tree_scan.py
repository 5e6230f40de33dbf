"""Whether an access to a tree, or to names that are found at run time, takes in a guarded file.

The scan goes through the disk as the program would. It leaves out what the program's options and git's
ignore files do.

Folders that git ignores, such as `node_modules`, are often too large to look through. So they are only
skimmed when a call removes them, or picks files by a name that has nothing to do with the rule. A match in
their first entries counts, but reaching the limit there is no reason to ask.
"""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from permgate.errors import PermgateError
from permgate.paths import Resolver, within
from permgate.paths.git import is_tracked, read_index
from permgate.paths.known import is_installed_file, is_usual_file_name
from permgate.paths.patterns import elements, escape, is_exact, is_wildcard, matcher, matches
from permgate.policy.inspection import MOST_ENTRIES, Hit, Relation, Target
from permgate.policy.names import (
    folded,
    is_any_name,
    is_deep,
    is_key_file,
    known_directory,
    may_be_equal,
    may_be_named,
)
from permgate.policy.settings.entries import PathPattern
from permgate.results import WHOLE, Reach, Untracked
from permgate.storage import home_directory, read_file
from permgate.text import decoded
from permgate.values import ANY, BELOW, HOLE, NAME

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_FEW_ENTRIES = 500
"""How many entries of installed packages are skimmed. A scan may always list that many."""
_SKIMMED_ENTRIES = 5_000
"""The same for the other folders that git ignores."""


class _Visit(NamedTuple):
    path: str
    depth: int
    is_directory: bool
    is_taken: bool
    """Whether the program gets it, as an operand or by descending from one."""


class TreeScan:
    """The files that one target takes in."""

    def __init__(self, target: Target, is_excepted: Callable[[str], bool] | None = None) -> None:
        place, filesystem = target.place, target.context.filesystem
        self._is_excepted = is_excepted
        self._removes = place.is_removed or isinstance(target.access.reach, Untracked)
        self._context, self._inspection = target.context, target.inspection
        self._top = top = known_directory(place.pattern)
        self._descends = target.access.reach.descends
        self._hidden_too = place.is_removed and filesystem.has_disk
        self._filter = _Filter(target.access.reach, top, filesystem)
        names = [name for name in folded(place.pattern[len(top) :]).split("/") if name]
        deep = next((index for index, name in enumerate(names) if is_deep(name)), len(names))
        self._levels = names[:deep]
        """The target's names below the top, up to the first that may stand for several levels."""
        self._ending = re.sub(f".*[{BELOW}{ANY}]", NAME, names[-1]) if names[deep:] else None
        """The target's last name, if any number of levels may come before it."""
        self._listed = 0
        """How many entries the current search has gone through."""
        # The removal of what `find -delete` finds carries the search's own filter.
        deletes = any(each.is_removed for each in target.access.partial_places)
        search = target.search_behind() or (target.access.reach if deletes else WHOLE)
        self._search = _Filter(search, top, filesystem)
        """The filter of the search that found the names, if one did."""
        self._is_operand = not names
        """Whether the program is given the top itself."""
        self._picks = [self._ending or names[-1]] if names else []
        """Each file that is taken in has one of these names, in which holes stand for wildcards."""
        if self._descends:
            self._picks += list(map(_with_holes, target.access.reach.only)) or [NAME]
        self._sought = [name for name in self._picks if not is_any_name(name)]
        """Those of `_picks` that narrow the files down, such as `*.js`."""

    def find(self, guard: str) -> Hit | None:
        """Find out whether any of `guard`, a guarded path under the top, is taken in."""
        if not self._context.filesystem.has_disk:
            return self._imagine(guard, guard)
        found = self._look_through(guard, True, lambda folder, name: True)
        return found and found._replace(guarded=guard)

    def find_where(self, is_match: Callable[[str, str], bool]) -> Hit | None:
        """Give the first file on the disk that is taken in and matches, or is in a folder that does."""
        return self._look_through(self._top, False, is_match)

    def find_match(self, patterns: list[PathPattern]) -> Hit | None:
        """Give the first file that is taken in and matches one of `patterns`, which have the same base."""
        base, top = patterns[0].base, self._top
        if not (within(base, top) or within(top, base)):
            return None
        patterns = list(filter(self._may_take_in, patterns))
        if not patterns:
            return None
        if not self._context.filesystem.has_disk:
            patterns = [each for each in patterns if not self._overlaps_by_chance(each)]
            return next(
                filter(None, (self._imagine(self._example(each), str(each)) for each in patterns)), None
            )
        names = (escape(_with_holes(os.path.basename(each.tail))) for each in patterns)
        last_names = re.compile("|".join(matcher(name).pattern for name in names), re.DOTALL).fullmatch

        def is_match(folder: str, name: str) -> bool:
            # Most files are ruled out by their name, which is quicker to try than their path.
            return last_names(folded(name)) is not None and any(
                each.holds(os.path.join(folder, name)) for each in patterns
            )

        start = max(base, top, key=len)
        is_guarded = any(each.holds(start) for each in patterns)
        found = self._look_through(start, is_guarded, is_match, skims=self._may_skim(patterns))
        return (
            found
            if found is None or found.relation is Relation.HOLDS
            else found._replace(guarded=str(patterns[0]))
        )

    def _may_skim(self, patterns: list[PathPattern]) -> bool:
        is_aimed = any(map(self._is_aimed_at, patterns))
        return not is_aimed and (self._removes or self._sought == self._picks)

    def _overlaps_by_chance(self, pattern: PathPattern) -> bool:
        """Say whether the program picks files by names that only happen to overlap with `pattern`."""
        return self._sought == self._picks and _is_for_files(pattern) and not self._is_aimed_at(pattern)

    def _is_aimed_at(self, pattern: PathPattern) -> bool:
        """Say whether the program looks for what `pattern` guards.

        `.e*` looks for `.env*`. `*.js` doesn't, although both match `.env.js`.
        """
        guarded = _with_holes(os.path.basename(pattern.tail))
        return any(
            may_be_equal(name, HOLE.sub("", guarded)) or may_be_equal(guarded, HOLE.sub("", name))
            for name in self._sought
        )

    def _may_take_in(self, pattern: PathPattern) -> bool:
        """Say, by names alone, whether the program could use a file that matches."""
        name = os.path.basename(pattern.tail)
        if not _is_for_files(pattern):
            return True
        if self._is_operand and self._filter.skips_all(name):
            return False
        return any(may_be_equal(_with_holes(name), pick) for pick in self._picks)

    def _go_to(self, path: str) -> _Visit | None:
        """Go down from the top to `path`. Give None if the program never gets there."""
        visit: _Visit | None = _Visit(
            self._top, 0, self._context.may_be_directory(self._top), self._is_operand
        )
        names = path.rstrip("/").split("/")[self._top.rstrip("/").count("/") + 1 :]
        for depth, name in enumerate(names, 1):
            if visit is not None:
                is_last = depth == len(names)
                is_directory = not is_last or self._context.seems_directory(os.path.join(visit.path, name))
                visit = self._step(visit, name, is_directory)
        return visit

    def _step(self, parent: _Visit, name: str, is_directory: bool) -> _Visit | None:
        """Go down one name. Give None if nothing there can be taken in."""
        path, depth = os.path.join(parent.path, name), parent.depth + 1
        is_taken = parent.is_taken and self._descends and self._filter.admits(path, is_directory)
        if depth <= len(self._levels):
            if not may_be_named(self._levels[parent.depth], folded(name), self._hidden_too):
                return None
            is_taken = depth == len(self._levels) and self._ending is None
        elif self._ending and self._search.admits(path, is_directory):
            # A search that picks files by name gives a directory only if it has that name too.
            is_found = not (is_directory and self._search.picks_files and is_any_name(self._ending))
            is_taken = is_taken or (is_found and may_be_equal(self._ending, folded(name)))
        elif not is_taken:
            return None
        return _Visit(path, depth, is_directory, is_taken)

    def _counts(self, visit: _Visit) -> bool:
        """A directory counts if all of it is taken in. Otherwise it is the files in it that do."""
        is_whole = not visit.is_directory or (self._descends and not self._filter.picks_files)
        return visit.is_taken and is_whole

    def _look_through(
        self, top: str, is_guarded: bool, is_match: Callable[[str, str], bool], *, skims: bool = False
    ) -> Hit | None:
        """Search from `top`, level by level. It may be guarded itself.

        `is_match` takes a folder and a name in it.
        """
        start = self._go_to(top)
        if start is None or not self._context.has(start.path):
            return None
        self._listed = 0
        # Each visit comes with whether it is guarded, and with its folder's limit if that is only skimmed.
        waiting: deque[tuple[_Visit, bool, int | None]] = deque([(start, is_guarded, None)])
        while waiting:
            visit, is_guarded, limit = waiting.popleft()
            if is_guarded and self._is_excepted and self._is_excepted(visit.path):
                continue
            if is_guarded and self._counts(visit):
                return Hit(visit.path, Relation.HOLDS)
            if not visit.is_directory:
                continue
            if skims and not (limit or is_guarded):
                limit = self._limit_for(visit.path)
            for child, is_hit in self._children(visit, is_guarded, is_match, limit):
                # A match goes first, so that one which has been seen isn't lost to the limit.
                (waiting.appendleft if is_hit else waiting.append)((child, is_hit, limit))
            if not limit and self._is_past(limit):
                return Hit(top, Relation.TOO_LARGE)
        return None

    def _children(
        self, folder: _Visit, is_guarded: bool, is_match: Callable[[str, str], bool], limit: int | None
    ) -> Iterator[tuple[_Visit, bool]]:
        """Give the matches in a folder, and its folders while the limit lasts, with whether each matches."""
        if self._is_past(limit):
            return
        listings = self._inspection.listings
        if folder.path not in listings:
            listings[folder.path] = self._context.filesystem.afresh().entries(folder.path)
            self._inspection.entries_seen[limit] += len(listings[folder.path])
        entries = listings[folder.path]
        self._listed += len(entries)
        goes_on = not self._is_past(limit)
        for name in sorted(entries):
            is_hit, is_directory = is_guarded or is_match(folder.path, name), entries[name] == "directory"
            if (is_hit or (is_directory and goes_on)) and (child := self._step(folder, name, is_directory)):
                yield child, is_hit

    def _limit_for(self, directory: str) -> int | None:
        """Give how many entries to skim in a folder, or None if git doesn't ignore it."""
        if not self._filter.ignores(directory):
            return None
        return _FEW_ENTRIES if is_installed_file(directory, self._context.filesystem) else _SKIMMED_ENTRIES

    def _is_past(self, limit: int | None) -> bool:
        """A limit holds for the whole call. But after one huge tree, a small one is still looked through."""
        return self._listed > _FEW_ENTRIES and self._inspection.entries_seen[limit] > (limit or MOST_ENTRIES)

    def _example(self, pattern: PathPattern) -> str:
        """Make up a path that matches, for when there is no disk.

        It lies at the pattern's base. If the program picks files by name, a `**/` pattern's lies at the top.
        """
        is_sought = self._ending is not None or self._filter.picks_files
        base = self._top if is_sought and pattern.tail.startswith("**/") else pattern.base
        return os.path.join(base, pattern.tail.replace("**/", "").replace("*", NAME))

    def _imagine(self, path: str, guard: str) -> Hit | None:
        """Judge by names alone, as if `path` were there."""
        visit = self._go_to(path) if within(self._top, path) else None
        if visit is None or not (visit.is_taken or (visit.is_directory and self._ending)):
            return None
        return Hit(guard, Relation.HOLDS if path == guard and self._counts(visit) else Relation.MAY_HOLD)


def _with_holes(pattern: str) -> str:
    """Spell a pattern for a name with a hole for each wildcard."""
    parts = elements(_without_groups(folded(pattern)))
    return "".join(NAME if is_wildcard(part) else part[-1] for part in parts)


def _is_for_files(pattern: PathPattern) -> bool:
    name = os.path.basename(pattern.tail)
    return not pattern.is_folder and (is_usual_file_name(name) or is_key_file(f"/{name}"))


class _Filter:
    """Which files under `top` a program uses. In doubt it admits one, which at worst causes a prompt."""

    def __init__(self, reach: Reach, top: str, filesystem: Resolver) -> None:
        self._reach, self._top, self._filesystem = reach, top, filesystem
        self.picks_files = bool(reach.only) or isinstance(reach, Untracked)
        self._ignore_files: dict[str, GitIgnoreSpec | None] = {}

    def admits(self, path: str, is_directory: bool) -> bool:
        """Say whether the program uses `path`, given that it has entered the directory above."""
        reach, name = self._reach, os.path.basename(path)
        # Programs differ in whether letter case counts.
        is_picked = any(matches(_without_groups(pattern), name, ignore_case=True) for pattern in reach.only)
        if reach.only and not (is_directory or is_picked):
            return False
        if any(self._is_skipped(path, is_directory, pattern) for pattern in reach.skips):
            return False
        if isinstance(reach, Untracked) and self._is_kept_by_git(path, is_directory):
            return False
        is_hidden = reach.skips_hidden and name.startswith(".")
        repository = reach.skips_ignored and self._repository
        ignored = self._is_ignored(path, is_directory, repository) if repository else None
        # A `!` line in an ignore file brings back a hidden file too.
        return not (is_hidden if ignored is None else ignored)

    @cached_property
    def _index(self) -> tuple[str, bytes]:
        return (self._work_tree, read_index(self._work_tree)) if self._work_tree else ("/", b"")

    def _is_kept_by_git(self, path: str, is_directory: bool) -> bool:
        """Say whether `path` is tracked, is git's own, or is another repository, which git leaves alone."""
        if is_directory:
            return path.endswith("/.git") or self._filesystem.afresh().exists(f"{path}/.git")
        work_tree, index = self._index
        return is_tracked(os.path.relpath(path, work_tree), index)

    def skips_all(self, name: str) -> bool:
        """Say whether the program is told to leave out that very pattern, as by `--exclude=.env`."""
        return name in self._reach.skips

    def ignores(self, directory: str) -> bool:
        """Say whether git ignores `directory`, whatever the program makes of that."""
        return bool(self._work_tree and self._is_ignored(directory, True, self._work_tree))

    def _is_skipped(self, path: str, is_directory: bool, pattern: str) -> bool:
        is_anchored = pattern.startswith("/")
        name = path[len(self._top.rstrip("/")) :] if is_anchored else os.path.basename(path)
        # Programs differ in whether a `*` spans levels.
        is_level = not is_anchored or name.count("/") == pattern.rstrip("/").count("/")
        pattern = _without_groups(pattern.removesuffix("/") if is_directory else pattern)
        return is_level and is_exact(pattern) and matches(pattern, name)

    @cached_property
    def _work_tree(self) -> str | None:
        return self._filesystem.afresh().work_tree(self._top)

    @cached_property
    def _repository(self) -> str | None:
        """The work tree whose ignore files the program obeys. None if its operand is itself ignored."""
        return None if self.ignores(self._top) else self._work_tree

    def _is_ignored(self, path: str, is_directory: bool, repository: str) -> bool | None:
        """Give what the nearest ignore file that names `path` says of it, or None if none names it."""
        folder = path
        while folder != repository and within(repository, folder):
            folder = os.path.dirname(folder)
            if folder not in self._ignore_files:
                with_users = folder == repository and isinstance(self._reach, Untracked)
                self._ignore_files[folder] = _ignore_file(folder, with_users=with_users)
            if (spec := self._ignore_files[folder]) is not None:
                verdict = spec.check_file(path[len(folder) :].lstrip("/") + "/" * is_directory).include
                if verdict is not None:
                    return verdict
        return None


def _without_groups(pattern: str) -> str:
    """To a program other than the shell, the parenthesis in `*(1).txt` is a plain character."""
    return pattern.replace("(", r"\(")


def _ignore_file(folder: str, *, with_users: bool) -> "GitIgnoreSpec | None":
    # Claude Code lists its local settings in the user's own ignore file.
    files = [f"{home_directory()}/.config/git/ignore"] if with_users else []
    try:
        contents = [
            read_file(file) or b"" for file in (*files, f"{folder}/.git/info/exclude", f"{folder}/.gitignore")
        ]
        # Only some programs obey these, so they count just for what they bring back.
        for name in (".ignore", ".rgignore"):
            contents += re.findall(rb"(?m)^!.*", read_file(f"{folder}/{name}") or b"")
    except PermgateError:
        return None
    if not any(contents):
        return None
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(decoded(b"\n".join(contents)).splitlines())
    except ValueError:
        return None
