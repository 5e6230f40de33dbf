"""Make a decision of the objections, and put it into words: what is wrong, and what would settle it."""

import shlex
from collections.abc import Iterable

from permgate.paths import within
from permgate.policy.approvals.scope import grant_for, is_safe_to_propose
from permgate.policy.decision import READING, STRICTNESS, Action, Decision, Extent, Grant, Need, Severity
from permgate.policy.judge import Judge
from permgate.policy.names import known_directory
from permgate.policy.objection import Objection, Remedy
from permgate.printable import printable
from permgate.results import Kind
from permgate.values import shown

_LONGEST = 300
_MOST_NAMED = 4
_MOST_GRANTS = 200
_ORDER = {severity: rank for rank, severity in enumerate(Severity)}
_USES = {Kind.WRITE: "writing", Kind.EXEC: "running"}
_INSTEAD = "Find another way inside the project, or ask the user."


def decision_for(objections: list[Objection], judge: Judge) -> Decision:
    # Among equals, what no allowance settles comes first, lest the remedy seem to settle it all.
    objections.sort(key=lambda each: (-STRICTNESS[each.action], _ORDER[each.severity], each.need is not None))
    first = objections[0]
    worst = min(objections, key=lambda each: _ORDER[each.severity])
    problem = _stated(first, judge.site.root)
    named = [first]
    if worst.severity is Severity.CREDENTIALS and worst is not first:
        problem += f"; also {_stated(worst, judge.site.root)}"
        named.append(worst)
    if others := len(_subjects(objections) - _subjects(named)):
        problem += f" (and {others} more)"

    grants = _grants(objections, judge) if first.action is Action.ASK else {}
    remedy = _remedy(objections, judge, {})
    for_session = _remedy(objections, judge, grants) if id(first) in grants else remedy
    distinct = _distinct(grants.values())
    needs = tuple(each.need for each in objections if each.need)
    return Decision(
        first.action,
        f"{problem}\n{remedy}",
        tuple({id(each.access): each.access for each in objections}.values()),
        worst.severity,
        distinct,
        prompt=f"{problem}\n{_what_a_yes_covers(distinct)}\n{remedy}",
        refusal=f"{problem}. {_INSTEAD}\n{for_session}",
        needs=needs if len(needs) == len(objections) else (),
    )


def _stated(objection: Objection, root: str) -> str:
    """Give the problem, and its line if it is in a file that the command runs."""
    problem = _clipped(objection.problem)
    for file, line in objection.access.via[-1:]:
        problem += f" ({_clipped(file.removeprefix(f'{root}/'))}, line {line})"
    return problem


def _subjects(objections: list[Objection]) -> set[str]:
    return {each.path or each.problem for each in objections}


def _clipped(text: str) -> str:
    text = shown(text)
    return printable(text if len(text) <= _LONGEST else f"{text[: _LONGEST // 2]}…{text[-_LONGEST // 2 :]}")


def _grants(objections: list[Objection], judge: Judge) -> dict[int, Grant]:
    """Give what a yes covers, by the `id` of each objection that it lifts."""
    if not judge.settings.values["remember"].value:
        return {}
    every_time = {each.path for each in objections if each.need is None}
    return {
        id(each): grant
        for each in objections[:_MOST_GRANTS]
        if each.need
        and each.path not in every_time
        and (grant := grant_for(each.need, judge.site, judge.outside.credentials))
    }


def _distinct(grants: Iterable[Grant]) -> tuple[Grant, ...]:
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


def _remedy(objections: list[Objection], judge: Judge, grants: dict[int, Grant]) -> str:
    """Give the `allow` command that settles the first objections: for the session if there are `grants`."""
    first, command = objections[0], "permgate allow --session" if grants else "permgate allow"
    if first.need is None or first.remedy is not Remedy.ALLOW_IT:
        return first.remedy.value
    if first.need.kind in judge.settings.locked_kinds and not grants:
        return Remedy.SET_BY_THE_MACHINE.value
    flags: dict[str, str] = {}
    for each in objections[:_MOST_NAMED]:
        if each.need and (path := _proposal(each.need, grants.get(id(each)), judge)):
            flag = _flag(each.need.kind)  # the longer allows more
            is_covered = any(within(top, path) and len(flags[top]) >= len(flag) for top in flags)
            if not is_covered or (each.need.credentials and path not in flags):
                flags[path] = flag
        elif each is first:
            return first.remedy.replace("permgate allow", command) + _flag(first.need.kind)
    commands = " && ".join(
        f"{command} {shlex.join(path for path in flags if flags[path] == flag)}{flag}"
        for flag in dict.fromkeys(flags.values())
    )
    return f"To allow it{' for this session' * bool(grants)}, the user can run: {commands}"


def _proposal(need: Need, grant: Grant | None, judge: Judge) -> str | None:
    """Give what a yes would cover, else the path, if it is safe to propose and short enough to show."""
    paths = [*([grant.path] if grant and grant.extent is Extent.TREE else []), known_directory(need.pattern)]
    safe = (path for path in paths if is_safe_to_propose(path, judge.site, judge.outside.credentials))
    return next((path for path in safe if len(path) <= _LONGEST), None)


def _flag(kind: Kind) -> str:
    return "" if kind in READING else " --exec" if kind is Kind.EXEC else " --write"
