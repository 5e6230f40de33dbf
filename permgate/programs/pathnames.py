"""Working on the text of a path that may hold holes."""

from collections.abc import Iterator

from permgate.paths.resolver import with_ancestors
from permgate.values import ANY, BELOW, NAME, is_known


def under(directory: str, name: str = BELOW) -> str:
    return directory + name if directory.endswith("/") else f"{directory}/{name}"


def last_name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def parents_of(path: str) -> list[str]:
    """Give what `dirname` may make of `path`."""
    head, slash, last = path.rstrip("/").rpartition("/")
    parent = head.rstrip("/") or ("/" if path.startswith("/") else ".")
    if ANY in last:
        return [head + slash + ANY]
    return [parent, head + slash + BELOW] if BELOW in last else [parent]


def final_name_of(path: str) -> str:
    """Give what `basename` makes of `path`."""
    last = last_name(path) or path[:1]
    cut = max(last.rfind(ANY), last.rfind(BELOW))
    return last if cut < 0 else NAME + last[cut + 1 :]


def upwards(directory: str) -> Iterator[str]:
    """Give a resolved directory and each one above it, short of `/`."""
    if directory.startswith("/") and is_known(directory):
        for each in with_ancestors(directory):
            if each != "/":
                yield each
