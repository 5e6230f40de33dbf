"""Put recorded calls through the gate, a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from permgate.clients.call import Call
from permgate.gate import CheckedCall, check_call
from permgate.linting.auto_approval import Approvable, approvable, can_approve_in
from permgate.linting.call_context import CallContext
from permgate.linting.work_trees import AddedWorkTree, added_by
from permgate.linting.workers import Workers
from permgate.policy import Decision, Policy, Severity
from permgate.results import Analysis, Verdict
from permgate.session import Session
from permgate.transcripts import Outcome, RecordedCall

NEVER_LIFTED = (Severity.CREDENTIALS, Severity.DENIED)
"""No allowance or work tree makes a call with one of these pass."""

_SECONDS_A_CALL = 2e-4
_MOST_REMEMBERED = 4096
_EXIT_CODES = {Outcome.RAN: 0, Outcome.FAILED: 1}


class CallInContext(NamedTuple):
    recorded: RecordedCall
    context: CallContext
    transcript: int
    """The position of its transcript among those of the run."""


class Judgement(NamedTuple):
    """What a worker sends back for a call that may be listed. For any other, it sends only the verdict."""

    analysis: Analysis
    decision: Decision
    added_work_trees: tuple[AddedWorkTree, ...]
    command_count: int


Result = tuple[Judgement | Verdict, Approvable | None]


class Wanted(NamedTuple):
    """What a run needs besides its flagged calls."""

    all_calls: bool
    command_rules: bool
    """Whether to find the `commands.allow` rules that would approve each call."""


class JudgedCall(NamedTuple):
    """A call that may be listed."""

    number: int
    recorded: RecordedCall
    context: CallContext
    transcript: int
    analysis: Analysis
    """Without its commands."""
    policy: Policy
    decision: Decision
    repeat_of: int | None = None
    accepted: bool = False

    @property
    def is_flagged(self) -> bool:
        return bool(self.decision.flagged) and not self.accepted

    @property
    def session(self) -> tuple[str, str]:
        return self.context.client, self.recorded.session

    def decided_by(self, policy: Policy) -> "JudgedCall":
        """Decide again, by a policy that allows more."""
        # The analysis gets its text back, since a yes may cover only the very same call.
        analysis = self.analysis._replace(command=self.recorded.call.command or "")
        decision = policy.decide(analysis, is_subagent=bool(self.recorded.subagent))
        # Such a severity may come from the analysis's commands, which weren't kept. It must not get lost.
        if self.decision.severity in NEVER_LIFTED and decision.severity is not self.decision.severity:
            decision = self.decision
        return self._replace(policy=policy, decision=decision)


def judge(
    calls: Iterable[CallInContext], count: int, workers: Workers, wanted: Wanted
) -> Iterator[tuple[CallInContext, Result]]:
    """Give each call with its result, in order. There are at most `count` of them."""
    function = partial(_judge_batch, wanted)
    return workers.map("Judging", function, calls, [_SECONDS_A_CALL] * count, _continues_a_shell)


def _continues_a_shell(batch: list[CallInContext], call: CallInContext) -> bool:
    """A call in a lasting shell depends on the calls before it, so its transcript stays in one batch."""
    return any(each.recorded.terminal and each.transcript == call.transcript for each in reversed(batch))


@lru_cache(maxsize=256)
def _first_copy(context: CallContext) -> CallContext:
    """Each batch brings a worker a new copy of a context. Keep the first, whose policy has warm caches."""
    return context


def _judge_batch(wanted: Wanted, batch: Sequence[CallInContext]) -> list[Result]:
    shells: dict[tuple[int, str], Session] = {}
    results = []
    for recorded, copy, transcript in batch:
        context = _first_copy(copy)
        call = context.completed(recorded)
        if not recorded.terminal:
            results.append(_judge_alone(call, context, wanted))
            continue
        if (terminal := (transcript, recorded.terminal)) not in shells:
            shells[terminal] = context.open_shell(call)
        results.append(_result(call, _check_in(shells[terminal], call, recorded, context), context, wanted))
    return results


@lru_cache(maxsize=_MOST_REMEMBERED)
def _judge_alone(call: Call, context: CallContext, wanted: Wanted) -> Result:
    """Agents repeat themselves, so the results are remembered. They must depend on the arguments alone."""
    return _result(call, _checked(call, context), context, wanted)


def _checked(call: Call, context: CallContext, shell: Session | None = None) -> CheckedCall:
    # `_result` works out what each level would approve, so the gate needn't do so for the one that is set.
    call = call._replace(is_approvable=False)
    return check_call(call, context.policy, context.resolver, context.env, lasting_shell=shell)


def _check_in(shell: Session, call: Call, recorded: RecordedCall, context: CallContext) -> CheckedCall:
    """Check a call that ran in a lasting shell, and leave the shell as the call did."""
    here = shell.analyze(":")
    if not recorded.cwd_is_recorded:
        call = call._replace(cwd=here.cwd)
    elif here.final_cwd_unknown or here.final_cwds != (call.cwd,):
        # Move the shell only if it is elsewhere, since a needless `cd` would change where `cd -` leads.
        shell.ran(shell.analyze(["cd", call.cwd]), exit_code=0)
    checked = _checked(call, context, shell)
    if call.command is not None and recorded.outcome is not Outcome.REFUSED:
        shell.ran(checked.analysis, exit_code=recorded.exit_code or _EXIT_CODES.get(recorded.outcome))
    return checked


def _result(call: Call, checked: CheckedCall, context: CallContext, wanted: Wanted) -> Result:
    approval = None
    if call.is_approvable and can_approve_in(context.client) and not checked.decision.flagged:
        approval = approvable(checked.analysis, context.policy, try_rules=wanted.command_rules)
    return _reduced(checked, wanted.all_calls), approval


def _reduced(checked: CheckedCall, all_calls: bool) -> Judgement | Verdict:
    """Results are held until the run ends, so they keep only what a report may show."""
    analysis, decision = checked.analysis, checked.decision
    work_trees = added_by(analysis)
    if not (all_calls or decision.flagged or work_trees):
        return analysis.verdict
    kept = analysis._replace(command="", commands=(), external_paths=(), final_cwds=())
    return Judgement(kept, decision._replace(prompt="", refusal=""), work_trees, len(analysis.commands))
