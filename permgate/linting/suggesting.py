"""Propose the few narrow allowances that would remove most prompts."""

import os
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from permgate.linting.destinations import narrow_ancestor
from permgate.linting.judging import NEVER_LIFTED, JudgedCall
from permgate.linting.lint_report import Allowance, Suggestions
from permgate.linting.replay import with_repeats
from permgate.paths import within
from permgate.policy import Policy
from permgate.policy.decision import Permission
from permgate.policy.names import known_directory

_MOST_ALLOWANCES = 5
_MOST_DESTINATIONS = 200
_MOST_CANDIDATES = 100


class _Use(NamedTuple):
    """A path that a call needs a permission for."""

    path: str
    permission: Permission
    widest: str
    """The widest directory that may be proposed for it."""


class _Want(NamedTuple):
    """An allowance that would help a call to pass."""

    destination: str
    permission: Permission


class _Wanting(NamedTuple):
    call: JudgedCall
    wants: dict[_Want, list[str]]
    """Each with the paths that it is for. Empty if no safe allowance would make the call pass."""


def suggest(calls: Sequence[JudgedCall]) -> Suggestions:
    flagged = [call for call in calls if call.is_flagged]
    wanting = _with_wants(flagged)
    # A prompt is removed only if all its repeats are. Otherwise the first repeat left would prompt instead.
    unavoidable = {_prompt_of(call) for call, wants in wanting if not wants}
    chosen = _most_useful([each for each in wanting if _prompt_of(each.call) not in unavoidable])
    served = [each for each in wanting if each.wants and not _unmet(each.wants, chosen)]
    proposed = [_allowance(want, chosen, served) for want in chosen]
    proposed = [each for each in proposed if not any(_includes(other, each) for other in proposed)]
    allowances, left = [], flagged
    for allowance in proposed:
        after = _left_after(allowance, left)
        removes, prompts = _shell_calls(left) - _shell_calls(after), _prompts(left) - _prompts(after)
        # An allowance can add prompts: it removes a call whose yes had covered other calls too.
        if prompts >= 0:
            allowances.append(allowance._replace(removes=removes, prompts=prompts))
            left = after
    return Suggestions(_shell_calls(flagged), _shell_calls(left), tuple(allowances))


def _shell_calls(calls: list[JudgedCall]) -> int:
    return sum(call.recorded.is_shell for call in calls)


def _prompts(calls: list[JudgedCall]) -> int:
    return sum(call.repeat_of is None for call in calls)


def _prompt_of(call: JudgedCall) -> int:
    return call.repeat_of or call.number


def _with_wants(flagged: Sequence[JudgedCall]) -> list[_Wanting]:
    may_propose = cache(Policy.may_propose)
    uses = [list(_uses(call)) for call in flagged]
    # It is slow to find out whether a destination is safe, and only a much visited one can be chosen.
    visits = Counter(use.widest for each in uses for use in each)
    popular = dict(visits.most_common(_MOST_DESTINATIONS))
    return [
        _Wanting(call, _wants(call, own, may_propose) if all(use.widest in popular for use in own) else {})
        for call, own in zip(flagged, uses, strict=True)
    ]


def _uses(call: JudgedCall) -> Iterator[_Use]:
    root, home = call.analysis.root, call.context.home
    # Where a floor sets the action, the user's allowances count for nothing.
    is_locked = any(need.kind in call.policy.settings.locked_kinds for need in call.decision.needs)
    if call.decision.severity not in NEVER_LIFTED and not is_locked and root.isprintable():
        for need in call.decision.needs:
            path = known_directory(need.pattern)
            yield _Use(path, Permission.for_kind(need.kind), narrow_ancestor(path, root, home) or path)


def _wants(call: JudgedCall, uses: list[_Use], may_propose: Callable[..., bool]) -> dict[_Want, list[str]]:
    wants: dict[_Want, list[str]] = {}
    for path, permission, widest in uses:
        write = permission is Permission.WRITE
        if not may_propose(call.policy, path, write=write):
            return {}
        # If the wider directory holds credentials too, only the path itself may be proposed.
        destination = widest if may_propose(call.policy, widest, write=write) else path
        wants.setdefault(_Want(destination, permission), []).append(path)
    return wants


def _meets(granted: _Want, want: _Want) -> bool:
    return granted.destination == want.destination and granted.permission >= want.permission


def _unmet(wants: Iterable[_Want], granted: Sequence[_Want]) -> frozenset[_Want]:
    """Give the wants that `granted` doesn't meet. For each destination, only the greatest is kept."""
    return frozenset(
        {
            want.destination: want
            for want in sorted(wants)
            if not any(_meets(each, want) for each in granted)
        }.values()
    )


def _most_useful(avoidable: list[_Wanting]) -> list[_Want]:
    """Choose allowances greedily: those that remove the most prompts each, and then the most calls.

    A call may need several allowances, so they are chosen in groups.
    """
    alike = Counter((frozenset(wants), call.repeat_of is None) for call, wants in avoidable)
    chosen: list[_Want] = []
    while True:
        calls: Counter[frozenset[_Want]] = Counter()
        prompts: Counter[frozenset[_Want]] = Counter()
        for (wants, is_prompt), count in alike.items():
            if group := _unmet(wants, chosen):
                calls[group] += count
                prompts[group] += count * is_prompt
        likeliest = sorted(calls, key=lambda each: (-prompts[each], -calls[each]))[:_MOST_CANDIDATES]
        gains = {
            group: [
                sum(counts[each] for each in likeliest if each <= group) / len(group)
                for counts in (prompts, calls)
            ]
            for group in likeliest
            if len(chosen) + len(group) <= _MOST_ALLOWANCES
        }
        best = max(gains, key=gains.__getitem__, default=None)
        # Once most calls pass, an allowance that would help only one more call isn't worth it.
        if best is None or (gains[best][1] <= 1 and calls.total() * 2 < len(avoidable)):
            return chosen
        chosen += sorted(best)


def _allowance(granted: _Want, chosen: list[_Want], served: list[_Wanting]) -> Allowance:
    """Narrow a want to the paths that its calls named, and to their project if they share one."""
    # An allowance to write also serves the calls that only read there, unless they have their own.
    lesser = [each.permission for each in chosen if each != granted and _meets(granted, each)]
    wants = [
        _Want(granted.destination, permission)
        for permission in Permission
        if max(lesser, default=-1) < permission <= granted.permission
    ]
    uses = {
        (call.context.root, path) for call, paths in served for want in wants for path in paths.get(want, ())
    }
    path, roots = os.path.commonpath([path for _, path in uses]), {root for root, _ in uses}
    root = roots.pop() if len(roots) == 1 else None
    write, runs = granted.permission is Permission.WRITE, granted.permission is Permission.EXEC
    flags = ["--write"] if write else ["--exec"] if runs else []
    words = ["permgate", "allow", path, *flags, *(["--root", root] if root else ["--global"])]
    return Allowance(path, write, root, 0, shlex.join(words), runs)


def _permission_of(allowance: Allowance) -> Permission:
    return Permission.WRITE if allowance.write else Permission.EXEC if allowance.exec else Permission.READ


def _includes(wide: Allowance, narrow: Allowance) -> bool:
    is_wider = _permission_of(wide) > _permission_of(narrow)
    return is_wider and within(wide.path, narrow.path) and wide.root in (None, narrow.root)


def _left_after(allowance: Allowance, flagged: list[JudgedCall]) -> list[JudgedCall]:
    """Replay the calls with the allowance, as lint would, and give those that are still flagged."""

    @cache
    def allowing(policy: Policy) -> Policy:
        paths = [allowance.path]
        return policy.allowing(paths, paths if allowance.write else (), paths if allowance.exec else ())

    def decided(call: JudgedCall) -> JudgedCall:
        if allowance.root not in (None, call.context.root):
            return call
        if any(within(allowance.path, path) for access in call.decision.flagged for path in access.paths):
            return call.decided_by(allowing(call.policy))
        return call._replace(policy=allowing(call.policy))

    return with_repeats(call._replace(repeat_of=None) for call in map(decided, flagged) if call.is_flagged)
