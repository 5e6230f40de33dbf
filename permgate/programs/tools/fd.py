"""`fd`: where it searches, what it runs there, and the names that it prints."""

from permgate.programs.arguments import Invocation, read_arguments
from permgate.programs.host import Host
from permgate.programs.pathnames import under
from permgate.programs.roles import apply_operands, apply_options
from permgate.programs.selection import narrowed
from permgate.programs.streams import any_of, any_output
from permgate.programs.tool import Tool
from permgate.programs.tools.xargs import filled
from permgate.results import Kind
from permgate.values import BELOW, Stream

_FD_RUN = ("-x", "--exec", "-X", "--exec-batch")


def fd(invocation: Invocation, host: Host) -> Stream | None:
    args = invocation.operands
    end = next((index for index, arg in enumerate(args) if arg.value in _FD_RUN), len(args))
    stop = next((index for index in range(end, len(args)) if args[index].value == ";"), len(args))
    search = read_arguments(invocation.entry, [invocation.program, *args[:end], *args[stop + 1 :]])
    host = apply_options(search, host)
    endings = [f".{arg.value.lstrip('.')}" for arg in search.all("-e", "--extension")]
    reach = narrowed(search.reach(), [f"*{ending}" for ending in endings])
    apply_operands(search, host, reach)
    for start in search.all("--search-path") or ([] if search.paths() else [invocation.program.having(".")]):
        host.touch(start, Kind.READ, reach=reach)
    starts = [arg.value for arg in search.paths() + search.all("--search-path")]
    if search.has("-a", "--absolute-path"):
        starts = [host.resolve(start) for start in starts or ["."]]
    names = [under(start) for start in starts] or [BELOW]
    if reach.only:
        names = [name + ending for name in names for ending in endings]
    if end == len(args):
        return None if search.has("-l", "--list-details", "--format", "--path-separator") else any_of(names)
    return any_output(
        [
            host.maybe_run(argv)
            for name in names
            for argv in filled(args[end + 1 : stop], name, args[end], host)
        ]
    )


TOOLS = {"fd": Tool(fd)}
