"""Programs that put files somewhere: where each one goes, and the links and directories that result."""

import re
from collections.abc import Iterator

from permgate.paths import within
from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.pathnames import final_name_of, last_name, parents_of, under
from permgate.programs.tool import Tool
from permgate.results import WHOLE, Kind
from permgate.values import ANY, Arg, is_known

_KEEPS_LINKS = ("-r", "-R", "-a", "--recursive", "--archive", "-d", "-P", "--no-dereference")
_TARGET_DIRECTORY = ("-t", "--target-directory")
_FOLLOWS_LINKS = ("-L", "-H", "--dereference")


def _target(invocation: Invocation) -> tuple[list[Arg], Arg | None]:
    """Split the operands into the sources and the target."""
    operands = invocation.operands
    # `-S` takes a suffix in GNU, and nothing in BSD.
    may_have_suffix = invocation.has("-S") and not invocation.all("-S") and len(operands) > 2
    if may_have_suffix and re.fullmatch(r"[.~_]\w*", operands[0].value):
        operands = operands[1:]
    if (directory := invocation.last(*_TARGET_DIRECTORY)) or not operands:
        return operands, directory
    # With one operand `ln` makes its link here. For the others that is a mistake, and harmless.
    return (operands[:-1], operands[-1]) if len(operands) > 1 else (operands, operands[0].having("."))


def _destinations(
    invocation: Invocation, host: Host, *, makes_links: bool = False
) -> Iterator[tuple[Arg, list[Arg]]]:
    """Give each source with the paths that it may get: the target, a name in the target, or both."""
    sources, target = _target(invocation)
    if target is None or not target.value:
        return
    is_directory: bool | None = True
    if not invocation.last(*_TARGET_DIRECTORY):
        replaces_a_link = makes_links and invocation.has("-n", "-h", "--no-dereference")
        if invocation.has("-T", "--no-target-directory") or (replaces_a_link and is_link(target.value, host)):
            is_directory = False
        elif len(sources) == 1 and _ends_in_a_name(target.value):
            is_directory = host.is_directory(target.value)
    for source in sources:
        name = source.value if invocation.has("--parents") else final_name_of(source.value)
        inside = target.having(under(target.value, "." if name in ("..", "/") else name))
        if is_directory is not None:
            yield source, [inside if is_directory else target]
            continue
        if is_known(target.value) and host.resolve(target.value) == ANY:
            # On some way through the command, the target may be a link to a directory.
            host.touch(inside, Kind.WRITE, follow=False)
        yield source, [target, inside]


def _ends_in_a_name(path: str) -> bool:
    return path.rpartition("/")[2] not in ("", ".", "..")


def is_link(path: str, host: Host) -> bool:
    if not _ends_in_a_name(path):
        return False
    return host.resolve(path) != under(host.resolve(parents_of(path)[0]), last_name(path))


def _put(source: Arg, names: list[Arg], host: Host, *, follow: bool, keeps_links: bool) -> None:
    """Record that `source` is put at one of `names`. A write of the first covers the others."""
    is_tree = keeps_links and host.is_directory(source.value) and not is_link(source.value, host)
    if is_tree:
        host.make_directory(names[0], parents=False)
    else:
        host.touch(names[0], Kind.WRITE, follow=follow)
    # A tree may become a folder that is missing, and bring a guarded file such as `.claude/settings.json`.
    if is_tree or (keeps_links and len(names) == 1):
        overwrite(source, names[0], names[0].value, host)
    for name in names:
        host.carry(source if keeps_links else source.having(host.resolve(source.value)), name)


def overwrite(source: Arg, destination: Arg, new_path: str, host: Host) -> None:
    """Record what is lost where a tree is put, at `new_path`.

    That is all that was there or, if the tree is merged into it (`src/.`), the names that both have.
    """
    if host.is_directory(source.value) is False or not is_known(new_path):
        return
    paths = [new_path]
    if last_name(new_path) == ".":
        paths = [under(new_path, name) for name in host.names_in(source.value)]
    is_near = any(within(top, host.resolve(new_path)) for top in (host.resolve("."), host.work_tree()))
    # These get the source's span. With the destination's, they would be joined with its own access,
    # and all of the destination would seem to be replaced.
    for path in map(source.having, paths) if paths and is_near else [destination]:
        host.touch(path, Kind.WRITE, follow=False, reach=WHOLE)


def copy(invocation: Invocation, host: Host) -> None:
    if invocation.has("-s", "--symbolic-link"):
        _symbolic_links(invocation, host)
        return
    keeps_links = invocation.has(*_KEEPS_LINKS) and not invocation.has(*_FOLLOWS_LINKS)
    for source, names in _destinations(invocation, host):
        # Whoever holds a hard link can write through it.
        kind = Kind.USE if invocation.has("-l", "--link") else Kind.READ
        host.touch(
            source, kind, follow=not keeps_links or source.value.endswith("/"), reach=invocation.reach()
        )
        _put(source, names, host, follow=True, keeps_links=invocation.has(*_KEEPS_LINKS))


def move(invocation: Invocation, host: Host) -> None:
    for source, names in _destinations(invocation, host):
        _put(source, names, host, follow=False, keeps_links=True)
        host.remove(source)


def link(invocation: Invocation, host: Host) -> None:
    if invocation.has("-s", "--symbolic"):
        _symbolic_links(invocation, host)
        return
    for source, names in _destinations(invocation, host, makes_links=True):
        host.touch(source, Kind.USE, follow=invocation.has("-L", "--logical"))
        host.touch(names[0], Kind.WRITE, follow=False)
        host.carry(source, names[0])


def _symbolic_links(invocation: Invocation, host: Host) -> None:
    # All are worked out first, since each new link changes what the next source would find.
    for source, names in list(_destinations(invocation, host, makes_links=True)):
        target = source.value
        if invocation.entry.name == "ln" and invocation.has("-r", "--relative"):
            target = host.resolve(target)
        if invocation.has("-f", "--force") and is_link(names[0].value, host):
            host.delete(names[0], directories=False, if_there=True)
        host.touch(names[0], Kind.WRITE, follow=False)
        # A link gives lasting access to its target. A relative target starts from the link's directory.
        is_anchored = target.startswith(("/", ANY))
        beside = parents_of(names[0].value)[0]
        host.touch(source.having(target if is_anchored else under(beside, target)), Kind.READ)
        for name in reversed(names):
            host.make_link(name, target)


def install(invocation: Invocation, host: Host) -> None:
    if invocation.has("-d", "--directory"):
        for directory in invocation.operands:
            host.make_directory(directory, parents=True)
        return
    for source, names in _destinations(invocation, host):
        host.touch(source, Kind.READ)
        _put(source, names, host, follow=False, keeps_links=False)


TOOLS = {"cp": Tool(copy), "mv": Tool(move), "git mv": Tool(move), "ln": Tool(link), "install": Tool(install)}
