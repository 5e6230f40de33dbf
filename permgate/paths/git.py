"""A project's root and its git work trees, read from the disk without running git."""

import os
from typing import NamedTuple

from permgate.errors import PermgateError
from permgate.limits import LONGEST_PATH
from permgate.paths.resolver import Disk, Resolver, within
from permgate.storage import read_file


def working_directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise PermgateError("the current directory no longer exists; change to one that does") from None


def absolute(path: str) -> str:
    return path if path.startswith("/") else f"{working_directory()}/{path}"


def project_root(directory: str = ".", home: str | None = None, resolver: Resolver | None = None) -> str:
    """Give the git work tree that holds `directory`, else the directory itself, resolved.

    A home directory that is kept in git is not a project.
    """
    resolver = resolver or Disk()
    directory = resolver.resolve(absolute(directory))
    top = resolver.work_tree(directory)
    return top if top and not within(top, resolver.resolve(home or os.path.expanduser("~"))) else directory


class Checkout(NamedTuple):
    top: str
    """The top of the work tree."""
    repository: str | None = None
    """The `.git` directory that all its work trees share."""
    main: str | None = None
    """The main work tree, unless the repository is bare."""


def linked_work_trees(repository: str) -> list[str]:
    records, disk = f"{repository}/worktrees", Disk()
    return [top for name in disk.entries(records) if (top := _work_tree_of(f"{records}/{name}", disk))]


def _pointer(path: str, resolver: Resolver) -> str | None:
    """Follow one of git's one-line files that name another path."""
    text = (resolver.text(path, LONGEST_PATH) or "").removeprefix("gitdir:").strip()
    return resolver.resolve(text, os.path.dirname(path)) if text else None


def _work_tree_of(record: str, resolver: Resolver) -> str | None:
    """Give the linked work tree that a folder in `.git/worktrees` stands for."""
    # The record and the work tree's `.git` file must name each other, since an agent could forge one of them.
    marker = _pointer(f"{record}/gitdir", resolver)
    if marker and os.path.basename(marker) == ".git" and _pointer(marker, resolver) == record:
        return os.path.dirname(marker)
    return None


def read_index(work_tree: str) -> bytes:
    """Give git's list of tracked files for `is_tracked`, or nothing if it can't be read."""
    marker = f"{work_tree}/.git"
    try:
        return read_file(f"{_pointer(marker, Disk()) or marker}/index", megabytes=64) or b""
    except PermgateError:
        return b""


def is_tracked(name: str, index: bytes) -> bool:
    """`name` is relative to the work tree. In a rare form of index, a tracked file may seem untracked."""
    # An entry ends with the length of its name, the name and a NUL.
    raw = os.fsencode(name)
    return len(raw).to_bytes(2) + raw + b"\0" in index


def find_checkout(directory: str, resolver: Resolver | None = None) -> Checkout | None:
    """Give the checkout that holds the resolved `directory`."""
    resolver = resolver or Disk()
    top = resolver.work_tree(directory)
    if top is None:
        return None
    marker = resolver.resolve(".git", top)
    if resolver.is_directory(marker):
        return Checkout(top, marker, main=top)
    record = _pointer(marker, resolver)
    is_linked = record and os.path.basename(os.path.dirname(record)) == "worktrees"
    if record and is_linked and _work_tree_of(record, resolver) == top:
        repository = os.path.dirname(os.path.dirname(record))
        parent, name = os.path.split(repository)
        return Checkout(top, repository, main=parent if name == ".git" else None)
    return Checkout(top)


def other_work_tree(path: str, root: str, resolver: Resolver) -> str | None:
    """Give the work tree that holds the resolved `path`, if it is another of the repository of `root`."""
    found = find_checkout(os.path.dirname(path), resolver)
    own = find_checkout(root, resolver) if found and found.repository else None
    return found.top if found and own and found.repository == own.repository and found != own else None
