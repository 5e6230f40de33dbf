"""Decide flagged calls again with what the hook would have known by then: work trees and approvals."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from operator import itemgetter

from permgate.linting.call_context import Scenes
from permgate.linting.judging import Judged
from permgate.linting.work_trees import WorkTrees, lineage
from permgate.policy import Grant, Severity
from permgate.policy.catch_alls import is_catch_all
from permgate.transcripts import Outcome


def with_work_trees(calls: Iterable[Judged], trees: WorkTrees, scenes: Scenes) -> Iterator[Judged]:
    for each in calls:
        scene, root = each.staged.scene, each.analysis.root
        paths = {path for access in each.decision.flagged for path in access.outside_paths}
        main, holding = trees.checkouts(root, paths)
        found = frozenset(
            tree
            for tree in holding
            # Of a directory that is still there, the disk has told already.
            if not (scene.resolver.exists(tree) or is_catch_all(tree, root, scene.home))
            and not trees.is_yet_to_come(tree, each.session, each.number)
        )
        # What is that grave may rest on the commands, which are gone, and no work tree excuses it.
        if found and each.decision.severity not in (Severity.CREDENTIALS, Severity.DENIED):
            policy = scenes.policy_with(scene, main if main != root else None, found - {main})
            each = each._replace(policy=policy, decision=policy.decide(each.analysis))
        yield each


def with_repeats(calls: Iterable[Judged]) -> list[Judged]:
    """Give the calls in their order, with the repeats marked."""
    sessions: dict[tuple[str, str], list[Judged]] = {}
    for each in calls:
        sessions.setdefault(each.session, []).append(each)
    replayed = (each for session in sessions.values() for each in _replayed(session))
    return sorted(replayed, key=lambda each: each.number)


def _replayed(session: list[Judged]) -> Iterator[Judged]:
    # Subagents share their parent's approvals, but have files of their own.
    if all(each.staged.recorded.time for each in session):
        session.sort(key=lambda each: each.staged.recorded.time or 0)
    approved: dict[str, dict[Grant, int]] = {}  # by path, each with the position of the call that got it
    for position, each in enumerate(session):
        if each.is_flagged and (first := _first_to_cover(each, approved)) is not None:
            each = each._replace(repeat_of=session[first].number)
        elif each.is_flagged and each.staged.recorded.outcome is not Outcome.REFUSED:
            for grant in each.decision.grants:
                approved.setdefault(grant.path, {}).setdefault(grant, position)
        yield each


def _first_to_cover(call: Judged, approved: dict[str, dict[Grant, int]]) -> int | None:
    """Give the position of the approved call after which `call` would have passed."""
    around = {directory for need in call.decision.needs for directory in lineage(need.pattern)}
    grants = sorted(
        (item for path in around & approved.keys() for item in approved[path].items()), key=itemgetter(1)
    )

    def passes_with(count: int) -> bool:
        return call.policy.approving(grant for grant, _ in grants[:count]).lifts(call.decision)

    if not grants or not passes_with(len(grants)):
        return None
    return grants[bisect_left(range(1, len(grants)), True, key=passes_with)][1]
