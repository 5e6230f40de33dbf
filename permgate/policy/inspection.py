"""What the rules look at: one call, and each place that one of its accesses reaches."""

from collections import defaultdict
from collections.abc import Mapping
from enum import Enum
from functools import reduce
from typing import NamedTuple

from permgate.paths.filesystem import FileKind
from permgate.policy.context import Context
from permgate.policy.decision import Action, Need, Objection, Remedy, Severity, needs_write
from permgate.policy.names import is_any_name, known_directory
from permgate.results import Access, Analysis, Kind, Place, Reach
from permgate.values import BELOW, is_known, shown

MOST_ENTRIES = 100_000
_VERBS = {
    Kind.READ: "reads",
    Kind.WRITE: "writes",
    Kind.EXEC: "runs",
    Kind.CHDIR: "reads from the directory",
    Kind.USE: "may read or write",
}


def verb_for(kind: Kind, removes: bool) -> str:
    return "deletes" if removes else _VERBS[kind]


class Relation(Enum):
    """How a place stands to a guarded path."""

    IS_IN = "is in"
    MAY_BE_IN = "may be in"  # it depends on a hole
    HOLDS = "holds"
    MAY_HOLD = "may hold"  # there is no disk to say
    TOO_LARGE = f"has too many files to check (over {MOST_ENTRIES:,}), and may hold"


class Hit(NamedTuple):
    """A guarded path that a place reaches."""

    guarded: str
    relation: Relation


class Inspection:
    """What the rules share while they judge one call."""

    def __init__(self, analysis: Analysis, *, is_subagent: bool = False) -> None:
        self.analysis, self.is_subagent = analysis, is_subagent
        self.entries_seen: dict[int | None, int] = defaultdict(int)
        """How many of the disk's entries have been listed under each limit of `tree_scan.py`."""
        self.listings: dict[str, Mapping[str, FileKind]] = {}
        """So that a directory is read, and counted, once for all the rules."""


class Target(NamedTuple):
    """What a rule for paths judges: one place of one access, with the call and the context around it."""

    context: Context
    inspection: Inspection
    access: Access
    place: Place

    @property
    def is_any_file(self) -> bool:
        """Whether nothing is known of its last name."""
        return is_any_name(self.place.pattern.rpartition("/")[2])

    @property
    def is_whole_tree(self) -> bool:
        """Whether it is a known path with all that is under it."""
        return self.access.reach.descends and is_known(self.place.pattern)

    @property
    def is_one_path(self) -> bool:
        """Whether it is a known path, and nothing under it."""
        return not self.access.reach.descends and is_known(self.place.pattern)

    @property
    def severity(self) -> Severity:
        if self.place.is_removed:
            return Severity.DELETE
        return Severity.WRITE if needs_write(self.access) else Severity.READ

    def described(self) -> str:
        """Say what the access does here, such as "reads /etc/hosts"."""
        place = self.place
        verb = verb_for(self.access.kind, place.is_removed)
        if place.is_installed:
            return f"{verb} where a tool is installed ({place.path})"
        return f"{verb} {place.path if self.is_any_file and not place.is_removed else shown(place.pattern)}"

    def objection(
        self, action: Action, severity: Severity, why: str, remedy: Remedy, need: Need | None = None
    ) -> Objection:
        """`why` follows the description of the access."""
        return Objection(action, severity, self.access, self.described() + why, remedy, self.place.path, need)

    def search_behind(self) -> Reach | None:
        """Give the reach of the search, such as `find`, that supplies this target's names, if one does."""
        if BELOW not in self.place.pattern:
            return None
        top = known_directory(self.place.pattern)
        reaches = [
            access.reach
            for access in self.inspection.analysis.accesses
            if access.reach.descends and not access.partial_places and top in access.paths
        ]
        return reduce(Reach.joined, reaches) if reaches else None

    def commands(self) -> list[tuple[str, ...]]:
        """Give the words of each command that the access is part of."""
        start, commands = self.access.span.start, self.inspection.analysis.commands
        return [each.argv for each in commands if each.argv and each.span.start <= start < each.span.end]

    def is_in_script_from_disk(self) -> bool:
        """Say whether the access is in a script that the call runs, and that the call doesn't write."""
        scripts, accesses = {step.file for step in self.access.via}, self.inspection.analysis.accesses
        return bool(scripts) and all(
            scripts.isdisjoint(each.paths) for each in accesses if each.kind is Kind.WRITE
        )

    def is_computed_by_script(self) -> bool:
        """Say whether it is a name in the root that a script works out. That is too common to prompt for."""
        access, place = self.access, self.place
        if place.is_outside or not (access.via and self.is_any_file):
            return False
        if not place.is_removed:
            return not access.reach.descends and self.search_behind() is None
        # A project's own script won't delete the whole project, so it must pick by tests that we can't see.
        return (
            known_directory(place.pattern) == self.inspection.analysis.root and self.is_in_script_from_disk()
        )
