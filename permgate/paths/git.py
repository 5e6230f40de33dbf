"""The one way to find a project's root."""

import os

from permgate.errors import PermgateError
from permgate.paths.resolver import Disk, Resolver, within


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
