"""`dd`, whose operands are settings."""

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.tool import Tool
from permgate.results import Kind
from permgate.values import ANY

_DD_FILES = {"if": Kind.READ, "of": Kind.WRITE}


def dd(invocation: Invocation, host: Host) -> None:
    for operand in invocation.operands:
        name, _, path = operand.value.partition("=")
        if name in _DD_FILES:
            host.touch(operand.having(path), _DD_FILES[name])
        elif name.startswith(ANY):
            host.touch(operand, Kind.USE)


TOOLS = {"dd": Tool(dd)}
