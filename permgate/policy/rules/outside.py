"""Object to a place that lies outside the root or holds credentials, unless the settings allow it."""

from functools import cached_property

from permgate.policy.approvals.grants import Grants
from permgate.policy.context import Site
from permgate.policy.decision import Action, Grant, Need, Severity, stricter
from permgate.policy.guarded import Hit, Relation
from permgate.policy.inspection import Inspection
from permgate.policy.names import is_any_name, is_deep
from permgate.policy.objection import Objection, Remedy, needs_write, severity_of, use_of
from permgate.policy.rules.credentials import Credentials
from permgate.policy.rules.defaults import Defaults
from permgate.policy.settings.entries import PathPattern, located
from permgate.policy.settings.merge import ALLOWANCES, Settings
from permgate.results import Access, Place
from permgate.storage import floor_file
from permgate.values import is_known, shown


class Outside:
    def __init__(self, site: Site, settings: Settings) -> None:
        self._site, self._settings = site, settings
        self.credentials = Credentials(site)
        # Variables such as TMPDIR name what passes, so they too must not loosen a floor.
        self._defaults = Defaults(site, {} if settings.locked_kinds else site.environment, settings.is_on)

    @cached_property
    def _allowances(self) -> Grants:
        paths, patterns = [], []
        for key, allowed in ALLOWANCES.items():
            for entry in self._settings.lists[key]:
                kinds = allowed if entry.source == floor_file() else allowed - self._settings.locked_kinds
                for each in located([entry], self._site, is_guard=False):
                    if isinstance(each, PathPattern):
                        patterns.append((each, kinds))
                    else:
                        paths.append(Grant(each, kinds))
        return Grants(paths, patterns)

    def objection(
        self, inspection: Inspection, access: Access, place: Place, left: str | None
    ) -> Objection | None:
        """`left` is the root or work tree that the place lies outside of, if it does."""
        hits = self.credentials.reached(inspection, access, place)
        action = self._settings.outside(needs_write(access)) if left else Action.PASS
        if action is Action.PASS and not hits:
            return None
        need = self._need(access, place, hits, action)
        if self._allowances.cover(need) or (place.is_outside and self._defaults.cover(need, access)):
            return None
        problem = use_of(access, place) + (f", outside {left}" if left else "")
        severity = severity_of(access, place)
        if hits:
            action, severity = stricter(action, Action.ASK), Severity.CREDENTIALS
            problem += _about_credentials(hits[0])
        remedy = Remedy.INSTALL_IT_HERE if place.is_installed and needs_write(access) else Remedy.ALLOW_IT
        return Objection(action, severity, access, problem, remedy, place.path, need)

    def _need(self, access: Access, place: Place, hits: list[Hit], action: Action) -> Need:
        site, reach = self._site, access.reach
        if is_known(place.pattern):
            is_tree = site.may_be_directory(place.pattern) and reach.descends
        else:
            name = place.pattern.rpartition("/")[2]
            is_tree = is_any_name(name) or is_deep(place.pattern) or reach.descends
        removes_tree = place.is_removed and is_tree
        guarded = tuple(dict.fromkeys(hit.guarded for hit in hits))
        return Need(
            place.pattern, access.kind, is_tree and reach.opens, removes_tree, action is Action.DENY, guarded
        )


def _about_credentials(hit: Hit) -> str:
    if hit.relation is Relation.IS_IN:
        return "; it is a place for credentials"
    return f"; it {hit.relation.value} {shown(hit.guarded)}, a place for credentials"
