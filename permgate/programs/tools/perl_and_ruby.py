"""Perl and Ruby: where the code is, and which operands are files."""

from permgate.programs.arguments import Invocation
from permgate.programs.code import literals
from permgate.programs.code.sources import follow_file, follow_stdin
from permgate.programs.host import Host
from permgate.programs.roles import guess
from permgate.programs.streams import STANDARD_INPUT
from permgate.programs.tool import Tool
from permgate.results import Kind
from permgate.values import Arg


def interpreter(call: Invocation, host: Host) -> None:
    language = call.entry.title
    reads_arguments = call.has("-n", "-p", "-a", "-F", "-i")

    def read(code: Arg) -> None:
        nonlocal reads_arguments
        reads_arguments |= literals.follow(language, code, host)

    programs = call.all("-e", "-E") if language == "perl" else call.all("-e")
    for program in programs:
        read(program)
    if not programs and call.operands and call.operands[0].value not in STANDARD_INPUT:
        host.touch(call.operands[0], Kind.READ)
        host.touch_here(call.program, Kind.USE)
        if not call.has("-c"):
            follow_file(call.operands[0], host, read)
    elif not programs:
        follow_stdin(call, host, read)
    for file in call.operands[0 if programs else 1 :]:
        if not reads_arguments:
            guess([file], host)
        elif file.value != "-" and not (call.has("-s") and file.value.startswith("-")):
            host.touch(file, Kind.WRITE if call.has("-i") else Kind.READ)


TOOLS = dict.fromkeys(("perl", "ruby"), Tool(interpreter))
