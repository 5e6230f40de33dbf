"""What passes with no settings. Each function is one key of the `[defaults]` table."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from permgate.clients.files import ClientFiles, Project
from permgate.clients.table import CLIENT_FILES
from permgate.paths import within
from permgate.paths.known import TEMP_FOLDERS
from permgate.policy import installed
from permgate.policy.approvals.grants import Grants
from permgate.policy.catch_alls import is_catch_all
from permgate.policy.context import Site
from permgate.policy.decision import ANY_USE, READING, RUNNING, WRITING, Extent, Grant, Need
from permgate.policy.names import FRESH_TEMP_NAME
from permgate.results import Access, Kind
from permgate.values import INSTALLED

_SHARED_SKILLS = "~/.agents/skills"
_ONLY_RUNNING = frozenset({Kind.EXEC})

_Environment = Mapping[str, str]


def temp_directories(site: Site, environment: _Environment) -> list[str]:
    paths = (*TEMP_FOLDERS, *_named_by(environment, "TMPDIR"))
    return [spelling for path in paths for spelling in site.spellings(path)]


def _named_by(environment: _Environment, variable: str) -> list[str]:
    return [path for path in environment.get(variable, "").split(":") if path.startswith("/")]


def _each(paths: Iterable[str], kinds: frozenset[Kind]) -> Iterator[Grant]:
    return (Grant(path, kinds) for path in paths)


def _clients(site: Site) -> list[ClientFiles]:
    return [client for name, client in CLIENT_FILES.items() if site.session.client in (None, name)]


def _temp(site: Site, environment: _Environment) -> Iterator[Grant]:
    for directory in temp_directories(site, environment):
        if not within(directory, site.root):
            yield Grant(directory, ANY_USE)
        elif not site.root.startswith(f"{directory}/tmp."):
            # The root's neighbours are other projects, but a name that mktemp makes up is not one of them.
            yield Grant(f"{directory}/{FRESH_TEMP_NAME}", ANY_USE)


def _worktrees(site: Site, environment: _Environment) -> Iterator[Grant]:
    trees = [tree for tree in (site.main, *site.linked_trees) if tree and tree != site.top]
    is_main = site.root == site.top and site.main in (None, site.root) and site.root not in site.linked_trees
    return _each(trees, ANY_USE if is_main else READING)


def _repository(site: Site, environment: _Environment) -> Iterator[Grant]:
    yield Grant(site.top, READING)


def _client_files(site: Site, environment: _Environment) -> Iterator[Grant]:
    yield Grant(_SHARED_SKILLS, READING)
    for client in _clients(site):
        folder = client.user_folder(site.home, environment) if site.filesystem.live else None
        kept = client.kept_for(Project(site.root, site.main or site.root, folder))
        writable = (*client.writable, *filter(kept.get, kept))
        yield from _each(
            client.locate((*client.readable, *client.runnable, *kept), site.home, environment), READING
        )
        yield from _each(client.locate(writable, site.home, environment), WRITING)


def _system(site: Site, environment: _Environment) -> Iterator[Grant]:
    return _each((*installed.SYSTEM, *installed.MACHINE_FACTS), READING)


def _libraries(environment: _Environment) -> list[str]:
    return [f"~/{name}" for name in installed.DEPENDENCIES] + [
        f"{folder}/{name}"
        for variable, names in installed.MOVED_DEPENDENCIES.items()
        for folder in _named_by(environment, variable)
        for name in names
    ]


def _dependencies(site: Site, environment: _Environment) -> Iterator[Grant]:
    return _each(_libraries(environment), READING)


def _toolchains(site: Site, environment: _Environment) -> Iterator[Grant]:
    yield from _each((INSTALLED, *(f"~/{name}" for name in installed.TOOLCHAINS)), RUNNING)
    yield from (Grant(f"~/{name}", READING, Extent.SURFACE) for name in installed.TOOLCHAIN_FOLDERS)
    for variable in installed.TOOLCHAIN_VARIABLES:
        for folder in map(site.filesystem.resolve, _named_by(environment, variable)):
            is_wide = folder != f"{site.home}/go" and is_catch_all(folder, site.root, site.home)
            yield Grant(f"{folder}/bin" if is_wide else folder, RUNNING)
    # Whether these may be read is up to their own switches.
    skills = [
        path for client in _clients(site) for path in client.locate(client.runnable, site.home, environment)
    ]
    yield from _each((*installed.SYSTEM, *_libraries(environment), _SHARED_SKILLS, *skills), _ONLY_RUNNING)


# The cheapest and likeliest first, since each is made only when those before it don't cover a path.
_DEFAULTS: dict[str, Callable[[Site, _Environment], Iterator[Grant]]] = {
    "temp": _temp,
    "worktrees": _worktrees,
    "repository": _repository,
    "client_files": _client_files,
    "system": _system,
    "dependencies": _dependencies,
    "toolchains": _toolchains,
}


class Defaults:
    def __init__(self, site: Site, environment: _Environment, is_on: Callable[[str], bool]) -> None:
        self._site, self._environment = site, environment
        self._names = list(filter(is_on, _DEFAULTS))
        self._made: dict[str, Grants] = {}

    def cover(self, need: Need, access: Access) -> bool:
        if need.credentials:
            return False
        if "system" in self._names and self._is_a_fact(need, access):
            return True
        # A home directory may lie under /tmp or /usr, and is no less private for it.
        home, path = self._site.home, need.pattern
        at_home = home != "/" and (within(home, path) or (access.reach.descends and within(path, home)))
        # What a default opens is shared with other projects, so only what is in it may be removed.
        is_wiped = need.removes_tree and not path.endswith(FRESH_TEMP_NAME)
        return any(
            not (at_home and within(top, home)) and not (is_wiped and top == path)
            for name in self._names
            for top in self._grants(name).covering(need)
        )

    def _is_a_fact(self, need: Need, access: Access) -> bool:
        if access.kind is not Kind.READ:
            return False
        path, reach = need.pattern, access.reach
        if path.startswith("/proc"):
            is_listing = not (reach.opens or reach.descends) and re.fullmatch(
                installed.PROCESS_LISTINGS, path
            )
            return bool(is_listing or re.fullmatch(installed.PROCESS_FACTS, path))
        # That a directory above the root exists, or how full its disk is, as `df /` asks.
        return within(path, self._site.root) and not (reach.opens or reach.descends or reach.lists)

    def _grants(self, name: str) -> Grants:
        if name not in self._made:
            self._made[name] = Grants(
                Grant(spelling, kinds, extent)
                for path, kinds, extent in _DEFAULTS[name](self._site, self._environment)
                for spelling in self._site.locate(path)
            )
        return self._made[name]
