"""A tool call, in the same form for every client, and the settings' description of a tool."""

import os
import sys
from typing import NamedTuple

from permgate.results import PathUse

USUAL_DIALECT = "zsh" if sys.platform == "darwin" else "bash"
"""That of the shell which this system gives a new user."""


def dialect_of(shell: str | None, otherwise: str = "bash") -> str:
    """Say whether the program at that path is bash or zsh, as `/usr/bin/zsh-5.9` is."""
    name = os.path.basename(shell or "")
    return next((each for each in ("bash", "zsh") if name.startswith(each)), otherwise)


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
    is_approvable: bool = True
    """Whether these fields say all that the call does and asks for, so that it may be auto-approved."""
    is_subagent: bool = False
    """Whether a subagent makes it, as far as the client says."""


class ToolEntry(NamedTuple):
    """One `[tools."PATTERN"]` table. `read`, `write`, `command` and `cwd` are names of arguments."""

    pattern: str
    source: str
    replaces_built_in: bool
    """False for an untrusted project's entry, which only adds to what permgate knows or guesses."""
    read: tuple[str, ...] = ()
    write: tuple[str, ...] = ()
    command: str | None = None
    cwd: str | None = None
    ignore: bool = False
