"""What surrounds a policy: the project, the home directory, the disk and the client's session."""

import os
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar

from permgate.clients.table import CLIENT_FILES
from permgate.paths import Resolver, within
from permgate.paths.git import absolute, find_checkout, linked_work_trees, project_root
from permgate.paths.known import is_temporary
from permgate.policy.names import is_key_file

_Result = TypeVar("_Result")


class SessionFacts(NamedTuple):
    """What is known of the agent's session."""

    client: str | None = None
    environment: Mapping[str, str] = {}
    """Empty for a project on another machine."""
    work_trees: tuple[str, ...] = ()
    """Linked work trees that the disk may not show."""
    main_checkout: str | None = None
    own_home: str | None = None
    """The home of whoever runs permgate. In lint, the session may have been someone else's."""


class Context:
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
        self._checkout = find_checkout(self.root) if filesystem.has_disk else None
        self.main = session.main_checkout or (self._checkout.main if self._checkout else None)
        """The repository's main work tree."""
        self._remembered: dict[Hashable, Any] = {}

    def remembered(self, key: Hashable, look: Callable[[], _Result]) -> _Result:
        """Give the result of `look`. Lint assumes that the disk stays the same, so it reuses results."""
        if self.filesystem.is_current:
            return look()
        if key not in self._remembered:
            self._remembered[key] = look()
        result: _Result = self._remembered[key]
        return result

    @property
    def user(self) -> str:
        """What `$USER` stands for in the settings."""
        return self.environment.get("USER") or os.path.basename(self.home)

    @cached_property
    def linked_work_trees(self) -> tuple[str, ...]:
        repository = self._checkout and self._checkout.repository
        return (*(linked_work_trees(repository) if repository else ()), *self.session.work_trees)

    @cached_property
    def project_folders(self) -> tuple[str, ...]:
        """The root, and the top of each of the repository's work trees."""
        return tuple(dict.fromkeys((self.root, *self.work_trees)))

    @cached_property
    def work_trees(self) -> tuple[str, ...]:
        """All those of the repository, the project's own first."""
        return tuple(dict.fromkeys(filter(None, (self.top, self.main, *self.linked_work_trees))))

    def work_tree_of(self, path: str) -> str | None:
        """Give the innermost of `work_trees` that holds the resolved `path`."""
        return max((top for top in self.work_trees if within(top, path)), key=len, default=None)

    def any_work_tree_of(self, path: str) -> str | None:
        """Like `work_tree_of`, but it also finds another repository, unless that is in a temp folder."""
        own = self.work_tree_of(path)
        if (own and "/.git" not in path) or (is_temporary(path, "/tmp") and not within(self.home, path)):
            return own
        return self.filesystem.afresh().work_tree(path) or own

    @cached_property
    def outer_tops(self) -> list[str]:
        """The work trees around `top`, outermost first. Their rules outlast a `git init` in a subfolder."""
        tops, inner = [], self.top
        while (outer := self.filesystem.work_tree(os.path.dirname(inner))) and not within(outer, self.home):
            tops.append(inner := outer)
        return tops[::-1]

    @cached_property
    def without_project(self) -> "Context":
        """The same user and disk, with `/` for a root.

        All the contexts of one home and one resolver get the same object, so it serves as a cache's key.
        """
        return _without_project(self.homes, self.filesystem, self.session.client, *self.environment.items())

    def may_be_secret(self, path: str) -> bool:
        """Say, cheaply, whether a path inside the root needs to be checked for credentials."""
        return self._may_hold_credentials or is_key_file(path)

    @cached_property
    def _may_hold_credentials(self) -> bool:
        """Whether the root overlaps the folders where credentials are kept, or a dotfile links into it."""
        folders = [client.user_folder(self.home, self.environment) for client in CLIENT_FILES.values()]
        for home in self.homes:
            if self.root.startswith((f"{home}/.", f"{home}/Library")):
                return True
            links = [name for name, kind in self.filesystem.entries(home).items() if kind == "link"]
            folders += [home, *(self.filesystem.resolve(name, home) for name in links if name[0] == ".")]
        return any(within(self.root, folder) for folder in folders)

    def spellings(self, path: str, base: str = "/") -> tuple[str, ...]:
        """Give the resolved paths that an access to `path` may show.

        A symlink has two: `cat` shows its target, and `rm` the link itself.
        """
        link = self.filesystem.resolve(path, base, follow=False)
        return (self.filesystem.resolve(link), link) if self.filesystem.read_link(link) else (link,)

    def locate(self, path: str, base: str | None = None, home: str | None = None) -> tuple[str, ...]:
        """Give the spellings of a path that may start with `~`, or be relative to `base` or the root."""
        if path == "~" or path.startswith("~/"):
            return self.spellings(path[1:].lstrip("/"), home or self.home)
        if path.startswith("~") and self.filesystem.has_disk:
            path = os.path.expanduser(path)
        return self.spellings(os.path.join(base or self.root, path))

    def named_by(self, variable: str) -> list[str]:
        """Give the absolute paths in an environment variable, which may list several."""
        return [path for path in self.environment.get(variable, "").split(":") if path.startswith("/")]

    def portable(self, path: str) -> str:
        """Spell the absolute `path` with `~`."""
        return f"~{path[len(self.home) :]}" if self.home != "/" and within(self.home, path) else path

    # A policy may outlive many calls, so these look at the disk afresh.

    def has(self, path: str) -> bool:
        """Say whether `path` is known to exist."""
        return self.filesystem.afresh().exists(path)

    def may_have(self, path: str) -> bool:
        return not self.filesystem.has_disk or self.has(path)

    def is_directory(self, path: str) -> bool:
        """Say whether `path` is known to be a directory, and not a link to one."""
        return self.filesystem.afresh().is_directory(path)

    def may_be_directory(self, path: str) -> bool:
        return not self.filesystem.has_disk or self.is_directory(path)

    def seems_directory(self, path: str) -> bool:
        """Like `is_directory`, but with no disk to look at, a name with no dot is taken for one."""
        return self.is_directory(path) if self.filesystem.has_disk else "." not in os.path.basename(path)


@lru_cache(maxsize=64)
def _without_project(
    homes: tuple[str, ...], filesystem: Resolver, client: str | None, *variables: tuple[str, str]
) -> Context:
    return Context("/", homes, filesystem, SessionFacts(client, dict(variables)))
