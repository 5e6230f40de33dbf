"""A tool call, as the hook and lint both judge it."""

from typing import NamedTuple

from permgate.results import PathUse


class Call(NamedTuple):
    tool: str
    """The client's name for it."""
    command: str | None
    """None for a file tool's call."""
    root: str
    cwd: str
    """Where it starts, spelled through a symlink if the shell's `$PWD` may be."""
    uses: tuple[PathUse, ...] = ()
    """What a file tool does. The paths are literal: absolute, or relative to `cwd`."""
    shell: str = "bash"
    id: str = ""
    """Empty if the client gives none."""
