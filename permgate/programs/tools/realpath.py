"""Programs that print one path, worked out from another."""

import posixpath

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.pathnames import final_name_of, parents_of
from permgate.programs.streams import any_of
from permgate.programs.tool import Tool
from permgate.values import ANY, NAME, Stream, is_known


def _printed(results: list[list[str]]) -> Stream:
    """Give a line for each operand, from what each line may be."""
    if all(len(choices) == 1 for choices in results):
        return Stream("".join(choices[0] + "\n" for choices in results))
    return any_of((choice for choices in results for choice in choices), is_filled=True)


def dirname(invocation: Invocation, host: Host) -> Stream | None:
    return _printed(list(map(parents_of, invocation.words())))


def basename(invocation: Invocation, host: Host) -> Stream | None:
    paths, suffix = invocation.words(), invocation.text("-s", "--suffix")
    if suffix is None and len(paths) == 2 and not invocation.has("-a", "--multiple"):
        paths, suffix = paths[:1], paths[1]
    names = list(map(final_name_of, paths))
    if suffix and not is_known(suffix):
        return _printed([[each, NAME] for each in names])
    return _printed([[each.removesuffix(suffix or "") or each] for each in names])


def _resolved(paths: list[str], invocation: Invocation, host: Host) -> Stream:
    """Give the output for `paths`. One isn't printed if its directory is missing or, with `-e`, itself."""
    needs_all = invocation.has("-e", "--canonicalize-existing")
    needed = [word if needs_all else parents_of(word)[0] for word in invocation.words()]
    if not invocation.has("-m", "--canonicalize-missing") and False in map(host.exists, needed):
        return any_of(paths, fails_if_empty=True)
    return any_of(paths) if invocation.has("-z", "--zero") else _printed([[path] for path in paths])


def realpath(invocation: Invocation, host: Host) -> Stream | None:
    paths = invocation.words()
    keeps_links = invocation.has("-s", "--strip", "--no-symlinks")
    is_logical = keeps_links or invocation.has("-L", "--logical")
    if invocation.has("--relative-base") or (is_logical and ".." in "/".join(paths)):
        return None
    here = host.resolve(".")
    paths = [
        posixpath.normpath(posixpath.join(here, path)) if keeps_links else host.resolve(path)
        for path in paths
    ]
    if start := invocation.last("--relative-to"):
        base = host.resolve(start.value)
        if keeps_links or not is_known(base) or any(ANY in path for path in paths):
            return None
        paths = [posixpath.relpath(path, base) for path in paths]
    return _resolved(paths, invocation, host)


def readlink(invocation: Invocation, host: Host) -> Stream | None:
    # Only the options of its `with` line, such as `-f`, make it resolve the path.
    if invocation.operand_roles() is invocation.entry.operand_roles:
        return None
    return _resolved(list(map(host.resolve, invocation.words())), invocation, host)


TOOLS = {
    "dirname": Tool(prints=dirname),
    "basename": Tool(prints=basename),
    "realpath": Tool(prints=realpath),
    "readlink": Tool(prints=readlink),
}
