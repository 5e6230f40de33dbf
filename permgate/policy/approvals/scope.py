"""How far a yes reaches, and which paths are safe to propose as allowances."""

import os
import re

from permgate.paths import within
from permgate.policy.catch_alls import is_catch_all
from permgate.policy.context import Site
from permgate.policy.decision import READING, RUNNING, WRITING, Extent, Grant, Need
from permgate.policy.guarded import Relation
from permgate.policy.names import known_directory
from permgate.policy.rules.credentials import Credentials
from permgate.results import Kind
from permgate.values import ANY, INSTALLED, is_known

_COVERED_BY = {Kind.EXEC: RUNNING, Kind.WRITE: WRITING, Kind.USE: READING | {Kind.USE}}


def grant_for(need: Need, site: Site, credentials: Credentials) -> Grant | None:
    """Give what a yes to `need` covers for the session. None if it is asked about every time."""
    path = need.pattern
    if need.removes_tree or ANY in path:
        return None
    if not all(within(guarded, path) for guarded in need.credentials):
        return None
    kinds = _COVERED_BY.get(need.kind, READING)
    is_credential = any(hit.relation is Relation.IS_IN for hit in credentials.by_name(path))
    # Inside the root, it is a key or a write from an isolated work tree.
    stands_alone = is_credential or within(site.root, path) or within(INSTALLED, path)
    if not stands_alone and (top := _surroundings(need, site)):
        return Grant(top, kinds)
    return Grant(path, kinds, Extent.ITSELF if need.opens_tree else Extent.SURFACE)


def _surroundings(need: Need, site: Site) -> str | None:
    """Give the enclosing repository, else the directory, else the path: the first that is no catch-all."""
    path = known_directory(need.pattern)
    repository = _repository(path, site)
    if repository == site.top:
        return repository
    if site.filesystem.live:
        is_directory = site.is_directory(path)
    else:
        is_directory = need.kind is Kind.CHDIR or "." not in os.path.basename(path)
    directory = path if is_directory or not is_known(need.pattern) else os.path.dirname(path)
    candidates = (repository, directory, path)
    return next((each for each in candidates if each and not is_catch_all(each, site.root, site.home)), None)


def _repository(path: str, site: Site) -> str | None:
    if site.filesystem.live:
        return site.filesystem.afresh().work_tree(path)
    # Without a disk, a folder beside the root is taken for a repository.
    parent = os.path.dirname(site.top).rstrip("/")
    name, slash, _ = path[len(parent) + 1 :].partition("/")
    return f"{parent}/{name}" if slash and within(parent or "/", path) else None


def is_safe_to_propose(path: str, site: Site, credentials: Credentials) -> bool:
    """An allowance must not open a catch-all or a folder of credentials, nor be read as a pattern."""
    if re.search(r"[*?{$]", path) or path != path.strip() or not path.isprintable():
        return False
    is_file = site.has(path) and not site.is_directory(path)
    if is_catch_all(path, site.root, site.home) and not is_file:
        return False
    for guarded, relation in credentials.by_name(path):
        if relation is Relation.HOLDS and not (site.has(guarded) or not site.filesystem.live):
            continue
        if not is_file and (relation is Relation.HOLDS or path == guarded or site.is_directory(path)):
            return False
    return True
