"""`fd`: where it searches, what it runs there, and the names that it prints."""

from permgate.programs.arguments import Invocation, parse_again
from permgate.programs.host import Host
from permgate.programs.pathnames import under
from permgate.programs.roles import apply_operands, apply_options
from permgate.programs.selection import narrowed
from permgate.programs.streams import any_of, any_output
from permgate.programs.tool import Tool
from permgate.programs.tools.xargs import filled
from permgate.results import Kind
from permgate.values import BELOW, Stream

_RUN = ("-x", "--exec", "-X", "--exec-batch")


def fd(raw: Invocation, host: Host) -> Stream | None:
    # The command to run stands between an option such as `-x` and a `;`, or the end.
    args, words = raw.operands, raw.words()
    start = next((index for index, word in enumerate(words) if word in _RUN), len(args))
    end = [*words, ";"].index(";", start)
    invocation = parse_again(raw, args[:start] + args[end + 1 :])
    host = apply_options(invocation, host)
    paths = _search(invocation, host)
    if start == len(args):
        return (
            None if invocation.has("-l", "--list-details", "--format", "--path-separator") else any_of(paths)
        )
    command = args[start + 1 : end]
    return any_output(
        [host.maybe_run(argv) for path in paths for argv in filled(command, path, args[start], host)]
    )


def _search(invocation: Invocation, host: Host) -> list[str]:
    """Record the search, and give what the paths found may be."""
    endings = [f".{extension.lstrip('.')}" for extension in invocation.texts("-e", "--extension")]
    skips = [name for name in invocation.texts("-E", "--exclude") if "/" not in name[:-1]]
    reach = narrowed(invocation.reach(), [f"*{ending}" for ending in endings], skips)
    apply_operands(invocation, host, reach)
    more = invocation.all("--search-path")
    starts = [arg.value for arg in invocation.paths() + more]
    for start in more if starts else [invocation.program.having(".")]:
        host.touch(start, Kind.READ, reach=reach)
    if invocation.has("-a", "--absolute-path"):
        starts = list(map(host.resolve, starts or ["."]))
    paths = list(map(under, starts)) or [BELOW]
    return [path + ending for path in paths for ending in endings] if reach.only else paths


TOOLS = {"fd": Tool(fd)}
