"""The file system as the command sees it: what is on the disk, and what the command has changed."""

import os
from collections.abc import Mapping
from functools import partial

from permgate.limits import GLOB_EXPANSION, LONGEST_PATH, Budget
from permgate.paths import Resolver, within
from permgate.shell.state.world import Changes, World
from permgate.values import ANY, BELOW, HOLE, NAME, is_inert, is_known

_MOST_GONE = 32
"""Past this many removed directories, all in the same directory are in doubt."""


class Overlay:
    """Links and copies hold on every way from when they are met. Directories are in each `World`."""

    def __init__(self, filesystem: Resolver, steps: Budget) -> None:
        self.filesystem = filesystem
        self.steps = steps
        self.is_untouched = True
        """Whether nothing met so far can have written to a file."""
        self.links: list[dict[str, str]] = []
        """The links that the command made: one mapping more each time that one is pointed elsewhere."""
        self.copies: dict[tuple[str, str], None] = {}
        """Each destination with its source."""
        self.barred: set[str] = set()
        """Where a `cd` may fail whatever `mkdir` does: new files, and directories that were shut."""
        self.retouched: set[str] = set()
        """What may have been made empty, or had its mode or times changed."""
        self._removed_files: set[str] = set()
        self.written_in_sight: set[str] = set()
        """The files that the command wrote, and not a file from the disk that it runs."""
        self.globbed: dict[str, str] = {}
        """The resolved paths that globs matched, each with its pattern."""
        self.glob_entries = Budget(GLOB_EXPANSION)

    def resolve(self, world: World, path: str, *, follow: bool = True) -> list[str]:
        """Give each place that `path` may be. One that holds `ANY` is unknown from there on."""
        if world.cwd == ANY and not path.startswith("/"):
            return [ANY]
        if len(path) > 256:
            self.steps.spend(path.count("/"))
        on_disk = self.filesystem.resolve(path, world.cwd, follow=follow)
        if not (self.links or self.copies or world.changes.unlinked):
            return [on_disk]
        self.steps.spend(len(self.links) + len(self.copies) // 4)
        bases = [world.cwd]
        for destination, source in self.copies:
            # A directory that is moved takes the shell with it.
            bases += [
                destination + base[len(source) :]
                for base in bases[-1:]
                if within(source, base) and source in world.changes.gone
            ]
        resolved_paths = []
        for links in self.links or [{}]:
            met: list[str] = []
            reader = partial(self._read_link, world, links, met)
            resolved_paths += [
                self.filesystem.resolve(path, base, follow=follow, read_link=reader) for base in bases
            ]
            if any(self._may_be_unmade(world, link) for link in met):
                resolved_paths.append(on_disk)
        return list(dict.fromkeys(resolved_paths))

    def may_hold_link(self, resolved_paths: list[str]) -> bool:
        return bool(self.links or self.copies or self.filesystem.read_link(resolved_paths[0]))

    def _may_be_unmade(self, world: World, link: str) -> bool:
        """A link may be made on another way only, and making it fails where something else has its name."""
        changes = world.changes
        is_in_the_way = link in changes.made or (
            self.filesystem.exists(link) and link not in changes.unlinked
        )
        return is_in_the_way or not (link in changes.linked or self.copies)

    def _read_link(self, world: World, links: Mapping[str, str], met: list[str], path: str) -> str | None:
        self.steps.spend(len(self.copies) // 4)
        original = path
        target = links.get(path)
        for destination, source in reversed(self.copies):
            if target is None and within(destination, original):
                original = source + original[len(destination) :]
                target = links.get(original) or self.filesystem.read_link(original)
        if target is None:
            return None if path in world.changes.unlinked else self.filesystem.read_link(path)
        met.append(path)
        # What is unknown may be any depth, so no later `..` may remove it.
        return "/".join([ANY] * 64) if ANY in target else target

    def link(self, path: str, target: str) -> None:
        if any(links.get(path, target) != target for links in self.links[-1:]):
            if not any(links.get(path) == target for links in self.links):
                self.links.append({**self.links[-1], path: target})
            return
        self.links = self.links or [{}]
        for links in self.links:
            links.setdefault(path, target)

    def copy(self, world: World, source: str, destination: str) -> None:
        """Note a copy, unless it can neither hold a link nor move the shell."""
        on_disk = self.filesystem.is_directory(source) or self.filesystem.read_link(source)
        if on_disk or self.links or self.copies or within(source, world.cwd):
            self.copies[destination, source] = None

    def bar(self, world: World, path: str, *, directories: bool) -> None:
        """Note that a `cd` to `path` or below it may fail from now on."""
        resolved_paths = self.resolve(world, path[:LONGEST_PATH]) if path and self.filesystem.current else []
        self.barred |= {
            resolved for resolved in resolved_paths if directories or not self.is_directory(world, resolved)
        }

    def is_barred(self, resolved: str) -> bool:
        self.steps.spend(len(self.barred) // 32)
        return any(_covers(barred, resolved) for barred in self.barred if ANY not in barred)

    def after_unlinking(self, world: World, path: str) -> World:
        """Note that the resolved `path` is sure to be gone, if it was a link on the disk."""
        if self.filesystem.read_link(path) is None:
            return world
        return world.but(changes=world.changes._replace(unlinked=world.changes.unlinked | {path}))

    def without(self, world: World, path: str) -> World:
        """Note that the resolved `path` may be gone."""
        before, filesystem = world.changes, self.filesystem
        is_way_through = (
            filesystem.is_directory(path) or filesystem.read_link(path) or within(path, world.cwd)
        )
        if is_known(path) and not (is_way_through or path in before.made or self.links or self.copies):
            self._removed_files.add(path)
            return world
        if len(before.gone) > _MOST_GONE:
            path = f"{os.path.dirname(path)}/{NAME}"
        path = "/" if ANY in path else path
        self.steps.spend(len(before.gone) // 64 + (len(before.made) + len(before.linked)) // 8)
        made, linked, unlinked = (
            frozenset(other for other in sure if not _covers(path, other))
            for sure in (before.made, before.linked, before.unlinked)
        )
        return world.but(changes=Changes(made, linked, unlinked, before.gone | {path}, before.files))

    def is_directory(self, world: World, path: str) -> bool:
        """Say whether the resolved `path` is sure to be a directory."""
        return path in world.changes.made or (
            self.filesystem.is_directory(path) and not self.may_be_gone(world, path)
        )

    def is_file(self, world: World, path: str) -> bool:
        """Say whether the resolved `path` is sure to be something other than a directory."""
        filesystem = self.filesystem
        return (
            filesystem.exists(path)
            and not filesystem.is_directory(path)
            and not self.may_be_gone(world, path)
        )

    def may_be_gone(self, world: World, path: str) -> bool:
        self.steps.spend(len(world.changes.gone) // 8)
        return path in self._removed_files or any(_covers(gone, path) for gone in world.changes.gone)

    def is_passable(self, world: World, path: str) -> bool:
        """Say whether each link on the way to `path` is sure to be there, and each directory before `..`."""
        names = path.split("/")
        self.steps.spend(len(names) * names.count("..") // 4)
        for index, name in enumerate(names):
            if name == ".." and index and names[index - 1] != "..":
                resolved_paths = self.resolve(world, "/".join(names[:index]) + "/")
                if not all(self.is_directory(world, resolved) for resolved in resolved_paths):
                    return False
        if not (world.changes.gone or self.links or self.copies):
            return True
        doubtful: list[str] = []
        links = self.links[-1] if self.links else {}

        def read_link(step: str) -> str | None:
            target = self._read_link(world, links, doubtful, step)
            if target is not None and self.may_be_gone(world, step):
                doubtful.append(step)
            return target

        self.filesystem.resolve(path, world.cwd, read_link=read_link)
        return world.changes.linked.issuperset(doubtful)

    def can_make_directory(self, world: World, path: str, *, parents: bool) -> bool:
        """Say whether the resolved `path` is sure to be a directory after `mkdir`."""
        while not self.is_directory(world, path):
            if self.is_file(world, path) or not is_inert(path) or len(path) > 1024:
                return False
            path = os.path.dirname(path)
            if path == "/" or not parents:
                return self.is_directory(world, path) and self._is_writable(world, path)
        return self._is_writable(world, path)

    def _is_writable(self, world: World, directory: str) -> bool:
        return not self.filesystem.exists(directory) or self.filesystem.permits(directory, os.W_OK | os.X_OK)

    def is_sure(self, world: World, path: str) -> bool:
        """Say whether something is sure to be at the resolved `path`."""
        return path in world.changes.made or (
            self.filesystem.exists(path) and not self.may_be_gone(world, path)
        )

    def is_new(self, world: World, path: str) -> bool:
        """Say whether the command itself may have put something at the resolved `path`."""
        return path in world.changes.made or path in world.changes.files or path in self.retouched

    def new_names(self, world: World, directory: str) -> list[str]:
        """List what the command itself may have put in the resolved `directory`."""
        paths = [
            *world.changes.made,
            *world.changes.files,
            *self.retouched,
            *(copy for copy, _ in self.copies),
        ]
        paths += self.links[-1] if self.links else ()
        self.steps.spend(len(paths) // 8)
        return [os.path.basename(path) for path in paths if os.path.dirname(path) == directory]


def is_resolvable(path: str) -> bool:
    return bool(path) and ANY not in path and len(path) <= LONGEST_PATH


def _covers(gone: str, path: str) -> bool:
    if is_known(gone):
        return within(gone, path)
    # Of a path with holes, the start and the last name's known ends are compared.
    start = HOLE.split(gone, 1)[0]
    first, *others = HOLE.split(gone.rpartition("/")[2])
    if not path.startswith(start):
        return False
    names = path[start.rfind("/") + 1 :].split("/")
    if BELOW in gone.rpartition("/")[2] or not is_known(path):
        return True
    if not others:
        return first in names
    return any(name.startswith(first) and name.endswith(others[-1]) for name in names)


def with_directory(world: World, path: str) -> World:
    """Note that the resolved `path` is a directory, as is each one above it."""
    if path in world.changes.made or ANY in path or len(path) > 1024:
        return world
    names = path.split("/")
    made = world.changes.made.union("/".join(names[:end]) for end in range(2, len(names) + 1))
    return world.but(changes=world.changes._replace(made=made))


def with_link(world: World, path: str) -> World:
    return world.but(changes=world.changes._replace(linked=world.changes.linked | {path}))
