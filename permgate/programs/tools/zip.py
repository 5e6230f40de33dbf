"""`zip` and `unzip`: the archive, and the files that go into it or come out."""

from permgate.programs.arguments import Invocation, parse_again
from permgate.programs.host import Host
from permgate.programs.roles import (
    apply_operands,
    apply_options,
    hidden_members,
    listed_names,
    touch_file,
    unpack_into,
)
from permgate.programs.selection import narrowed
from permgate.programs.tool import Tool
from permgate.results import Kind, Reach
from permgate.values import Arg, is_known

_LEAVES_THE_ARCHIVE = ("-sf", "--show-files", "-O", "--out", "--output-file")
_NAMES_ENTRIES = ("-d", "--delete", "-U", "--copy-entries")


def zip_files(raw: Invocation, host: Host) -> None:
    # A lone `@` ends a list of patterns, as any flag would.
    invocation = parse_again(raw, [arg.having("-q") if arg.value == "@" else arg for arg in raw.operands])
    apply_options(invocation, host)
    if not invocation.operands:
        return
    archive, *members = invocation.operands
    if archive.value != "-" and "." not in archive.value.rpartition("/")[2] and is_known(archive.value):
        archive = archive.having(archive.value + ".zip")
    only_reads = invocation.has(*_LEAVES_THE_ARCHIVE) or (invocation.has("-T") and not members)
    touch_file(archive, Kind.READ if only_reads else Kind.WRITE, host)
    if not invocation.has(*_NAMES_ENTRIES):
        _pack(members, invocation, host)


def _pack(members: list[Arg], invocation: Invocation, host: Host) -> None:
    kind = Kind.WRITE if invocation.has("-m", "--move") else Kind.READ
    follows, reach = not invocation.has("-y", "--symlinks"), _reach(invocation)
    if invocation.has("-@"):
        members += listed_names(invocation.program.having("-"), host)
    for member in members:
        if member.value != "-":
            host.touch(member, kind, follow=follows, reach=reach)


def _reach(invocation: Invocation) -> Reach:
    # `@file` stands for the patterns in that file, which may include anything.
    only = ["*" if pattern[:1] == "@" else pattern for pattern in invocation.texts("-i", "--include")]
    excluded = invocation.texts("-x", "--exclude")
    # A pattern is for the whole path, so only one that starts with `*` holds in every directory.
    skips = [pattern for pattern in excluded if pattern.startswith("*")]
    if invocation.words()[1:] == ["."]:
        skips += ["/" + pattern.removeprefix("./") for pattern in excluded if pattern[:1] not in "*/@"]
    return narrowed(invocation.reach(), only, skips)


def unzip(invocation: Invocation, host: Host) -> None:
    apply_operands(invocation, host)
    if invocation.has("-l", "-p", "-t", "-v", "-Z", "-z", "-c"):
        return
    directory = invocation.last("-d") or invocation.program.having(".")
    unpack_into(directory, host)
    for member in () if invocation.has("-x") else hidden_members(invocation.operands[1:]):
        host.touch(member.having(f"{directory.value}/{member.value}"), Kind.WRITE)


TOOLS = {"zip": Tool(zip_files), "unzip": Tool(unzip)}
