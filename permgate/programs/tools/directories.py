"""Programs that decide whether a later `cd` can succeed."""

import re

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.roles import apply_operands
from permgate.programs.tool import Tool
from permgate.results import SHALLOW
from permgate.values import Stream

# A mode that may take away the owner's permission to enter a directory.
_FORBIDS_ENTRY = (
    r"0*[0-7]?[0246][0-7]{2}|[0-7]{1,2}|(?:.*,)?(?:[go]*[ua][ugoa]*)?(?:-[rwst]*[xX].*|=[^xX,]*(?:,.*)?)"
)


def _forbids_entry(mode: str) -> bool:
    return len(mode) < 64 and re.fullmatch(_FORBIDS_ENTRY, mode) is not None


def mkdir(invocation: Invocation, host: Host) -> None:
    mode = invocation.text("-m", "--mode")
    for directory in invocation.operands:
        host.make_directory(directory, parents=invocation.has("-p", "--parents"))
        if mode and _forbids_entry(mode):
            host.bar(directory, directories=True)


def chmod(invocation: Invocation, host: Host) -> Stream | None:
    if invocation.has("-x", "-X") or (invocation.operands and _forbids_entry(invocation.operands[0].value)):
        for path in invocation.paths():
            host.bar(path, directories=True)
    return apply_operands(invocation, host)


def touch(invocation: Invocation, host: Host) -> Stream | None:
    """It may make a file where a later `mkdir` would put a directory."""
    for path in invocation.operands:
        host.bar(path, directories=False)
    return apply_operands(invocation, host)


def rm(invocation: Invocation, host: Host) -> None:
    directories = invocation.has("-r", "-R", "-d", "--recursive", "--dir")
    for path in invocation.operands:
        # With these, success doesn't mean that the path is gone.
        if invocation.has("-i", "-I", "--interactive", "--help", "--version"):
            host.remove(path, directories=directories)
        else:
            host.delete(path, directories=directories, if_there=invocation.has("-f", "--force"))


def rmdir(invocation: Invocation, host: Host) -> None:
    for path in invocation.operands:
        host.remove(path, reach=SHALLOW)
        first = path.value.removeprefix("./").partition("/")[0]
        if invocation.has("-p", "--parents") and first not in ("", ".", ".."):
            host.remove(path.having(first), reach=SHALLOW)


TOOLS = {
    "mkdir": Tool(mkdir),
    "chmod": Tool(chmod),
    "touch": Tool(touch),
    "rm": Tool(rm),
    "rmdir": Tool(rmdir),
}
