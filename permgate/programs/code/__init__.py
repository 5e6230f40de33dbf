"""Code in other languages than the shell's. This module has what its readers share."""

import posixpath
from collections.abc import Callable, Iterator, Set
from typing import NamedTuple

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.results import Kind
from permgate.values import BELOW, Arg, Stream, is_known

COMPUTED = "\0"
"""Stands for text that the code works out itself. Unlike a hole, it is out of sight and not a doubt."""
LONGEST_TEXT = 4_096
TOO_LONG = "the code is too long or too deeply nested to follow"
_FROM_A_PIPE = "runs code from a pipe, which is known only at run time"
STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0")


class Findings(NamedTuple):
    paths: Set[str] = frozenset()
    """Those that reached a file function."""
    output: Stream | None = None


def by_name(table: dict[str, str]) -> dict[str, str]:
    """Turn round a table whose values are lists of names."""
    return {name: key for key, names in table.items() for name in names.split()}


def is_literal(text: str) -> bool:
    return is_known(text) and COMPUTED not in text


def upwards(directory: str) -> Iterator[str]:
    while directory.startswith("/") and directory != "/" and is_literal(directory):
        yield directory
        directory = posixpath.dirname(directory)


def text_on_stdin(call: Invocation, host: Host) -> Arg | None:
    """Give what a heredoc, a here-string or `echo` feeds to the program."""
    if (word := host.stdin_word()) is not None:
        return word
    return call.program.having(host.stdin.text) if host.stdin.text else None


def follow_file(file: Arg, host: Host, read: Callable[[Arg], Stream | None]) -> Stream | None:
    """Have `read` go through the code in a file that the command runs. Give its output."""
    output = None
    if file.value.startswith("/dev/fd/"):
        host.doubt(file, _FROM_A_PIPE)
    with host.following(file) as code:
        if code is not None:
            output = read(code)
    return output


def follow_stdin(call: Invocation, host: Host, read: Callable[[Arg], Stream | None]) -> Stream | None:
    """Like `follow_file`, for whatever code is in sight on standard input."""
    if host.stdin_is_file and host.stdin.file:
        return follow_file(call.program.having(host.stdin.file), host, read)
    if code := text_on_stdin(call, host):
        return read(code)
    # An option such as `--version` may mean that nothing is read.
    if host.stdin.text is None and not host.stdin_is_file and (call.operands or not call.names):
        host.doubt(call.program, _FROM_A_PIPE)
    return None


def named_part(path: str, host: Host) -> str:
    """Give `path` with holes for its computed parts, or nothing if even its start is computed."""
    start, computed, rest = path.partition(COMPUTED)
    if not start or not computed:
        return start
    # In `directory + name` the slash comes with the name.
    if not start.endswith("/") and (host.is_directory(start) or host.resolve(start) == host.work_tree()):
        start += "/"
    return start + BELOW + rest.replace(COMPUTED, BELOW)


def touch_named(host: Host, path: Arg, kind: Kind) -> None:
    host.touch(path.having(named_part(path.value, host)), kind)
