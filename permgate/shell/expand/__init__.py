"""Words to fields. It knows no interpreter: all that it needs of one is its `EnclosingShell`."""

from permgate.shell.expand.assignments import expand_assignment
from permgate.shell.expand.words import WordExpansion, outcomes

__all__ = ["WordExpansion", "expand_assignment", "outcomes"]
