"""`awk`: where its code is, which operands are files, and what its one-liners print."""

import re

from permgate.programs.arguments import Invocation
from permgate.programs.code.sources import text_on_stdin
from permgate.programs.host import Host
from permgate.programs.roles import touch_file
from permgate.programs.streams import (
    STANDARD_INPUT,
    any_of,
    field_of,
    has_line_with,
    line_for_line,
    lines_of,
    short_script,
)
from permgate.programs.tool import Tool
from permgate.results import Kind
from permgate.values import ANY, Stream, is_known

_PICKS_LINES = r"(?:NR|NF|[\s\d<>!]|==|>=|<=|&&|/[^/\\]*+/|seen\[\$0\]\+\+)++"
_PRINTS_A_FIELD = r"[^{}=+-]*+\{\s*print\s*\$(\d|NF)\s*;?\s*(?:exit\s*;?\s*)?\}\s*"


def awk(invocation: Invocation, host: Host) -> None:
    operands = invocation.operands
    programs = invocation.all("-e", "--source")
    program_files = invocation.texts("-f", "--file", "-E", "--exec")
    if not programs and not program_files:
        programs, operands = operands[:1], operands[1:]
    if any(file in STANDARD_INPUT for file in program_files) and (fed := text_on_stdin(invocation, host)):
        programs.append(fed)
    in_place = False
    for library in invocation.all("-i", "--include"):
        if library.value.removesuffix(".awk") == "inplace":
            in_place = True
        else:
            host.touch_if_path(library, Kind.READ)
    settings = invocation.all("-v", "--assign")
    for operand in operands:
        name, equals, _ = operand.value.partition("=")
        if equals and name.isidentifier():
            settings.append(operand)
        else:
            touch_file(operand, Kind.WRITE if in_place else Kind.READ, host)
    for program in programs:
        if any(sign in program.value for sign in (">", "|", "getline", "system")):
            from permgate.programs.tools.awk_program import follow

            host.spend(len(program.value) // 3)
            follow(program, settings, host)


def picked_fields(invocation: Invocation, host: Host) -> Stream | None:
    """Give the output of a one-liner that picks lines, or prints one field of them."""
    script = short_script(invocation, "-F")
    if script is None or not is_known(script):
        return None
    if re.fullmatch(_PICKS_LINES, script):
        return lines_of(host.stdin)
    found = re.fullmatch(_PRINTS_A_FIELD, re.sub(r"^NR\s*==\s*\d+", "", script))
    if found is None or re.search(r"sub|getline|BEGIN", script):
        return None
    if found[1] == "0":
        return lines_of(host.stdin)
    separator = invocation.text("-F")
    fields = _field(found[1], " " if separator is None else separator.replace("\\t", "\t"), host.stdin)
    test = script.partition("{")[0].strip()
    is_sure = not test or (test[0] == test[-1] == "/" and has_line_with(host.stdin, test[1:-1]))
    return line_for_line(host.stdin, fields) if is_sure else fields


def _field(number: str, separator: str, source: Stream) -> Stream | None:
    if len(separator) != 1 or not is_known(separator) or separator == "/":
        return None
    lines = [" ".join(line.split()) if separator == " " else line for line in source.lines()]
    if number == "NF":
        return any_of(ANY if ANY in line else line.rpartition(separator)[2] for line in lines)
    return field_of(any_of(lines), separator, int(number))


TOOLS = {"awk": Tool(awk, picked_fields)}
