"""Object to a path that is under `deny` or `ask`, or to a tree that holds one."""

from permgate.policy.context import Context
from permgate.policy.decision import Action, Objection, Remedy, Severity
from permgate.policy.guarded import Guarded
from permgate.policy.inspection import Hit, Relation, Target
from permgate.policy.settings.entries import located
from permgate.policy.settings.merge import Settings
from permgate.results import Kind
from permgate.values import is_known


class Denials:
    def __init__(self, context: Context, settings: Settings) -> None:
        self._denied = Guarded(located(settings.lists["deny"], context, is_guard=True))
        self._asked = Guarded(located(settings.lists["ask"], context, is_guard=True))

    def objection(self, target: Target) -> Objection | None:
        if hit := _first_hit(self._denied, target):
            why = f", which {hit.relation.value} the denied path {hit.guarded}"
            is_in = hit.relation in (Relation.IS_IN, Relation.MAY_BE_IN)
            remedy = Remedy.LIFT_THE_DENIAL if is_in else Remedy.LEAVE_IT_OUT
            return target.objection(_action_for(hit, target), Severity.DENIED, why, remedy)
        if hit := _first_hit(self._asked, target):
            why = f", which {hit.relation.value} {hit.guarded}, listed under `ask`"
            return target.objection(Action.ASK, target.severity, why, Remedy.ASKED_EVERY_TIME)
        return None


def _action_for(hit: Hit, target: Target) -> Action:
    """Deny what surely reaches the denied path, and ask about the rest."""
    place = target.place
    # Reading a tree of the project is too often harmless to refuse outright.
    takes_all = place.is_removed or (target.access.kind is Kind.READ and place.is_outside)
    is_sure = hit.relation is Relation.HOLDS and takes_all and is_known(place.pattern)
    return Action.DENY if is_sure or hit.relation is Relation.IS_IN else Action.ASK


def _first_hit(guarded: Guarded, target: Target) -> Hit | None:
    if not guarded:
        return None
    if named := guarded.named(target):
        return min(named, key=lambda hit: hit.relation is not Relation.IS_IN)
    if target.place.is_removed:
        # The command may put the guarded file there first, so it needn't exist.
        if target.is_whole_tree and (held := guarded.by_name(target.place.pattern)):
            return held[0]
    elif not target.access.reach.opens and target.access.kind is not Kind.WRITE:
        return None  # only names are read, and they are no secret
    return next(guarded.held(target), None)
