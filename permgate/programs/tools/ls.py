"""`ls`: the names that it prints."""

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.streams import any_of
from permgate.programs.tool import Tool
from permgate.values import NAME, Stream

_LONG_LISTING = ("-l", "-g", "-n", "-o", "-s", "-i", "-m", "-R", "-Q", "--recursive", "--format")


def ls(invocation: Invocation, host: Host) -> Stream | None:
    if invocation.has(*_LONG_LISTING):
        return None
    paths = invocation.words() or ["."]
    if invocation.has("-d", "--directory"):
        return any_of(paths, is_filled=any(map(host.exists, paths)), fails_if_empty=True)
    names = [NAME, ".", ".."] if invocation.has("-a", "--all", "-f") else [NAME]
    if invocation.has("-F", "-p", "--classify"):
        names += [f"{name}/" for name in names]
    records = [] if invocation.operands else names
    for path in invocation.words():
        is_directory = path.endswith("/") or host.is_directory(path)
        if is_directory is not False:
            records += names
        if not is_directory:
            records.append(path)
    is_filled = any(_shows_something(path, host) for path in paths)
    # Only an empty directory gives no line and no failure.
    fails_if_empty = bool(invocation.operands) and not any(map(host.is_directory, paths))
    return any_of(records, is_filled=is_filled, fails_if_empty=fails_if_empty)


def _shows_something(path: str, host: Host) -> bool:
    return host.is_directory(path) is False or any(name[0] != "." for name in host.names_in(path))


TOOLS = {"ls": Tool(prints=ls)}
