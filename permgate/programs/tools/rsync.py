"""`rsync`: the local side of a transfer, and what it replaces or prunes at the destination."""

from permgate.programs.arguments import Invocation
from permgate.programs.catalog.forms import FORMS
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
        [] if invocation.has("--include", "--include-from", "-f", "--filter") else invocation.all("--exclude")
    )
    reach = narrowed(invocation.reach(), skips=[pattern.value for pattern in patterns])
    # A pattern that starts with a slash starts at a directory only if that is merged.
    unanchored = reach._replace(skips=tuple(pattern for pattern in reach.skips if pattern[:1] != "/"))
    if destination:
        host.touch(destination, Kind.READ if is_trial else Kind.WRITE)
    for source in sources:
        name = "." if source.value.endswith("/") else final_name_of(source.value.rpartition(":")[2])
        own = reach if name == "." else unanchored
        if local := _local(source):
            host.touch(local, kind, reach=own)
        if destination and not is_trial:
            # Only what is merged puts all of the destination at stake.
            landing = (destination if name == "." else source).having(under(destination.value, name))
            if local and own.descends:
                overwrite(local, destination, landing.value, host)
            _land(local, landing, own, invocation, host)


def _local(operand: Arg) -> Arg | None:
    return next(map(operand.having, FORMS["local"](operand.value)), None)


def _land(source: Arg | None, landing: Arg, reach: Reach, invocation: Invocation, host: Host) -> None:
    if source and invocation.has("-a", "-l", "--archive", "--links"):
        host.carry(source, landing)
    if any(name == "--del" or name.startswith("--delete") for name in invocation.names):
        pruned = WHOLE if invocation.has("--delete-excluded") else Reach(skips=reach.skips)
        host.remove(landing.having(under(landing.value)), reach=pruned)


TOOLS = {"rsync": Tool(rsync)}
