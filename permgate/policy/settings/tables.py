"""What the settings say of auto-approval, commands and tools, in the form that the rest of permgate uses."""

from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from permgate.clients.call import ToolEntry


class AutoApprove(StrEnum):
    """Which calls skip the client's own prompt. Each level includes the one before it."""

    OFF = "off"
    READS = "reads"
    EDITS = "edits"


class CommandRule(NamedTuple):
    """One entry of a list in `[commands]`."""

    text: str
    source: str

    @property
    def words(self) -> list[str]:
        """There is at least one, and the first is no option."""
        return _words_in(self.text)


@lru_cache(maxsize=1024)
def _words_in(text: str) -> list[str]:
    import shlex

    return shlex.split(text)


class CommandRules(NamedTuple):
    """The `[commands]` rules that count, from all the files."""

    allow: list[CommandRule]
    ask: list[CommandRule]
    deny: list[CommandRule]


def entries_for_tool(name: str, entries: list[ToolEntry]) -> list[ToolEntry]:
    """Give the entries that describe the tool `name`. All of them count.

    An `ignore` names no argument. It drops the earlier entries of its own file, but not those of another.
    """
    from fnmatch import fnmatchcase

    found: list[ToolEntry] = []
    for entry in entries:
        if fnmatchcase(name, entry.pattern):
            found = [each for each in found if not (entry.ignore and each.source == entry.source)] + [entry]
    return found
