"""From a call and a policy to a decision. The hook, lint, `check` and `serve` all go through here."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from permgate.analyzer import analyze_in, analyze_uses
from permgate.clients.call import Call
from permgate.paths import Resolver
from permgate.policy import Action, Decision, Grant, Policy
from permgate.results import Access, Analysis, Span
from permgate.shell.record.summary import judged

if TYPE_CHECKING:
    from permgate.session import Session


class CheckedCall(NamedTuple):
    analysis: Analysis
    decision: Decision
    auto_approved: bool = False


def check_call(
    call: Call,
    policy: Policy,
    resolver: Resolver,
    env: Mapping[str, str] | None = None,
    *,
    lasting_shell: "Session | None" = None,
    scripts: Mapping[str, str] | None = None,
    added_directories: Callable[[], Sequence[str]] = tuple,
    approvals: Callable[[], Sequence[Grant]] = tuple,
) -> CheckedCall:
    """Analyse a call and decide it.

    A command starts in a new shell with the variables of `env`, unless it runs in a `lasting_shell`.
    `scripts` holds, by resolved path, the text of each file that the user asked to have checked.

    `added_directories` and `approvals` give what the user has opened for this session, in the client and by
    saying yes. Both are read from the disk, so they are called only when they could change the decision.
    """
    if call.command is None:
        analysis = analyze_uses(call.uses, call.root, call.cwd, resolver)
    elif lasting_shell:
        analysis = lasting_shell.analyze(call.command)
    else:
        analysis = analyze_in(
            call.command,
            call.root,
            call.cwd,
            env,
            resolver,
            errexit_applies=call.errexit_applies,
            shell=call.shell,
            catalog=policy.catalog,
            written=scripts,
        )
    if call.command is not None and call.uses:
        # These paths are in other arguments than the command, so they have no span in it.
        beside = analyze_uses(call.uses, call.root, call.cwd, resolver).accesses
        analysis = _with(analysis, (*analysis.accesses, *(each._replace(span=Span(0, 0)) for each in beside)))
    for script in scripts or ():
        analysis = _without_reading(script, analysis)

    decision = policy.decide(analysis, is_subagent=call.is_subagent)
    leaves_root = any(access.outside_paths for access in decision.flagged)
    if leaves_root and policy.settings.is_on("added_directories") and (added := added_directories()):
        policy = policy.allowing(write=added)
        decision = policy.decide(analysis, is_subagent=call.is_subagent)
    if decision.action is Action.ASK and (grants := approvals()):
        policy = policy.approving(grants)
        decision = policy.decide(analysis, is_subagent=call.is_subagent)
    may_approve = call.is_approvable and not scripts and decision.action is Action.PASS
    return CheckedCall(analysis, decision, may_approve and policy.auto_approves(analysis))


def _without_reading(script: str, analysis: Analysis) -> Analysis:
    """Drop the access to the script itself. The user asked what it does, wherever it lies."""
    kept = tuple(access for access in analysis.accesses if access.via or access.paths != (script,))
    return _with(analysis, kept)


def _with(analysis: Analysis, accesses: tuple[Access, ...]) -> Analysis:
    verdict, external_paths = judged(accesses)
    return analysis._replace(verdict=verdict, accesses=accesses, external_paths=external_paths)
