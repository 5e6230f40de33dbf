"""Carries out a catalog entry for one run of a program."""

from collections.abc import Sequence

from permgate.programs.arguments import Invocation, parse
from permgate.programs.host import Host
from permgate.programs.roles import apply_options, filled_in, unfamiliar
from permgate.programs.streams import any_of, one_line
from permgate.programs.tools import tool_for
from permgate.values import UNKNOWN_STREAM, Arg, Stream


def interpret(argv: Sequence[Arg], host: Host) -> Stream:
    """Tell `host` what the program does, and return what is known of its output."""
    entry = host.catalog.find_program(argv[0].value)
    if entry is None:
        return UNKNOWN_STREAM if _only_describes_itself(argv, "") else unfamiliar(argv, host)
    invocation = parse(entry, argv)
    if _only_describes_itself(argv, invocation.entry.name) and not invocation.entry.style.raw:
        return UNKNOWN_STREAM
    host = apply_options(invocation, host)
    host.tidies = invocation.entry.style.tidies
    tool = tool_for(invocation.entry.title)
    output = tool.does(invocation, host)
    if output is None and host.captured:
        if tool.prints:
            host.spend(len(host.stdin.text or "") // 32 + len(host.stdin.records) // 4)
            output = tool.prints(invocation, host)
        output = output or _listed_output(invocation, host)
    return output or UNKNOWN_STREAM


def _only_describes_itself(argv: Sequence[Arg], name: str) -> bool:
    """Say whether `--help` or `--version` is all that follows the program or subcommand of this name."""
    return argv[-1].value in ("--help", "--version") and len(argv) == name.count(" ") + 2


def _listed_output(invocation: Invocation, host: Host) -> Stream | None:
    """Give the output that the entry's `prints` and `lists` lines describe."""
    for output in invocation.entry.outputs:
        if output.condition.holds(invocation.facts):
            line = filled_in(output.line, host)
            return any_of([line], fails_if_empty=True) if output.repeats else one_line(line)
    return None
