"""`dd`, whose operands are settings."""

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.tool import Tool
from permgate.results import Kind
from permgate.values import ANY

_FILES = {"if": Kind.READ, "of": Kind.WRITE}


def dd(invocation: Invocation, host: Host) -> None:
    for operand in invocation.operands:
        name, _, path = operand.value.partition("=")
        if name in _FILES:
            host.touch(operand.having(path), _FILES[name])
        elif name.startswith(ANY):
            host.touch(operand, Kind.USE)


TOOLS = {"dd": Tool(dd)}
