"""Object to a path that lies outside the root or holds credentials, unless the settings allow it."""

from functools import cached_property

from permgate.policy.approvals.grants import Grants
from permgate.policy.context import Context
from permgate.policy.decision import Action, Need, Objection, Remedy, Severity, needs_write, stricter
from permgate.policy.inspection import Hit, Relation, Target
from permgate.policy.names import is_deep
from permgate.policy.rules.credentials import are_at_stake, credentials_of
from permgate.policy.rules.defaults import Defaults
from permgate.policy.rules.unknown import tied_to_call
from permgate.policy.settings.entries import located
from permgate.policy.settings.merge import ALLOWANCES, Settings
from permgate.storage import floor_file
from permgate.values import is_known, shown


class Outside:
    def __init__(self, context: Context, settings: Settings) -> None:
        self._context, self._settings = context, settings
        self._defaults = Defaults(context, settings)

    @cached_property
    def _allowances(self) -> Grants:
        grants = Grants()
        for key, allowed in ALLOWANCES.items():
            for entry in self._settings.lists[key]:
                kinds = allowed if entry.source == floor_file() else allowed - self._settings.locked_kinds
                for each in located([entry], self._context, is_guard=False):
                    grants.add(each, kinds)
        return grants

    def objection(self, target: Target, boundary: str | None) -> Objection | None:
        """`boundary` is the root or work tree that the target lies outside of, if it does."""
        access, place = target.access, target.place
        hits = credentials_of(self._context).reached(target)
        action = self._settings.outside(needs_write(access)) if boundary else Action.PASS
        if boundary and not place.is_outside and self._settings.is_on("worktrees"):
            # A subagent has left its work tree, but is still in the root. `outside_write` isn't about that.
            action = Action.ASK
        if action is Action.PASS and not hits:
            return None
        need = tied_to_call(_need(target, hits, action), target.inspection.analysis, access)
        if (place.is_outside and self._defaults.cover(need, access)) or self._allowances.cover(
            need, self._context.filesystem
        ):
            return None
        why, severity = f", outside {boundary}" if boundary else "", target.severity
        if hits:
            action = stricter(action, Action.ASK)
            severity = Severity.CREDENTIALS if are_at_stake(hits, access) else severity
            why += _about_credentials(hits[0])
        remedy = Remedy.INSTALL_IT_HERE if place.is_installed and needs_write(access) else Remedy.ALLOW_IT
        return target.objection(action, severity, why, remedy, need)


def _need(target: Target, hits: list[Hit], action: Action) -> Need:
    pattern, reach = target.place.pattern, target.access.reach
    if is_known(pattern):
        is_tree = reach.descends and target.context.may_be_directory(pattern)
    else:
        is_tree = reach.descends or target.is_any_file or is_deep(pattern)
    return Need(
        pattern,
        target.access.kind,
        opens_tree=is_tree and reach.opens,
        removes_tree=is_tree and target.place.is_removed,
        is_refused=action is Action.DENY,
        credentials=tuple(dict.fromkeys(hit.guarded for hit in hits)),
    )


def _about_credentials(hit: Hit) -> str:
    if hit.relation is Relation.IS_IN:
        return "; it is a place for credentials"
    return f"; it {hit.relation.value} {shown(hit.guarded)}, a place for credentials"
