"""How far a yes reaches, and which paths are safe to propose as allowances."""

import os
import re

from permgate.paths import within
from permgate.paths.known import is_sensitive
from permgate.policy.catch_alls import is_catch_all
from permgate.policy.context import Context
from permgate.policy.decision import READING, RUNNING, WRITING, EnvFileNeed, Extent, Grant, Need
from permgate.policy.inspection import Relation
from permgate.policy.names import known_directory
from permgate.policy.rules.credentials import credentials_of
from permgate.results import Kind
from permgate.values import ANY, INSTALLED, is_known

_COVERED_BY = {Kind.EXEC: RUNNING, Kind.WRITE: WRITING, Kind.USE: READING | {Kind.USE}}


def grant_for(need: Need, context: Context) -> Grant | None:
    """Give what a yes to `need` covers for the session. None if it is asked about every time."""
    path = need.pattern
    if need.call and not need.credentials:
        return Grant(need.call, READING, Extent.CALL)
    if need.removes_tree or ANY in path:
        return None
    if not all(within(guarded, path) for guarded in need.credentials):
        return None
    kinds = _COVERED_BY.get(need.kind, READING)
    # A yes to a secret covers only that path. So does one to a path inside the root, which is either a key
    # or a write from an isolated work tree.
    is_secret = isinstance(need, EnvFileNeed) or _is_credential(path, context)
    stands_alone = is_secret or within(context.root, path) or within(INSTALLED, path)
    if not stands_alone and (top := _surroundings(need, context)):
        return Grant(top, kinds)
    return Grant(path, kinds, Extent.ITSELF if need.opens_tree else Extent.SURFACE)


def _surroundings(need: Need, context: Context) -> str | None:
    """Give the enclosing repository, else the directory, else the path: the first that is no catch-all."""
    path = known_directory(need.pattern)
    repository = _repository(path, context)
    if repository == context.top:
        return repository
    is_directory = context.seems_directory(path) or (
        need.kind is Kind.CHDIR and not context.filesystem.has_disk
    )
    directory = path if is_directory or not is_known(need.pattern) else os.path.dirname(path)
    candidates = (repository, directory, path)
    return next(
        (each for each in candidates if each and not is_catch_all(each, context.root, context.home)), None
    )


def _repository(path: str, context: Context) -> str | None:
    if context.filesystem.has_disk:
        return context.filesystem.afresh().work_tree(path)
    # Without a disk, a folder beside the root is taken for a repository.
    parent = os.path.dirname(context.top).rstrip("/")
    name, slash, _ = path[len(parent) + 1 :].partition("/")
    return f"{parent}/{name}" if slash and within(parent or "/", path) else None


def _is_credential(path: str, context: Context) -> bool:
    return any(hit.relation is Relation.IS_IN for hit in credentials_of(context).by_name(path))


def is_too_sensitive(path: str, context: Context, write: bool) -> bool:
    return is_sensitive(path, write=write) or _is_credential(path, context)


def may_propose(path: str, context: Context, write: bool) -> bool:
    """Say whether it is safe to suggest an allowance for the resolved `path`."""
    # The settings would read such a path as a pattern, or refuse it.
    if re.search(r"[*?{$]", path) or path != path.strip() or not path.isprintable():
        return False
    if is_too_sensitive(path, context, write):
        return False
    if context.has(path) and not context.is_directory(path):
        return True  # one file
    # The allowance goes into this user's settings, whoever's session it was.
    homes = {context.home, context.session.own_home or context.home}
    if any(is_catch_all(path, context.root, home) for home in homes):
        return False
    # Nor may it be a folder that holds credentials.
    return not any(context.may_have(hit.guarded) for hit in credentials_of(context).by_name(path))
