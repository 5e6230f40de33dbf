"""What passes with no settings: the grants behind each switch of the `[defaults]` table."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from permgate.clients.files import ClientFiles, Project
from permgate.clients.table import CLIENT_FILES
from permgate.paths import known, within
from permgate.policy.approvals.grants import Grants
from permgate.policy.catch_alls import is_catch_all
from permgate.policy.context import Context
from permgate.policy.decision import ANY_USE, READING, RUNNING, WRITING, Extent, Grant, Need
from permgate.policy.names import FRESH_TEMP_NAME
from permgate.policy.settings.entries import PathPattern
from permgate.policy.settings.merge import Settings
from permgate.results import Access, Kind
from permgate.values import INSTALLED

_SHARED_SKILLS = "~/.agents/skills"
_ONLY_RUNNING = frozenset({Kind.EXEC})


def temp_directories(context: Context) -> list[str]:
    paths = known.SHARED_TEMP_FOLDERS + context.named_by("TMPDIR")
    return [spelling for path in paths for spelling in context.spellings(path)]


def _each(paths: Iterable[str], kinds: frozenset[Kind], extent: Extent = Extent.TREE) -> Iterator[Grant]:
    return (Grant(path, kinds, extent) for path in paths)


def _at_home(names: list[str]) -> list[str]:
    return [f"~/{name}" for name in names]


def _clients(context: Context) -> list[ClientFiles]:
    return [client for name, client in CLIENT_FILES.items() if context.session.client in (None, name)]


def _temp(context: Context) -> Iterator[Grant]:
    for directory in temp_directories(context):
        if not within(directory, context.root):
            yield Grant(directory, ANY_USE)
        elif not context.root.startswith(f"{directory}/tmp."):
            # The root's neighbours are other projects, but a name that mktemp makes up is not one of them.
            yield Grant(f"{directory}/{FRESH_TEMP_NAME}", ANY_USE)


def _work_trees(context: Context) -> Iterator[Grant]:
    root, linked = context.root, context.linked_work_trees
    others = [top for top in (context.main, *linked) if top and top != context.top]
    is_main = root == context.top and context.main in (None, root) and root not in linked
    return _each(others, ANY_USE if is_main else READING)


def _repository(context: Context) -> Iterator[Grant]:
    yield Grant(context.top, READING)


def _client_files(context: Context) -> Iterator[Grant]:
    yield Grant(_SHARED_SKILLS, READING)
    home, environment = context.home, context.environment
    for client in CLIENT_FILES.values():
        yield from _each(client.locate(client.plugins, home, environment), READING)
    for client in _clients(context):
        jobs = context.named_by(client.job_variable)
        if context.session.client and not context.filesystem.is_current:
            # A transcript doesn't record which job it belongs to.
            jobs = client.locate(client.job_folders, home, environment)
        yield from _each((f"{job}/tmp" for job in jobs), ANY_USE)
        folder = client.user_folder(home, environment) if context.filesystem.has_disk else None
        kept = client.kept_for(Project(context.root, context.main or context.root, folder))
        readable = (*client.readable, *client.runnable, *kept.readable)
        yield from _each(client.locate(readable, home, environment), READING)
        yield from _each(client.locate((*client.writable, *kept.writable), home, environment), WRITING)


def _libraries(context: Context) -> list[str]:
    return _at_home(known.DEPENDENCY_FOLDERS) + [
        f"{folder}/{name}"
        for variable, facts in known.TOOLCHAIN_VARIABLES.items()
        for name in facts.libraries
        for folder in context.named_by(variable)
    ]


def _usual_tools(context: Context) -> Iterator[Grant]:
    yield from _each([INSTALLED, *_at_home(known.TOOL_FOLDERS)], RUNNING)
    yield from _each(_at_home(known.TOOL_PARENTS), READING, Extent.SURFACE)
    # These may be run. Reading them is up to the `system`, `dependencies` and `client_files` switches.
    yield from _each([*known.SYSTEM_FOLDERS, *_libraries(context), _SHARED_SKILLS], _ONLY_RUNNING)
    for client in _clients(context):
        folders = client.locate((*client.runnable, *client.plugins), context.home, context.environment)
        yield from _each(folders, _ONLY_RUNNING)


def _tools_in_variables(context: Context) -> Iterator[Grant]:
    for variable in (*known.TOOL_FOLDER_VARIABLES, "PATH"):
        for folder in map(context.filesystem.resolve, context.named_by(variable)):
            # With `GOPATH=~`, only `~/bin` holds tools.
            is_wide = folder != f"{context.home}/go" and is_catch_all(folder, context.root, context.home)
            yield Grant(f"{folder}/bin" if is_wide else folder, RUNNING)


class _Default(NamedTuple):
    switch: str
    grants: Callable[[Context], Iterable[Grant]]
    per_home: bool = False
    """Whether the grants are the same for all the projects of a user, and so are built only once."""


# The cheapest and likeliest come first, since each is built only when those before it don't cover a path.
_DEFAULTS = (
    _Default("temp", _temp),
    _Default("worktrees", _work_trees),
    _Default("repository", _repository),
    _Default("client_files", _client_files),
    _Default("system", lambda _: _each(known.SYSTEM_FOLDERS + known.MACHINE_FACTS, READING), per_home=True),
    _Default("dependencies", lambda context: _each(_libraries(context), READING), per_home=True),
    _Default("toolchains", _usual_tools, per_home=True),
    _Default("toolchains", _tools_in_variables),
)


@lru_cache(maxsize=2048)
def _built(context: Context, default: _Default) -> Grants:
    grants = Grants()
    for path, kinds, extent in default.grants(context):
        for spelling in context.locate(path):
            # In a client's lists, `*` stands for the folder of any session.
            base, star, rest = spelling.partition("/*/")
            grants.add(PathPattern(base, f"*/{rest}", is_guard=False) if star else spelling, kinds, extent)
    return grants


class Defaults:
    def __init__(self, context: Context, settings: Settings) -> None:
        if settings.locked_kinds:
            # A variable such as TMPDIR says what passes, so a user could loosen the floor by setting one.
            session = context.session._replace(environment={})
            context = Context(context.root, context.homes, context.filesystem, session)
        self._context, self._settings = context, settings

    def cover(self, need: Need, access: Access) -> bool:
        if need.credentials or self._reaches_service_data(need):
            return False
        if self._settings.is_on("system") and self._reads_a_fact(need.pattern, access):
            return True
        # A home directory may lie under /tmp or /usr, and is no less private for it.
        home, path = self._context.home, need.pattern
        at_home = home != "/" and (within(home, path) or (access.reach.descends and within(path, home)))
        # Other projects use these folders too, so what is in one may be removed, but not the folder itself.
        is_wiped = need.removes_tree and not path.endswith(FRESH_TEMP_NAME)
        return any(
            not (at_home and within(top, home)) and not (is_wiped and top == path)
            for top in self._covering(need)
        )

    def is_installed(self, path: str) -> bool:
        """Say whether `path` is in a system folder or an installed tool, whether or not those are allowed."""
        need, home = Need(path, Kind.READ, True, False, False, ()), self._context.home
        return any(
            not (within(top, home) and within(home, path))
            for default in _DEFAULTS
            if default.switch in ("system", "dependencies", "toolchains")
            for top in self._grants(default).covering(need)
        )

    def _covering(self, need: Need) -> Iterator[str]:
        for default in _DEFAULTS:
            if self._settings.is_on(default.switch):
                yield from self._grants(default).covering(need)
        temp = known.macos_temp_folder(need.pattern)
        if temp and self._settings.is_on("temp") and not within(temp, self._context.root):
            yield temp

    def _reaches_service_data(self, need: Need) -> bool:
        """Say whether it reaches Homebrew's `etc` or `var`, or their like, inside a system folder."""
        if need.kind is Kind.EXEC:
            return False
        data = f"{need.pattern}/var"
        return bool(
            re.match(
                known.SERVICE_DATA, data if need.opens_tree and self._context.has(data) else need.pattern
            )
        )

    def _grants(self, default: _Default) -> Grants:
        return _built(self._context.without_project if default.per_home else self._context, default)

    def _reads_a_fact(self, path: str, access: Access) -> bool:
        """Say whether it learns only what `ps` or `df` would show."""
        if access.kind is not Kind.READ:
            return False
        looks_inside = access.reach.opens or access.reach.descends
        if path.startswith("/proc"):
            is_listing = not looks_inside and re.fullmatch(known.PROCESS_LISTINGS, path)
            return bool(is_listing or re.fullmatch(known.PROCESS_FACTS, path))
        # It learns only that a directory above the root exists, or how full its disk is, as `df /` does.
        is_above = within(path, self._context.root) or path == known.MACOS_DATA_VOLUME
        return is_above and not (looks_inside or access.reach.lists)
