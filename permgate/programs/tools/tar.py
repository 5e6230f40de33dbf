"""`tar`, whose mode decides which side is read and which is written, and `cpio`."""

from permgate.programs.arguments import Invocation, parse_again
from permgate.programs.catalog.entry import Entry
from permgate.programs.catalog.forms import local_paths
from permgate.programs.host import Host
from permgate.programs.roles import (
    apply_operands,
    apply_options,
    hidden_members,
    listed_names,
    touch_file,
    unpack_into,
)
from permgate.programs.selection import from_the_top, narrowed
from permgate.programs.tool import Tool
from permgate.results import Kind
from permgate.values import Arg

_ADDS = ("-c", "-r", "-u", "-A", "--create", "--append", "--update", "--concatenate", "--catenate")
_DIRECTORY = ("-C", "--directory", "--cd")
_COMPARES = ("-d", "--diff", "--compare")


def tar(raw: Invocation, host: Host) -> None:
    invocation = parse_again(raw, _with_dashes(raw.operands, raw.entry))
    apply_options(invocation, host)
    adds = invocation.has(*_ADDS)
    for archive in invocation.all("-f", "--file"):
        for path in [archive.value] if invocation.has("--force-local") else local_paths(archive.value):
            touch_file(
                archive.having(path), Kind.WRITE if adds or invocation.has("--delete") else Kind.READ, host
            )
    if adds or invocation.has(*_COMPARES):
        _pack(invocation, host)
    elif invocation.has("-x", "--extract", "--get") and not invocation.has(
        "-O", "--to-stdout", "--to-command"
    ):
        _unpack(invocation, host)


def _with_dashes(args: list[Arg], entry: Entry) -> list[Arg]:
    """Respell the dashless style, `cfC a.tar dir`, whose values follow in the order of the letters."""
    if not args or not args[0].value.isalpha():
        return args
    rest = iter(args[1:])
    spelled = []
    for letter in args[0].value:
        spelled.append(args[0].having(f"-{letter}"))
        if entry.takes_value(f"-{letter}") and (value := next(rest, None)):
            spelled.append(value)
    return [*spelled, *rest]


def _directories(invocation: Invocation) -> dict[int, list[Arg]]:
    """Give each `-C`, by the number of operands before it: it holds for those after it."""
    directories: dict[int, list[Arg]] = {}
    for value in invocation.values:
        if value.option in _DIRECTORY:
            directories.setdefault(value.position, []).append(value.arg)
    return directories


def _pack(invocation: Invocation, host: Host) -> None:
    directories = _directories(invocation)
    kind = Kind.WRITE if invocation.has("--remove-files") else Kind.READ
    follows = invocation.has("-h", "-H", "-L", "--dereference")
    reach, patterns = invocation.reach(), invocation.texts("--exclude")
    members = list(invocation.operands)
    for listing in invocation.all("-T", "--files-from"):
        members += listed_names(listing, host)
    for position in range(len(members) + 1):
        for directory in directories.get(position, ()):
            host = host.at(directory, Kind.READ)
        for member in members[position : position + 1]:
            if member.value.startswith("@"):  # bsdtar takes the entries of that archive
                host.touch(member.having(member.value[1:]), Kind.READ)
            skips = [pattern for pattern in patterns if pattern[:1] != "/"]
            skips += from_the_top(patterns, member.value)
            host.spend(len(patterns))
            host.touch(member, kind, follow=follows, reach=narrowed(reach, skips=skips))


def _unpack(invocation: Invocation, host: Host) -> None:
    directories = invocation.all(*_DIRECTORY)
    if not directories:
        unpack_into(invocation.program.having("."), host)
    for directory in directories:
        host = host.at(directory, Kind.WRITE)
    for directory in invocation.all("--one-top-level"):
        host.touch(directory, Kind.WRITE)
    may_leave = invocation.has("-P", "--absolute-names", "--absolute-paths")
    for member in invocation.operands if may_leave else hidden_members(invocation.operands):
        host.touch(member, Kind.WRITE)


def cpio(invocation: Invocation, host: Host) -> None:
    apply_operands(invocation, host)
    if invocation.has("-o", "--create", "-p", "--pass-through"):
        for name in listed_names(invocation.program.having("-"), host):
            host.touch(name, Kind.READ)


TOOLS = {"tar": Tool(tar), "cpio": Tool(cpio)}
