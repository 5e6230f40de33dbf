"""Compressors, which make up the names of their outputs."""

import re

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.tool import Tool
from permgate.results import Kind

_SUFFIXES = {
    "gzip": ".gz",
    "pigz": ".gz",
    "bzip2": ".bz2",
    "xz": ".xz",
    "lzma": ".lzma",
    "zstd": ".zst",
    "lz4": ".lz4",
    "brotli": ".br",
    "compress": ".Z",
}
_KEEP_THEIR_INPUT = ("zstd", "unzstd", "lz4", "brotli")
_MAKE_NO_FILE = ("-c", "--stdout", "--to-stdout", "-l", "--list", "-t", "--test")


def compress(invocation: Invocation, host: Host) -> None:
    name = invocation.entry.name
    expands = name not in _SUFFIXES or invocation.has("-d", "--decompress", "--uncompress")
    keeps = invocation.has("-k", "--keep") or (name in _KEEP_THEIR_INPUT and not invocation.has("--rm"))
    kind = Kind.READ if keeps or invocation.has(*_MAKE_NO_FILE) else Kind.WRITE
    custom = invocation.last("-S", "--suffix")
    for file in invocation.operands:
        if file.value == "-":
            continue
        host.touch(file, kind, reach=invocation.reach())
        if invocation.has(*_MAKE_NO_FILE, "-o", "--output"):
            continue
        if invocation.has("-r", "--recursive") and host.is_directory(file.value) is not False:
            host.touch(file, Kind.WRITE)
        elif expands:
            path = re.sub(r"(?<=[^/.])\.\w{1,5}$", "", re.sub(r"\.t[gbx]z$", ".tar.gz", file.value))
            host.touch(file.having(path), Kind.WRITE)
        else:
            host.touch(file.having(file.value + (custom.value if custom else _SUFFIXES[name])), Kind.WRITE)


TOOLS = {"gzip": Tool(compress), "zstd": Tool(compress)}
