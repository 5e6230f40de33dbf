"""Perl and Ruby: where the code is, and which operands are files."""

from permgate.programs.arguments import Invocation
from permgate.programs.code import literals
from permgate.programs.code.sources import follow_file, follow_stdin
from permgate.programs.edits import is_harmless_edit
from permgate.programs.host import Host
from permgate.programs.roles import guess
from permgate.programs.streams import STANDARD_INPUT
from permgate.programs.tool import Tool
from permgate.results import Kind
from permgate.values import Arg


def interpreter(invocation: Invocation, host: Host) -> None:
    language = invocation.entry.title
    reads_arguments = edits_text = invocation.has("-n", "-p", "-a", "-F", "-i")

    def read(code: Arg) -> None:
        nonlocal reads_arguments
        reads_arguments |= literals.follow(language, code, host, edits_text=edits_text)

    programs = invocation.all("-e", "-E") if language == "perl" else invocation.all("-e")
    for program in programs:
        read(program)
    if not programs and invocation.operands and invocation.operands[0].value not in STANDARD_INPUT:
        host.touch(invocation.operands[0], Kind.READ)
        host.touch_here(invocation.program, Kind.USE)
        if not invocation.has("-c"):
            follow_file(invocation.operands[0], host, read)
    elif not programs:
        follow_stdin(invocation, host, read)
    if programs and invocation.has("-i"):
        host.tidies = all(is_harmless_edit(program, host) for program in programs)
    for file in invocation.operands[0 if programs else 1 :]:
        if not reads_arguments:
            guess([file], host)
        elif file.value != "-" and not (invocation.has("-s") and file.value.startswith("-")):
            host.touch(file, Kind.WRITE if invocation.has("-i") else Kind.READ)


TOOLS = dict.fromkeys(("perl", "ruby"), Tool(interpreter))
