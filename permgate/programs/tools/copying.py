"""Programs that put files somewhere: where each one lands, and the links and directories that result."""

import re
from collections.abc import Iterator

from permgate.paths import within
from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.pathnames import final_name_of, last_name, parents_of, under
from permgate.programs.tool import Tool
from permgate.results import WHOLE, Kind
from permgate.values import ANY, Arg, is_known

_RECURSIVE = ("-r", "-R", "-a", "--recursive", "--archive")
_KEEPS_LINKS = (*_RECURSIVE, "-d", "-P", "--no-dereference")
_FOLLOWS_LINKS = ("-L", "-H", "--dereference")


def _landings(
    invocation: Invocation, host: Host, *, into_links: bool = True
) -> Iterator[tuple[Arg, list[Arg]]]:
    """Give each source with what it may be called afterwards. The first name covers the others."""
    sources, target = invocation.operands, invocation.last("-t", "--target-directory")
    # `-S` takes a suffix in GNU, and nothing in BSD.
    if (
        invocation.has("-S")
        and not invocation.all("-S")
        and len(sources) > 2
        and re.fullmatch(r"[.~_]\w*", sources[0].value)
    ):
        sources = sources[1:]
    is_directory: bool | None = True
    if target is None and sources:
        # With one operand `ln` works here. For the others it is a mistake, and harmless.
        *sources, target = sources if len(sources) > 1 else [*sources, sources[0].having(".")]
        if invocation.has("-T", "--no-target-directory") or (not into_links and is_link(target.value, host)):
            is_directory = False
        elif len(sources) == 1 and target.value.rpartition("/")[2] not in ("", ".", ".."):
            is_directory = host.is_directory(target.value)
    if target is None or not target.value:
        return
    for source in sources:
        name = source.value if invocation.has("--parents") else final_name_of(source.value)
        within = target.having(under(target.value, "." if name in ("..", "/") else name))
        if is_directory is None and is_known(target.value) and host.resolve(target.value) == ANY:
            host.touch(
                within, Kind.WRITE, follow=False
            )  # on some way, the target may be a link to a directory
        yield source, [within] if is_directory else [target] if is_directory is False else [target, within]


def is_link(path: str, host: Host) -> bool:
    if path.rpartition("/")[2] in ("", ".", ".."):
        return False
    return host.resolve(path) != under(host.resolve(parents_of(path)[0]), last_name(path))


def _arrive(source: Arg, names: list[Arg], host: Host, *, follow: bool, as_it_is: bool) -> None:
    if as_it_is and host.is_directory(source.value) and not is_link(source.value, host):
        host.make_directory(names[0], parents=False)
    else:
        host.touch(names[0], Kind.WRITE, follow=follow)
    if as_it_is and len(names) == 1:
        overwrite(source, names[0], names[0].value, host)
    for name in names:
        host.carry(source if as_it_is else source.having(host.resolve(source.value)), name)


def overwrite(source: Arg, destination: Arg, landing: str, host: Host) -> None:
    """A tree may replace all in the place where it lands, but one that is merged only its own names."""
    if host.is_directory(source.value) is False or not is_known(landing):
        return
    paths = [landing]
    if last_name(landing) == ".":
        paths = [under(landing, name) for name in host.names_in(source.value)]
    is_near = any(within(top, host.resolve(landing)) for top in (host.resolve("."), host.work_tree()))
    # At the source's word, these don't make all of the destination seem to be replaced.
    for path in map(source.having, paths) if paths and is_near else [destination]:
        host.touch(path, Kind.WRITE, follow=False, reach=WHOLE)


def copy(invocation: Invocation, host: Host) -> None:
    if invocation.has("-s", "--symbolic-link"):
        _symbolic_links(invocation, host)
        return
    keeps_links = invocation.has(*_KEEPS_LINKS) and not invocation.has(*_FOLLOWS_LINKS)
    for source, names in _landings(invocation, host):
        # Whoever holds a hard link can write through it.
        kind = Kind.USE if invocation.has("-l", "--link") else Kind.READ
        host.touch(
            source, kind, follow=not keeps_links or source.value.endswith("/"), reach=invocation.reach()
        )
        _arrive(source, names, host, follow=True, as_it_is=invocation.has(*_KEEPS_LINKS))


def move(invocation: Invocation, host: Host) -> None:
    for source, names in _landings(invocation, host):
        _arrive(source, names, host, follow=False, as_it_is=True)
        host.remove(source)


def link(invocation: Invocation, host: Host) -> None:
    if invocation.has("-s", "--symbolic"):
        _symbolic_links(invocation, host)
        return
    for source, names in _landings(
        invocation, host, into_links=not invocation.has("-n", "-h", "--no-dereference")
    ):
        host.touch(source, Kind.USE, follow=invocation.has("-L", "--logical"))
        host.touch(names[0], Kind.WRITE, follow=False)
        host.carry(source, names[0])


def _symbolic_links(invocation: Invocation, host: Host) -> None:
    into_links = not invocation.has("-n", "-h", "--no-dereference")
    for source, names in list(_landings(invocation, host, into_links=into_links)):
        target = source.value
        if invocation.entry.name == "ln" and invocation.has("-r", "--relative"):
            target = host.resolve(target)
        if invocation.has("-f", "--force") and is_link(names[0].value, host):
            host.delete(names[0], directories=False, if_there=True)
        host.touch(names[0], Kind.WRITE, follow=False)
        # A link is a standing way to its target, which is found from the link's own directory.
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
    for source, names in _landings(invocation, host):
        host.touch(source, Kind.READ)
        _arrive(source, names, host, follow=False, as_it_is=False)


TOOLS = {"cp": Tool(copy), "mv": Tool(move), "git mv": Tool(move), "ln": Tool(link), "install": Tool(install)}
