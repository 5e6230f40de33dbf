"""`rsync`: the local side of a transfer, and what it replaces or prunes at the destination."""

from permgate.programs.arguments import Invocation
from permgate.programs.catalog.forms import local_paths
from permgate.programs.host import Host
from permgate.programs.pathnames import final_name_of, under
from permgate.programs.selection import narrowed
from permgate.programs.tool import Tool
from permgate.programs.tools.copying import overwrite
from permgate.results import WHOLE, Kind, Reach
from permgate.values import Arg


def rsync(invocation: Invocation, host: Host) -> None:
    sources, destination = invocation.operands, None
    if len(sources) > 1:
        *sources, last = sources
        destination = _local(last)
    is_trial = invocation.has("-n", "--dry-run", "--list-only")
    kind = Kind.WRITE if invocation.has("--remove-source-files") and not is_trial else Kind.READ
    patterns = (
        []
        if invocation.has("--include", "--include-from", "-f", "--filter")
        else invocation.texts("--exclude")
    )
    reach = narrowed(invocation.reach(), skips=patterns)
    # A pattern such as `/build` starts inside a source only if that is merged, as `src/` is.
    unanchored = reach._replace(skips=tuple(pattern for pattern in reach.skips if pattern[:1] != "/"))
    if destination:
        host.touch(destination, Kind.READ if is_trial else Kind.WRITE)
    for source in sources:
        name = "." if source.value.endswith("/") else final_name_of(source.value.rpartition(":")[2])
        own = reach if name == "." else unanchored
        if local := _local(source):
            host.touch(local, kind, reach=own)
        if destination and not is_trial:
            # Accesses with one span are joined. So this takes the source's span, or all of the destination
            # would seem to change. That is so only if the source is merged into it.
            new_path = (destination if name == "." else source).having(under(destination.value, name))
            if local and own.descends:
                overwrite(local, destination, new_path.value, host)
            _update(local, new_path, own, invocation, host)


def _local(operand: Arg) -> Arg | None:
    return next(map(operand.having, local_paths(operand.value)), None)


def _update(source: Arg | None, new_path: Arg, reach: Reach, invocation: Invocation, host: Host) -> None:
    """Record the links that are copied, and the files that `--delete` removes."""
    if source and invocation.has("-a", "-l", "--archive", "--links"):
        host.carry(source, new_path)
    if any(name == "--del" or name.startswith("--delete") for name in invocation.names):
        pruned = WHOLE if invocation.has("--delete-excluded") else Reach(skips=reach.skips)
        host.remove(new_path.having(under(new_path.value)), reach=pruned)


TOOLS = {"rsync": Tool(rsync)}
