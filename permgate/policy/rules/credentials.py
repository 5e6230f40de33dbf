"""Find the keys and tokens that a call reaches. An allowance covers one only by naming it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from permgate.clients.table import CLIENT_FILES
from permgate.paths import known, within
from permgate.policy.catch_alls import HOME
from permgate.policy.context import Context
from permgate.policy.guarded import Guarded
from permgate.policy.inspection import Hit, Relation, Target
from permgate.policy.names import folded, is_key_file
from permgate.results import Access, Kind
from permgate.values import NAME

# Relative to a home directory. A client's token is known by these names wherever it is copied to.
_OF_CLIENTS = [
    path[1:] for client in CLIENT_FILES.values() for path in client.locate(client.credentials, "", {})
]
_IN_HOME = known.CREDENTIALS_ANYWHERE + known.CREDENTIALS_IN_HOME + _OF_CLIENTS
_KNOWN_BY_NAME = "/(?:{})(?=/|$)".format(
    "|".join(
        re.escape(folded(name)).replace(r"\*", "[^/]+") for name in known.CREDENTIALS_ANYWHERE + _OF_CLIENTS
    )
)
_MOVED_BY = {"CARGO_HOME": ".cargo/", "XDG_CONFIG_HOME": ".config/"}


class Credentials:
    """The paths that hold credentials, for one user. It knows of no project."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._own = self._guard(credential_paths(context))
        self._of_home = lru_cache(lambda home: self._guard(_in_home(home)))
        # The advice on one call asks about the same path several times.
        self.by_name = lru_cache(self._by_name)

    def _guard(self, paths: list[str]) -> Guarded:
        return Guarded(each for path in paths for each in self._context.spellings(path.replace("*", NAME)))

    def _guards_for(self, path: str) -> Iterator[Guarded]:
        """Give the user's own credentials, and those that the names in `path` point to."""
        yield self._own
        if (home := HOME.match(path)) and home[0] not in self._context.homes:
            yield self._of_home(home[0])
        if named := re.search(_KNOWN_BY_NAME, folded(path)):
            # Folding may change a name's length, so the match's end is found again by counting slashes.
            depth = named.string.count("/", 0, named.end())
            yield Guarded(["/".join(path.split("/")[: depth + 1])])

    def _by_name(self, path: str) -> list[Hit]:
        """Give the credentials that `path` is in or above, whether they exist or not."""
        return [hit for guard in self._guards_for(path) for hit in guard.by_name(path)]

    def reached(self, target: Target) -> list[Hit]:
        context, access, pattern = target.context, target.access, target.place.pattern
        in_project = not target.place.is_outside and not within(context.root, context.home)
        hits = []
        for guard in [self._own] if in_project else self._guards_for(pattern):
            named = guard.named(target)
            hits += [hit for hit in named if hit.relation is Relation.IS_IN or context.may_have(hit.guarded)]
            if not (access.reach.only and _only_searches_names(access)):
                hits += guard.held(target)
        if not in_project:
            return hits
        if access.reach.opens and access.kind is not Kind.WRITE and is_key_file(pattern):
            hits.append(Hit(pattern, Relation.IS_IN))
        # A user who starts a session inside such a folder, as in `~/.aws/tools`, means the agent to use it.
        return [hit for hit in hits if not within(hit.guarded, context.root)]


def are_at_stake(hits: list[Hit], access: Access) -> bool:
    """Say whether an access is aimed at these credentials or opens them. Listing a tree above them isn't."""
    is_aimed = any(hit.relation in (Relation.IS_IN, Relation.MAY_BE_IN) for hit in hits)
    return is_aimed or not _only_searches_names(access)


def _only_searches_names(access: Access) -> bool:
    """Say whether it learns only the names in a tree, and isn't looking for a key by its name."""
    is_for_keys = any(re.search(_KNOWN_BY_NAME, f"/{name}") for name in access.reach.only)
    return access.kind is Kind.READ and not (access.reach.opens or is_for_keys)


def credential_paths(context: Context) -> list[str]:
    """Give the user's and the system's, whether they exist or not. A `*` stands for any one name.

    The paths are absolute, but may go through symlinks: see `Context.spellings`.
    """
    in_homes = [path for home in context.homes for path in _in_home(home)]
    return [*in_homes, *_moved(context), *known.CREDENTIALS_OF_SYSTEM]


def _in_home(home: str) -> list[str]:
    return [f"{home}/{name}" for name in _IN_HOME]


def _moved(context: Context) -> Iterator[str]:
    """Give the credentials that environment variables have moved from their usual folders."""
    for client in CLIENT_FILES.values():
        yield from client.locate(client.credentials, context.home, context.environment)
    for variable, usual in _MOVED_BY.items():
        if (folder := context.environment.get(variable, "")).startswith("/"):
            yield from (f"{folder}/{name.removeprefix(usual)}" for name in _IN_HOME if name.startswith(usual))


_built_once = lru_cache(Credentials)


def credentials_of(context: Context) -> Credentials:
    """Give the user's credentials. They are worked out once for all the projects of one home."""
    return _built_once(context.without_project)
