"""A tool is the code for what a catalog entry can't express."""

from collections.abc import Callable
from typing import NamedTuple

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.roles import apply_operands
from permgate.values import Stream

Model = Callable[[Invocation, Host], Stream | None]


class Tool(NamedTuple):
    does: Model = apply_operands
    """Tells the host what becomes of the operands. Gives the output, if that comes of the same work."""
    prints: Model | None = None
    """Gives what the output may be, or None if that is unknown. Called only if something reads it."""
