"""What a function may do with a path that it is given, in any language."""

from enum import Enum, auto
from typing import NamedTuple, TypeAlias

from permgate.programs.code.computed import named_part
from permgate.programs.host import Host
from permgate.results import ATTRIBUTES, ITSELF, SHALLOW, WHOLE, Kind, Reach
from permgate.values import Arg


class ArgumentUse(NamedTuple):
    kind: Kind
    reach: Reach = ITSELF
    follows_link: bool = True
    """If not, a symlink at the end of the path is itself the subject."""
    removes: bool = False

    def record(self, path: Arg, host: Host) -> bool:
        """Tell `host` of this use. Say whether there was any: a path whose start is computed is left out."""
        path = path.having(named_part(path.value, host))
        if self.removes and path.value:
            host.remove(path, reach=self.reach)
        elif path.value:
            host.touch(path, self.kind, follow=self.follows_link, reach=self.reach)
        return bool(path.value)


USES = ArgumentUse(Kind.USE)
READS = ArgumentUse(Kind.READ)
READS_TREE = ArgumentUse(Kind.READ, WHOLE)
STATS = ArgumentUse(Kind.READ, ATTRIBUTES)
STATS_LINK = STATS._replace(follows_link=False)
LISTS = ArgumentUse(Kind.READ, SHALLOW)
LISTS_TREE = ArgumentUse(Kind.READ, Reach(opens=False))
WRITES = ArgumentUse(Kind.WRITE)
WRITES_LINK = WRITES._replace(follows_link=False)
WRITES_TREE = ArgumentUse(Kind.WRITE, WHOLE)
MAKES = ArgumentUse(Kind.WRITE, ATTRIBUTES)
"""Makes a directory or an empty file, or sets a mode, an owner or a time."""
REMOVES = WRITES._replace(removes=True)
REMOVES_TREE = WRITES_TREE._replace(removes=True)


class SpecialUse(Enum):
    """What a function does with an argument, where an `ArgumentUse` can't say it."""

    OPENS = auto()
    """Reads or writes it, as a mode says."""
    IMPORTS = auto()
    CHDIR = auto()
    RUNS_IN_SHELL = auto()


Role: TypeAlias = ArgumentUse | SpecialUse | None
"""A table gives a function one role for each of its first arguments. None is for one that is no path."""
