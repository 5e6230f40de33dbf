"""Make a decision of the objections, and put it into words: what is wrong, and what would settle it."""

import shlex
from collections.abc import Iterable

from permgate.paths import within
from permgate.paths.known import is_sensitive
from permgate.policy.approvals.scope import grant_for, may_propose
from permgate.policy.context import Context
from permgate.policy.decision import (
    STRICTNESS,
    Action,
    Decision,
    Extent,
    Grant,
    Need,
    Objection,
    Permission,
    Remedy,
    Severity,
)
from permgate.policy.names import known_directory
from permgate.policy.settings.merge import Settings
from permgate.printable import printable
from permgate.results import Kind
from permgate.values import shown

_LONGEST = 300
_MOST_NAMED = 4
_MOST_GRANTS = 200
_ORDER = {severity: rank for rank, severity in enumerate(Severity)}
_USES = {Kind.WRITE: "writing", Kind.EXEC: "running"}
_FLAGS = {Permission.READ: "", Permission.EXEC: " --exec", Permission.WRITE: " --write"}
_INSTEAD = "Find another way inside the project, or ask the user."


def decision_for(objections: list[Objection], context: Context, settings: Settings) -> Decision:
    # Among equals, one that no allowance lifts comes first. Otherwise the advice would seem to settle it all.
    objections.sort(key=lambda each: (-STRICTNESS[each.action], _ORDER[each.severity], each.need is not None))
    action = objections[0].action
    worst = min(objections, key=lambda each: _ORDER[each.severity])
    problem = _problem(objections, worst, context.root)
    advice = advice_to_agent = _advice(objections, context, settings)
    if action is Action.ASK and settings.remember:
        objections = _with_grants(objections, context)
        if objections[0].grant:
            advice_to_agent = _advice(objections, context, settings)
    grants = _distinct(each.grant for each in objections if each.grant)
    needs = tuple(each.need for each in objections if each.need)
    return Decision(
        action,
        f"{problem}\n{advice}",
        tuple({id(each.access): each.access for each in objections}.values()),
        worst.severity,
        grants,
        prompt=f"{problem}\n{_what_a_yes_covers(grants)}\n{advice}",
        refusal=f"{problem}. {_INSTEAD}\n{advice_to_agent}",
        needs=needs if len(needs) == len(objections) else (),
    )


def _problem(objections: list[Objection], worst: Objection, root: str) -> str:
    """State the first objection, and the worst if that is about credentials. Count the others."""
    named = objections[:1]
    if worst.severity is Severity.CREDENTIALS and worst is not named[0]:
        named.append(worst)
    others = len(_subjects(objections) - _subjects(named))
    return "; also ".join(_stated(each, root) for each in named) + (f" (and {others} more)" if others else "")


def _stated(objection: Objection, root: str) -> str:
    """Give the problem, and its line if it is in a file that the command runs."""
    problem = _clipped(objection.problem)
    for step in objection.access.via[-1:]:
        problem += f" ({_clipped(step.file.removeprefix(f'{root}/'))}, line {step.line})"
    return problem


def _subjects(objections: list[Objection]) -> set[str]:
    return {each.path or each.problem for each in objections}


def _clipped(text: str) -> str:
    text = shown(text)
    return printable(text if len(text) <= _LONGEST else f"{text[: _LONGEST // 2]}…{text[-_LONGEST // 2 :]}")


def _with_grants(objections: list[Objection], context: Context) -> list[Objection]:
    """Add to each objection what a yes to it would cover."""
    asked_every_time = {each.path for each in objections if each.need is None}
    return [
        each._replace(grant=grant_for(each.need, context))
        if each.need and each.path not in asked_every_time
        else each
        for each in objections[:_MOST_GRANTS]
    ] + objections[_MOST_GRANTS:]


def _distinct(grants: Iterable[Grant]) -> tuple[Grant, ...]:
    """Leave out each grant that another repeats with more kinds of use."""
    unique = dict.fromkeys(grants)
    return tuple(
        grant
        for grant in unique
        if not any(
            other.kinds > grant.kinds and other._replace(kinds=grant.kinds) == grant for other in unique
        )
    )


def _what_a_yes_covers(grants: tuple[Grant, ...]) -> str:
    if not grants:
        return "A yes covers only this call."
    uses = [_clipped(described(grant)) for grant in grants]
    more = f" and {len(uses) - _MOST_NAMED} more" if len(uses) > _MOST_NAMED else ""
    return f"A yes covers, for the rest of this session: {', '.join(uses[:_MOST_NAMED])}{more}."


def described(grant: Grant) -> str:
    uses = ["reading", *(use for kind, use in _USES.items() if kind in grant.kinds)]
    if Kind.USE in grant.kinds and Kind.WRITE not in grant.kinds:
        uses.append("letting unfamiliar programs use")
    return f"{' and '.join(uses)} {shown(grant.path)}{' itself' * (grant.extent < Extent.TREE)}"


def _advice(objections: list[Objection], context: Context, settings: Settings) -> str:
    """Say what would settle the first objections. If they have grants, say it for the session only."""
    first = objections[0]
    if first.need is None or first.remedy is not Remedy.ALLOW_IT:
        return first.remedy.value
    if first.need.kind in settings.locked_kinds and not first.grant:
        return Remedy.SET_BY_THE_MACHINE.value
    command = "permgate allow --session" if first.grant else "permgate allow"
    proposals = _proposals(objections[:_MOST_NAMED], context)
    if not proposals:
        permission = Permission.for_kind(first.need.kind)
        is_risky = is_sensitive(known_directory(first.need.pattern), write=permission is Permission.WRITE)
        remedy = Remedy.THINK_TWICE if is_risky else Remedy.ALLOW_IT
        return f"{remedy} {command} PATH{_FLAGS[permission]}"
    commands = " && ".join(
        f"{command} {shlex.join(path for path in proposals if proposals[path] is each)}{_FLAGS[each]}"
        for each in dict.fromkeys(proposals.values())
    )
    return f"To allow it{' for this session' * bool(first.grant)}, the user can run: {commands}"


def _proposals(objections: list[Objection], context: Context) -> dict[str, Permission]:
    """Give the paths to allow. There are none unless one of them settles the first objection."""
    proposals: dict[str, Permission] = {}
    for each in objections:
        if each.need and (path := _path_to_propose(each.need, each.grant, context)):
            permission = Permission.for_kind(each.need.kind)
            is_covered = any(within(top, path) and proposals[top] >= permission for top in proposals)
            # Credentials are covered only by an allowance that names them.
            if not is_covered or (each.need.credentials and path not in proposals):
                proposals[path] = permission
        elif not proposals:
            break
    return proposals


def _path_to_propose(need: Need, grant: Grant | None, context: Context) -> str | None:
    """Give what a yes would cover, else the path, if it is safe to propose and short enough to show."""
    paths = [*([grant.path] if grant and grant.extent is Extent.TREE else []), known_directory(need.pattern)]
    write = Permission.for_kind(need.kind) is Permission.WRITE
    return next((path for path in paths if len(path) <= _LONGEST and may_propose(path, context, write)), None)
