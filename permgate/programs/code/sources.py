"""Where a program gets the code that it runs: from a file, or from standard input."""

from collections.abc import Callable, Set
from typing import NamedTuple

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.values import Arg, Stream

TOO_LONG = "the code is too long or too deeply nested to follow"
_FROM_A_PIPE = "runs code from a pipe, which is known only at run time"


class Findings(NamedTuple):
    paths: Set[str] = frozenset()
    """The paths that reached a file function."""
    output: Stream | None = None


def text_on_stdin(invocation: Invocation, host: Host) -> Arg | None:
    """Give what a heredoc, a here-string or `echo` feeds to the program."""
    if (word := host.stdin_word()) is not None:
        return word
    return invocation.program.having(host.stdin.text) if host.stdin.text else None


def follow_file(file: Arg, host: Host, read: Callable[[Arg], Stream | None]) -> Stream | None:
    """Have `read` go through the code in a file that the command runs. Give its output."""
    output = None
    if file.value.startswith("/dev/fd/"):
        host.doubt(file, _FROM_A_PIPE)
    with host.following(file) as code:
        if code is not None:
            output = read(code)
    return output


def follow_stdin(invocation: Invocation, host: Host, read: Callable[[Arg], Stream | None]) -> Stream | None:
    """Like `follow_file`, for whatever code is in sight on standard input."""
    if host.stdin_is_file and host.stdin.file:
        return follow_file(invocation.program.having(host.stdin.file), host, read)
    if code := text_on_stdin(invocation, host):
        return read(code)
    # An option such as `--version` may mean that nothing is read.
    if host.stdin.text is None and not host.stdin_is_file and (invocation.operands or not invocation.names):
        host.doubt(invocation.program, _FROM_A_PIPE)
    return None
