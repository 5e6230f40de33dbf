"""Make a decision of the objections, and put it into words: what is wrong, and what would settle it."""

import re
from collections.abc import Iterable

from permgate.policy.advice import LONGEST_SHOWN, MOST_NAMED, lasting_advice
from permgate.policy.approvals.scope import grant_for
from permgate.policy.context import Context
from permgate.policy.decision import (
    STRICTNESS,
    Action,
    Decision,
    Extent,
    Grant,
    Objection,
    Severity,
)
from permgate.policy.settings.merge import Settings
from permgate.printable import printable
from permgate.results import Kind
from permgate.values import shown

_MOST_GRANTS = 200
_ORDER = {severity: rank for rank, severity in enumerate(Severity)}
_USES = {Kind.WRITE: "writing", Kind.EXEC: "running"}
_INSTEAD = "Find another way inside the project, or ask the user."


def decision_for(objections: list[Objection], context: Context, settings: Settings) -> Decision:
    # Among equals, an objection that no allowance lifts comes first. The advice is about the first, and
    # would otherwise seem to settle the whole call.
    objections.sort(key=lambda each: (-STRICTNESS[each.action], _ORDER[each.severity], each.need is not None))
    action = objections[0].action
    worst = min(objections, key=lambda each: _ORDER[each.severity])
    problem = _problem(objections, worst, context.root)
    advice, advice_to_user = lasting_advice(objections, context, settings)
    grants = _grants(objections, context) if action is Action.ASK and settings.remember else ()
    needs = tuple(each.need for each in objections if each.need)
    return Decision(
        action,
        f"{problem}\n{advice}",
        tuple({id(each.access): each.access for each in objections}.values()),
        worst.severity,
        grants,
        prompt=_with_tildes(f"{problem}\n{_what_a_yes_covers(grants)}\n{advice_to_user}", context.home),
        refusal=f"{problem}. {_INSTEAD}\n{advice}",
        needs=needs if len(needs) == len(objections) else (),
    )


def without_what_a_yes_covers(prompt: str) -> str:
    """Drop the second of a prompt's three lines."""
    return "\n".join(prompt.split("\n")[::2])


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
    return printable(
        text if len(text) <= LONGEST_SHOWN else f"{text[: LONGEST_SHOWN // 2]}…{text[-LONGEST_SHOWN // 2 :]}"
    )


def _grants(objections: list[Objection], context: Context) -> tuple[Grant, ...]:
    """Give what a yes would cover."""
    asked_every_time = {each.path for each in objections if each.need is None}
    grants = [
        grant_for(each.need, context) if each.need and each.path not in asked_every_time else None
        for each in objections[:_MOST_GRANTS]
    ]
    # The same call is covered only if nothing else in it would be asked about again.
    is_settled = all(grants) and len(grants) == len(objections)
    return _distinct(grant for grant in grants if grant and (is_settled or grant.extent is not Extent.CALL))


def _distinct(grants: Iterable[Grant]) -> tuple[Grant, ...]:
    """Leave out a grant if another for the same path has all its kinds of use, and more."""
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
    uses = list(dict.fromkeys(_clipped(described(grant)) for grant in grants))
    more = f" and {len(uses) - MOST_NAMED} more" if len(uses) > MOST_NAMED else ""
    return f"A yes covers, for the rest of this session: {', '.join(uses[:MOST_NAMED])}{more}."


def described(grant: Grant) -> str:
    if grant.extent is Extent.CALL:
        return "this same call"
    uses = ["reading", *(use for kind, use in _USES.items() if kind in grant.kinds)]
    text = f"{' and '.join(uses)} {shown(grant.path)}{' itself' * (grant.extent < Extent.TREE)}"
    may_change = Kind.USE in grant.kinds and Kind.WRITE not in grant.kinds
    return f"{text} (also with programs that may change it)" if may_change else text


def _with_tildes(text: str, home: str) -> str:
    """Shorten the paths in the home directory. A quoted one stays, since the shell wouldn't expand it."""
    return re.sub(rf"(?<![^\s(]){re.escape(home)}(?![^\s/,;)])", "~", text) if home != "/" else text
