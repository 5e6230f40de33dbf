"""The file system as one world sees it: the disk, with that world's changes laid over it.

The overlay keeps nothing of its own. A method that notes a change gives a new world, so what one branch
does is never seen by another.
"""

import os
from functools import partial

from permgate.limits import GLOB_EXPANSION, LONGEST_PATH, Budget
from permgate.paths import Resolver, within
from permgate.shell.state.changes import Changes, Copy, SideEffects, may_hold
from permgate.shell.state.world import World
from permgate.values import ANY, BELOW, HOLE, NAME, is_inert, is_known

_MOST_GONE = 32
"""Past this many removed directories, all in the same directory are in doubt."""

_LONGEST_MADE = 1024
"""A longer path is too long for macOS, so `mkdir` may fail."""


class Overlay:
    def __init__(self, filesystem: Resolver, steps: Budget) -> None:
        self.filesystem = filesystem
        self.steps = steps
        self.glob_entries = Budget(GLOB_EXPANSION)

    # Resolving

    def resolve(self, world: World, path: str, *, follow: bool = True) -> list[str]:
        """Give each resolved path that `path` may be. One that holds `ANY` is unknown from there on."""
        if world.cwd == ANY and not path.startswith("/"):
            return [ANY]
        if len(path) > 256:
            self.steps.spend(path.count("/"))
        on_disk = self.filesystem.resolve(path, world.cwd, follow=follow)
        effects = world.side_effects
        if not (effects.links or effects.copies or world.changes.unlinked):
            return [on_disk]
        found = []
        for base in _where_the_shell_may_be(world):
            for resolved, links_met in self._routes(world, path, base, follow):
                found.append(resolved)
                if any(self._may_be_unmade(world, link) for link in links_met):
                    found.append(on_disk)
        return list(dict.fromkeys(found))

    def _routes(self, world: World, path: str, base: str, follow: bool) -> list[tuple[str, dict[str, str]]]:
        """Resolve `path` once for each choice of targets. Give each result with the links that it met."""
        routes = []
        pending: list[dict[str, str]] = [{}]
        while pending:
            self.steps.spend(1 + len(world.side_effects.copies) // 4)
            chosen = pending.pop()
            reader = partial(self._read_link, world, chosen, pending)
            routes.append((self.filesystem.resolve(path, base, follow=follow, read_link=reader), chosen))
        return routes

    def _read_link(
        self, world: World, chosen: dict[str, str], pending: list[dict[str, str]], path: str
    ) -> str | None:
        """Choose one target for the link at `path`, and leave each other choice `pending`."""
        if path not in chosen:
            targets = self._new_targets(world, path)
            if not targets:
                target = None if path in world.changes.unlinked else self.filesystem.read_link(path)
                targets = {target} if target else targets
            if not targets:
                return None
            first, *others = sorted(targets)
            pending += [{**chosen, path: other} for other in others]
            chosen[path] = first
        # What is unknown may be any depth, so no later `..` may remove it.
        return "/".join([ANY] * 64) if ANY in chosen[path] else chosen[path]

    def _new_targets(self, world: World, path: str) -> set[str]:
        """Give the targets of the links that the command may have made at `path`, or copied there."""
        effects = world.side_effects
        origins = [path]
        for destination, source in reversed(effects.copies):
            self.steps.spend(len(origins) // 4)
            origins += [source + each[len(destination) :] for each in origins if within(destination, each)]
        self.steps.spend(len(effects.copies) // 4)
        targets = {target for each in origins for target in effects.links.get(each, ())}
        return targets.union(filter(None, map(self.filesystem.read_link, origins[1:])))

    def may_be_link(self, world: World, resolved: str) -> bool:
        return world.side_effects.may_add_links() or self.filesystem.read_link(resolved) is not None

    def _may_be_unmade(self, world: World, link: str) -> bool:
        """Say whether making `link` may have failed, or happened on only some of the joined ways."""
        if not self._new_targets(world, link):
            return False  # it is the disk's
        changes = world.changes
        is_in_the_way = link in changes.made or (
            self.filesystem.exists(link) and link not in changes.unlinked
        )
        return is_in_the_way or not (link in changes.linked or world.side_effects.copies)

    # Noting changes. All paths are resolved.

    def with_link(self, world: World, link: str, target: str) -> World:
        self.steps.spend(len(world.changes.linked) // 32)
        world = world.adding(SideEffects(links={link: frozenset({target})}))
        return world.but(changes=world.changes._replace(linked=world.changes.linked | {link}))

    def with_copy(self, world: World, source: str, destination: str) -> World:
        """Note a copy, unless it can neither hold a link nor move the shell."""
        effects, copy = world.side_effects, Copy(destination, source)
        matters = self.filesystem.is_directory(source) or self.may_be_link(world, source)
        if copy in effects.copies or not (matters or within(source, world.cwd)):
            return world
        return world.with_side_effects(effects._replace(copies=(*effects.copies, copy)))

    def with_unenterable(self, world: World, paths: list[str], *, directories: bool) -> World:
        """Note that a `cd` to `paths` or below may fail. Unless `directories`, those are left out."""
        if not self.filesystem.is_current:
            return world
        known = (path for path in paths if ANY not in path)
        shut = frozenset(path for path in known if directories or not self.is_directory(world, path))
        return world.adding(SideEffects(unenterable=shut))

    def after_unlinking(self, world: World, path: str) -> World:
        """Note that `path` is sure to be gone, if it was a link on the disk."""
        if self.filesystem.read_link(path) is None:
            return world
        return world.but(changes=world.changes._replace(unlinked=world.changes.unlinked | {path}))

    def without(self, world: World, path: str) -> World:
        """Note that `path` may be gone."""
        before = world.changes
        may_lead_on = self.filesystem.is_directory(path) or self.may_be_link(world, path)
        if is_known(path) and not (may_lead_on or within(path, world.cwd) or path in before.made):
            return world.adding(SideEffects(removed_files=frozenset({path})))
        if len(before.gone) > _MOST_GONE:
            path = f"{os.path.dirname(path)}/{NAME}"
        path = "/" if ANY in path else path
        self.steps.spend(len(before.gone) // 64 + (len(before.made) + len(before.linked)) // 8)
        made, linked, unlinked = (
            frozenset(other for other in sure if not _covers(path, other))
            for sure in (before.made, before.linked, before.unlinked)
        )
        return world.but(changes=Changes(made, linked, unlinked, before.gone | {path}, before.files))

    # Questions about resolved paths

    def is_directory(self, world: World, path: str) -> bool:
        """Say whether `path` is sure to be a directory."""
        return path in world.changes.made or (
            self.filesystem.is_directory(path) and not self.may_be_gone(world, path)
        )

    def is_file(self, world: World, path: str) -> bool:
        """Say whether `path` is sure to be something other than a directory."""
        is_on_disk = self.filesystem.exists(path) and not self.filesystem.is_directory(path)
        return is_on_disk and not self.may_be_gone(world, path)

    def exists(self, world: World, path: str) -> bool:
        """Say whether something is sure to be at `path`."""
        return path in world.changes.made or (
            self.filesystem.exists(path) and not self.may_be_gone(world, path)
        )

    def may_be_gone(self, world: World, path: str) -> bool:
        is_removed_file = may_hold(
            world.side_effects.removed_files, path
        ) and not self.filesystem.is_directory(path)
        return is_removed_file or self._is_under(world.changes.gone, path)

    def can_enter(self, world: World, path: str) -> bool:
        """Say whether a `cd` to `path` is sure to succeed."""
        return (
            self.is_directory(world, path)
            and self._permits(path, os.X_OK)
            and not self._is_under(world.side_effects.unenterable, path)
        )

    def _is_under(self, tops: frozenset[str], path: str) -> bool:
        if not tops:
            return False
        self.steps.spend(len(tops) // 8)
        return any(_covers(top, path) for top in tops)

    def is_passable(self, world: World, path: str) -> bool:
        """Say whether each link on the way to `path` is sure to be there, and each directory before `..`.

        This `path` is as it was written.
        """
        names = path.split("/")
        self.steps.spend(len(names) * names.count("..") // 4)
        for index, name in enumerate(names):
            if name == ".." and index and names[index - 1] != "..":
                directories = self.resolve(world, "/".join(names[:index]) + "/")
                if not all(self.is_directory(world, directory) for directory in directories):
                    return False
        if not (world.changes.gone or world.side_effects.may_add_links()):
            return True
        return not any(
            link not in world.changes.linked
            and (self._new_targets(world, link) or self.may_be_gone(world, link))
            for _, links_met in self._routes(world, path, world.cwd, True)
            for link in links_met
        )

    def can_make_directory(self, world: World, path: str, *, parents: bool) -> bool:
        """Say whether `path` is sure to be a directory after `mkdir`."""
        while not self.is_directory(world, path):
            if self.is_file(world, path) or not is_inert(path) or len(path) > _LONGEST_MADE:
                return False
            path = os.path.dirname(path)
            if path == "/" or not parents:
                break
        return self.is_directory(world, path) and self._permits(path, os.W_OK | os.X_OK)

    def _permits(self, directory: str, mode: int) -> bool:
        """A directory that the disk lacks is the command's own, and open to it."""
        return not self.filesystem.exists(directory) or self.filesystem.permits(directory, mode)

    def new_names(self, world: World, directory: str) -> list[str]:
        """List what the command itself may have put in `directory`."""
        changes, effects = world.changes, world.side_effects
        copied = (copy.destination for copy in effects.copies)
        paths = [*changes.made, *changes.files, *effects.retouched, *copied, *effects.links]
        self.steps.spend(len(paths) // 8)
        return [os.path.basename(path) for path in paths if os.path.dirname(path) == directory]


def _where_the_shell_may_be(world: World) -> list[str]:
    """A directory that is moved takes the shell with it."""
    directories = [world.cwd]
    for destination, source in world.side_effects.copies:
        if within(source, directories[-1]) and source in world.changes.gone:
            directories.append(destination + directories[-1][len(source) :])
    return directories


def may_be_new(world: World, path: str) -> bool:
    """Say whether the command itself may have put something at the resolved `path`."""
    return (
        path in world.changes.made
        or path in world.changes.files
        or may_hold(world.side_effects.retouched, path)
    )


def is_resolvable(path: str) -> bool:
    return bool(path) and ANY not in path and len(path) <= LONGEST_PATH


def _covers(gone: str, path: str) -> bool:
    """Say whether `path` may be `gone`, which may have holes, or under it."""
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
    if path in world.changes.made or ANY in path or len(path) > _LONGEST_MADE:
        return world
    names = path.split("/")
    made = world.changes.made.union("/".join(names[:end]) for end in range(2, len(names) + 1))
    return world.but(changes=world.changes._replace(made=made))
