"""A project's root and its git work trees, read from the disk without running git."""

import os
from typing import NamedTuple

from permgate.errors import PermgateError
from permgate.paths.filesystem import LocalFiles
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
    records = f"{repository}/worktrees"
    return [top for name in LocalFiles().entries(records) if (top := _work_tree_of(f"{records}/{name}"))]


def _pointer(path: str) -> str | None:
    """Follow one of git's one-line files that name another path."""
    try:
        text = os.fsdecode(read_file(path) or b"").removeprefix("gitdir:").strip()
        return os.path.realpath(os.path.join(os.path.dirname(path), text)) if text else None
    except (OSError, ValueError):
        return None


def _work_tree_of(record: str) -> str | None:
    """Give the linked work tree that a folder in `.git/worktrees` stands for."""
    # The record and the work tree's `.git` file must name each other, since an agent could forge one of them.
    marker = _pointer(f"{record}/gitdir")
    if marker and os.path.basename(marker) == ".git" and _pointer(marker) == record:
        return os.path.dirname(marker)
    return None


def read_index(work_tree: str) -> bytes:
    """Give git's list of tracked files for `is_tracked`, or nothing if it can't be read."""
    marker = f"{work_tree}/.git"
    try:
        return read_file(f"{_pointer(marker) or marker}/index", megabytes=64) or b""
    except PermgateError:
        return b""


def is_tracked(name: str, index: bytes) -> bool:
    """`name` is relative to the work tree. In a rare form of index, a tracked file may seem untracked."""
    # An entry ends with the length of its name, the name and a NUL.
    raw = os.fsencode(name)
    return len(raw).to_bytes(2) + raw + b"\0" in index


def find_checkout(directory: str) -> Checkout | None:
    """Give the checkout that holds the resolved `directory`."""
    top = Disk().work_tree(directory)
    if top is None:
        return None
    marker = os.path.join(top, ".git")
    if os.path.isdir(marker):
        return Checkout(top, marker, main=top)
    record = _pointer(marker)
    if record and os.path.basename(os.path.dirname(record)) == "worktrees" and _work_tree_of(record) == top:
        repository = os.path.dirname(os.path.dirname(record))
        parent, name = os.path.split(repository)
        return Checkout(top, repository, main=parent if name == ".git" else None)
    return Checkout(top)
