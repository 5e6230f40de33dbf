"""Object to a path that is under `deny`, `ask` or their forms for writing, or to a tree that holds one.

An entry holds where it points. A relative one also holds in the repository's other work trees, and one that
starts with `**/` holds everywhere but in system folders and installed tools.
"""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from permgate.paths import within
from permgate.policy.context import Context
from permgate.policy.decision import STRICTNESS, Action, Objection, Remedy, Severity
from permgate.policy.guarded import Guarded
from permgate.policy.inspection import Hit, Relation, Target
from permgate.policy.names import known_directory
from permgate.policy.settings.entries import GUARDS, PathEntry, in_other_work_trees
from permgate.policy.settings.merge import Settings
from permgate.programs import builtin_catalog
from permgate.results import Kind
from permgate.values import is_known

if TYPE_CHECKING:
    from permgate.policy.rules.defaults import Defaults

_ONLY_CHANGES = ("ask_write", "deny_write")
_REFUSING = ("deny", "deny_write")


class _Rule(NamedTuple):
    key: str
    """The list that it comes from."""
    guarded: Guarded
    is_extended: bool
    """Whether its entries were carried over to another work tree, or to a folder outside the repository."""


class Denials:
    def __init__(self, context: Context, settings: Settings) -> None:
        self._context, self._settings = context, settings
        self._groups = [(key, group) for key in GUARDS for group in _groups(settings.lists[key])]
        self._rules: dict[str | None, list[_Rule]] = {}
        """By the directory that `_base_for` gives."""

    def objection(self, target: Target) -> Objection | None:
        base = self._base_for(target) if target.place.is_outside else None
        if base not in self._rules:
            self._rules[base] = list(self._rules_for(base))
        found = [
            _objection(rule, hit, target)
            for rule in self._rules[base]
            if rule.key not in _ONLY_CHANGES or self._may_change(target)
            if (hit := _first_hit(rule, target))
        ]
        return max(
            found, key=lambda each: (STRICTNESS[each.action], each.severity is Severity.DENIED), default=None
        )

    def _may_change(self, target: Target) -> bool:
        """Say whether the access counts as a change.

        A path in the root that is given to a known program, as in `pytest tests`, doesn't.
        """
        access = target.access
        if access.kind is not Kind.USE or target.place.is_outside:
            return access.kind in (Kind.WRITE, Kind.USE)
        catalog = self._settings.catalog or builtin_catalog()
        return any(not catalog.find_program(argv[0]) for argv in target.commands())

    def _rules_for(self, base: str | None) -> Iterator[_Rule]:
        for key, entries in self._groups:
            extended = [each for entry in entries for each in in_other_work_trees(entry, self._context)]
            if base:
                extended += [entry._replace(base=base) for entry in entries if holds_anywhere(entry)]
            exceptions = [entry for entry in entries + extended if entry.is_exception]
            yield _Rule(key, Guarded.of(entries + exceptions, self._context), is_extended=False)
            if extended:
                yield _Rule(key, Guarded.of(extended + exceptions, self._context), is_extended=True)

    def _base_for(self, target: Target) -> str | None:
        """Give the directory from which a `**/` is matched, outside the root. None if it isn't matched there.

        The names above that directory are left out, so that `**/tmp` doesn't take in all of `/tmp`.
        """
        if not any(holds_anywhere(entry) for _, entries in self._groups for entry in entries):
            return None
        from permgate.policy.rules.defaults import temp_directories

        context, path = self._context, known_directory(target.place.pattern)
        if work_tree := context.work_tree_of(path):
            return work_tree
        if target.place.is_installed or self._defaults.is_installed(path):
            return None
        tops = (os.path.commonpath((context.top, path)), context.home, *temp_directories(context))
        return max((top for top in tops if within(top, path)), key=len)

    @cached_property
    def _defaults(self) -> "Defaults":
        from permgate.policy.rules.defaults import Defaults

        return Defaults(self._context, self._settings)


def holds_anywhere(entry: PathEntry) -> bool:
    return entry.path.lstrip().startswith("**/")


def _groups(entries: list[PathEntry]) -> list[list[PathEntry]]:
    """Split a list into groups, each of some plain entries and the exceptions that apply to them all.

    An exception applies to the entries that come before it in its own file.
    """
    groups: dict[tuple[PathEntry, ...], list[PathEntry]] = {}
    exceptions = [(index, entry) for index, entry in enumerate(entries) if entry.is_exception]
    for index, entry in enumerate(entries):
        if not entry.is_exception:
            later = tuple(each for at, each in exceptions if at > index and each.source == entry.source)
            groups.setdefault(later, list(later)).append(entry)
    return list(groups.values())


def _first_hit(rule: _Rule, target: Target) -> Hit | None:
    guarded = rule.guarded
    if named := guarded.named(target):
        return min(named, key=lambda hit: hit.relation is not Relation.IS_IN)
    if rule.is_extended and not target.context.filesystem.has_disk:
        return None  # with no disk to look at, every temp folder would be flagged
    if target.place.is_removed:
        # The command may put the guarded file there first, so it needn't exist.
        if target.is_whole_tree and not rule.is_extended and (held := guarded.by_name(target.place.pattern)):
            return held[0]
    elif not target.access.reach.opens and target.access.kind is not Kind.WRITE:
        return None  # only names are read, and they are no secret
    return next(guarded.held(target), None)


def _objection(rule: _Rule, hit: Hit, target: Target) -> Objection:
    why = f", which {hit.relation.value} {hit.guarded}, listed under `{rule.key}`"
    if rule.key not in _REFUSING:
        return target.objection(Action.ASK, target.severity, why, Remedy.ASKED_EVERY_TIME)
    if rule.key not in _ONLY_CHANGES:
        why = f", which {hit.relation.value} the denied path {hit.guarded}"
    remedy = Remedy.LEAVE_IT_OUT
    if hit.relation in (Relation.IS_IN, Relation.MAY_BE_IN):
        remedy = Remedy.LIFT_THE_WRITE_DENIAL if rule.key in _ONLY_CHANGES else Remedy.LIFT_THE_DENIAL
    return target.objection(_action_for(rule, hit, target), Severity.DENIED, why, remedy)


def _action_for(rule: _Rule, hit: Hit, target: Target) -> Action:
    """Deny what surely reaches the denied path, and ask about the rest."""
    place, kind = target.place, target.access.kind
    if kind is Kind.USE and rule.key in _ONLY_CHANGES:
        return Action.ASK  # an unfamiliar program may only read it
    # Reading a tree of the project is too often harmless to refuse outright.
    takes_all = place.is_removed or (kind is Kind.READ and place.is_outside and not rule.is_extended)
    is_sure = hit.relation is Relation.HOLDS and takes_all and is_known(place.pattern)
    return Action.DENY if is_sure or hit.relation is Relation.IS_IN else Action.ASK
