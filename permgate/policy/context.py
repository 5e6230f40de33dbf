"""The surroundings that a policy's paths are understood in."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from permgate.paths import Resolver, within
from permgate.paths.git import absolute, project_root
from permgate.policy.worktrees import find_checkout


class SessionFacts(NamedTuple):
    """What is known of the agent's session."""

    client: str | None = None
    environment: Mapping[str, str] = {}
    """Empty for a project on another machine."""
    work_trees: tuple[str, ...] = ()
    """Linked work trees that the disk may not show."""
    main_checkout: str | None = None


class Site:
    def __init__(
        self, root: str, homes: tuple[str, ...], filesystem: Resolver, session: SessionFacts
    ) -> None:
        """The first of `homes` is the user's. What is guarded under `~` is guarded in all of them."""
        self.filesystem, self.session, self.environment = filesystem, session, session.environment
        self.root = filesystem.resolve(absolute(root))
        self.homes = tuple(dict.fromkeys(map(filesystem.resolve, homes)))
        self.home = self.homes[0]
        self.top = project_root(self.root, self.home, filesystem)
        """The project's work tree, which may be above the root."""
        self.checkout = find_checkout(self.root) if filesystem.live else None
        self.main = session.main_checkout or (self.checkout.main if self.checkout else None)

    @cached_property
    def linked_trees(self) -> tuple[str, ...]:
        return (*(self.checkout.linked() if self.checkout else ()), *self.session.work_trees)

    def spellings(self, path: str, base: str = "/") -> tuple[str, ...]:
        """Give the names that an access to `path` may carry: `cat` sees a link's target, `rm` the link."""
        link = self.filesystem.resolve(path, base, follow=False)
        return (self.filesystem.resolve(link), link) if self.filesystem.read_link(link) else (link,)

    def locate(self, path: str, base: str | None = None, home: str | None = None) -> tuple[str, ...]:
        """Give the spellings of a path that may start with `~`, or be relative to `base` or the root."""
        if path == "~" or path.startswith("~/"):
            return self.spellings(path[1:].lstrip("/"), home or self.home)
        if path.startswith("~") and self.filesystem.live:
            path = os.path.expanduser(path)
        return self.spellings(os.path.join(base or self.root, path))

    def portable(self, path: str) -> str:
        """Spell the absolute `path` with `~`."""
        return f"~{path[len(self.home) :]}" if self.home != "/" and within(self.home, path) else path

    # A policy may outlive many calls, so these look at the disk afresh.

    def has(self, path: str) -> bool:
        """Say whether `path` is known to exist."""
        return self.filesystem.afresh().exists(path)

    def is_directory(self, path: str) -> bool:
        """Say whether `path` is known to be a directory, and not a link to one."""
        return self.filesystem.afresh().is_directory(path)

    def may_be_directory(self, path: str) -> bool:
        return not self.filesystem.live or self.is_directory(path)
