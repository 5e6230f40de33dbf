"""Object to a place that is under `deny` or `ask`, or to a tree that holds one."""

from permgate.policy.context import Site
from permgate.policy.decision import Action, Severity
from permgate.policy.guarded import Guarded, Hit, Relation
from permgate.policy.inspection import Inspection
from permgate.policy.objection import Objection, Remedy, severity_of, use_of
from permgate.policy.settings.entries import located
from permgate.policy.settings.merge import Settings
from permgate.results import Access, Kind, Place
from permgate.values import is_known


class Denials:
    def __init__(self, site: Site, settings: Settings) -> None:
        self.denied = Guarded(site, located(settings.lists["deny"], site, is_guard=True))
        self.asked = Guarded(site, located(settings.lists["ask"], site, is_guard=True))

    def objection(self, inspection: Inspection, access: Access, place: Place) -> Objection | None:
        if hit := self._first_hit(self.denied, inspection, access, place):
            is_in = hit.relation in (Relation.IS_IN, Relation.MAY_BE_IN)
            # Reading a tree of the project is too often harmless to refuse outright.
            is_whole = place.is_removed or (access.kind is Kind.READ and place.is_outside)
            is_sure = hit.relation is Relation.HOLDS and is_whole and is_known(place.pattern)
            action = Action.DENY if is_sure or hit.relation is Relation.IS_IN else Action.ASK
            problem = f"{use_of(access, place)}, which {hit.relation.value} the denied path {hit.guarded}"
            remedy = Remedy.LIFT_THE_DENIAL if is_in else Remedy.LEAVE_IT_OUT
            return Objection(action, Severity.DENIED, access, problem, remedy, place.path)
        if hit := self._first_hit(self.asked, inspection, access, place):
            problem = f"{use_of(access, place)}, which {hit.relation.value} {hit.guarded}, listed under `ask`"
            severity = severity_of(access, place)
            return Objection(Action.ASK, severity, access, problem, Remedy.ASKED_EVERY_TIME, place.path)
        return None

    def _first_hit(
        self, guarded: Guarded, inspection: Inspection, access: Access, place: Place
    ) -> Hit | None:
        if not guarded:
            return None
        if named := guarded.named(access, place):
            return min(named, key=lambda hit: hit.relation is not Relation.IS_IN)
        if place.is_removed:
            # The command may put the guarded file there first, so it needn't exist.
            if (
                is_known(place.pattern)
                and access.reach.descends
                and (above := guarded.by_name(place.pattern))
            ):
                return above[0]
        elif not access.reach.opens and access.kind is not Kind.WRITE:
            return None  # names are no secret
        return next(guarded.held(inspection, access, place), None)
