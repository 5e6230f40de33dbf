"""Decide flagged calls again with what the hook would have known by then: work trees and approvals."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from operator import itemgetter

from permgate.linting.call_context import CallContext
from permgate.linting.judging import JudgedCall
from permgate.linting.work_trees import WorkTrees
from permgate.paths.resolver import with_ancestors
from permgate.policy import Grant, Policy
from permgate.policy.catch_alls import is_catch_all
from permgate.transcripts import Outcome


def with_work_trees(calls: Iterable[JudgedCall], work_trees: WorkTrees) -> Iterator[JudgedCall]:
    @cache
    def policy_with(context: CallContext, main: str | None, linked: frozenset[str]) -> Policy:
        return context.load_policy(main_checkout=main, work_trees=linked)

    for call in calls:
        context, root = call.context, call.analysis.root
        paths = {path for access in call.decision.flagged for path in access.outside_paths}
        main, holding = work_trees.checkouts(root, paths)
        found = frozenset(
            checkout
            for checkout in holding
            # If the directory still exists, the policy has learned from the disk what it is.
            if not (context.resolver.exists(checkout) or is_catch_all(checkout, root, context.home))
            and not work_trees.is_added_later(checkout, call.session, call.number)
        )
        if found:
            call = call.decided_by(policy_with(context, main if main != root else None, found - {main}))
        yield call


def with_repeats(calls: Iterable[JudgedCall]) -> list[JudgedCall]:
    """Give the calls in their order, with the repeats marked."""
    sessions: dict[tuple[str, str], list[JudgedCall]] = {}
    for each in calls:
        sessions.setdefault(each.session, []).append(each)
    replayed = (each for session in sessions.values() for each in _replayed(session))
    return sorted(replayed, key=lambda each: each.number)


def _replayed(session: list[JudgedCall]) -> Iterator[JudgedCall]:
    # Subagents share their parent's approvals but have their own files, so only the times give the order.
    if all(each.recorded.time for each in session):
        session.sort(key=lambda each: each.recorded.time or 0)
    approved: dict[str, dict[Grant, int]] = {}  # by path, each with the position of the call that got it
    for position, each in enumerate(session):
        if each.is_flagged and (first := _first_to_cover(each, approved)) is not None:
            each = each._replace(repeat_of=session[first].number)
        elif each.is_flagged and each.recorded.outcome is not Outcome.REFUSED:
            for grant in each.decision.grants:
                approved.setdefault(grant.path, {}).setdefault(grant, position)
        yield each


def _first_to_cover(call: JudgedCall, approved: dict[str, dict[Grant, int]]) -> int | None:
    """Give the position of the approved call after which `call` would have passed."""
    around = {directory for need in call.decision.needs for directory in with_ancestors(need.pattern)}
    around.update(need.call for need in call.decision.needs)
    grants = sorted(
        (item for path in around & approved.keys() for item in approved[path].items()), key=itemgetter(1)
    )

    def passes_with(count: int) -> bool:
        return call.policy.approving(grant for grant, _ in grants[:count]).lifts(call.decision)

    if not grants or not passes_with(len(grants)):
        return None
    return grants[bisect_left(range(1, len(grants)), True, key=passes_with)][1]
