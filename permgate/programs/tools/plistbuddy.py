"""macOS's `PlistBuddy`, which changes its file unless every command is `Print`."""

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.tool import Tool
from permgate.results import Kind


def plistbuddy(invocation: Invocation, host: Host) -> None:
    verbs = {command[:5].lower() for command in invocation.texts("-c")}
    for file in invocation.operands:
        host.touch(file, Kind.READ if verbs == {"print"} else Kind.WRITE)


TOOLS = {"PlistBuddy": Tool(plistbuddy)}
