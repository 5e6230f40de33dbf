"""A tool call, in the same form for every client."""

from typing import NamedTuple

from permgate.results import PathUse


class Call(NamedTuple):
    tool: str
    """The client's name for it."""
    command: str | None
    """None for a file tool's call."""
    root: str
    cwd: str
    """Where it starts. This goes through a symlink if the shell's `$PWD` may."""
    uses: tuple[PathUse, ...] = ()
    """What a file tool does. The paths are literal: absolute, or relative to `cwd`."""
    shell: str = "bash"
    id: str = ""
    """Empty if the client gives none."""
    errexit_applies: bool = True
    """Whether `set -e` is known to end the command, given how the client runs it."""
