"""Programs that make up the names of their outputs: compressors, `split` and `csplit`."""

import re

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.roles import apply_operands
from permgate.programs.tool import Tool
from permgate.results import Kind
from permgate.values import Arg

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


def split(invocation: Invocation, host: Host) -> None:
    apply_operands(invocation, host)
    if not invocation.has("--filter"):
        is_numeric = invocation.has("-d", "-x", "--numeric-suffixes", "--hex-suffixes")
        suffix = ("0" if is_numeric else "a") * _length(invocation.number("-a", "--suffix-length"))
        suffix += "".join(invocation.texts("--additional-suffix"))
        _write_first_piece(
            invocation.operands[1] if len(invocation.operands) > 1 else None, suffix, invocation, host
        )


def csplit(invocation: Invocation, host: Host) -> None:
    apply_operands(invocation, host)
    suffix = "0" * _length(invocation.number("-n", "--digits"))
    _write_first_piece(invocation.last("-f", "--prefix"), suffix, invocation, host)


def _length(digits: int | None) -> int:
    return digits if digits and digits < 100 else 2


def _write_first_piece(prefix: Arg | None, suffix: str, invocation: Invocation, host: Host) -> None:
    """The other pieces are in the same directory, so the first stands for all."""
    if prefix is None:
        host.touch_here(invocation.program, Kind.WRITE)
    else:
        host.touch(prefix.having(prefix.value + suffix), Kind.WRITE)


TOOLS = {"gzip": Tool(compress), "zstd": Tool(compress), "split": Tool(split), "csplit": Tool(csplit)}
