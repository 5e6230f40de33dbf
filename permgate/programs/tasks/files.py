"""Finding the files that a task runner reads."""

from collections.abc import Iterable, Iterator

from permgate.paths.patterns import has_wildcard, matches
from permgate.programs.host import Host
from permgate.programs.pathnames import under

_DEEPEST = 4


def existing(directories: Iterable[str], names: str, host: Host) -> Iterator[str]:
    """Give the path of each of `names`, which are separated by spaces, that one of `directories` has."""
    return filter(
        host.exists, (under(directory, name) for directory in directories for name in names.split())
    )


def globbed(start: str, pattern: list[str], host: Host) -> Iterator[str]:
    """Give the paths that begin with `start` and go on as `pattern`, a list of names, says."""
    host.spend(4)
    if not pattern:
        yield from filter(host.exists, [start.removesuffix("/")])
    elif pattern[0] == "**":
        for depth in range(_DEEPEST):
            yield from globbed(start, ["*"] * depth + pattern[1:], host)
    elif not has_wildcard(pattern[0]):
        yield from globbed(f"{start}{pattern[0]}/", pattern[1:], host)
    else:
        for name in host.names_in(start or "."):
            if matches(pattern[0], name) and name != "node_modules" and not name.startswith("."):
                yield from globbed(f"{start}{name}/", pattern[1:], host)
