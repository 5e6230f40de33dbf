"""Put recorded calls through the analyzer and the policy, a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

from permgate.linting.call_context import Scene
from permgate.linting.work_trees import Added, added_by
from permgate.linting.workers import Workers
from permgate.policy import Decision, Policy
from permgate.results import Analysis, Verdict
from permgate.session import Session
from permgate.transcripts import Outcome, RecordedCall

_SECONDS_A_CALL = 2e-4
_SMALLEST_BATCH = 50
_LARGEST_BATCH = 2000
_EXIT_CODES = {Outcome.RAN: 0, Outcome.FAILED: 1}


class Staged(NamedTuple):
    """A call with its surroundings."""

    recorded: RecordedCall
    scene: Scene
    transcript: int
    """Its position among the run's."""


class Judgement(NamedTuple):
    verdict: Verdict
    decision: Decision
    analysis: Analysis | None = None
    """None for a call that won't be listed."""
    work_trees: tuple[Added, ...] = ()
    commands: int = 0
    """How many simple commands it has."""


class Judged(NamedTuple):
    """A call that may be listed."""

    number: int
    staged: Staged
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
        return self.staged.scene.client, self.staged.recorded.session


def judge(
    calls: Iterable[Staged], count: int, workers: Workers, *, all_calls: bool
) -> Iterator[tuple[Staged, Judgement]]:
    """Give each call's judgement, in order. There are about `count` of them."""
    batches = _batches(calls, count, workers.width)
    function = partial(_judge_batch, all_calls)
    return workers.stream("Judging", function, batches, count, count * _SECONDS_A_CALL)


def _batches(calls: Iterable[Staged], left: int, width: int) -> Iterator[list[Staged]]:
    """They start large, and shrink so that the workers end together."""
    batch: list[Staged] = []
    lasting = None
    for each in calls:
        is_full = len(batch) >= _LARGEST_BATCH or len(batch) >= max(left / (2 * width), _SMALLEST_BATCH)
        # A shell that lasts needs its earlier calls, so no batch ends within its transcript.
        if is_full and each.transcript != lasting:
            yield batch
            batch, left = [], left - len(batch)
        batch.append(each)
        if each.recorded.terminal:
            lasting = each.transcript
    if batch:
        yield batch


@lru_cache(maxsize=256)
def _first_copy(scene: Scene) -> Scene:
    """A worker gets a new copy with each batch, but the first has its policy's tables built already."""
    return scene


def _judge_batch(all_calls: bool, batch: Sequence[Staged]) -> list[Judgement]:
    shells: dict[tuple[int, str], Session] = {}
    known: dict[tuple[object, ...], Judgement] = {}
    unlisted: dict[Verdict, Judgement] = {}

    def judgement_of(analysis: Analysis, scene: Scene) -> Judgement:
        verdict, decision, trees = analysis.verdict, scene.policy.decide(analysis), added_by(analysis)
        if all_calls or decision.flagged or trees:
            # These are held until the run ends, so they lose what no report shows.
            kept = analysis._replace(command="", commands=(), external_paths=(), final_cwds=())
            return Judgement(
                verdict, decision._replace(prompt="", refusal=""), kept, trees, len(analysis.commands)
            )
        # Most calls pass, and one shared object is nearly free to send back.
        return unlisted.setdefault(verdict, Judgement(verdict, decision))

    judgements = []
    for recorded, copy, transcript in batch:
        scene = _first_copy(copy)
        if recorded.terminal:
            if (terminal := (transcript, recorded.terminal)) not in shells:
                shells[terminal] = scene.open_shell(recorded.call)
            judgements.append(judgement_of(_run_in(shells[terminal], recorded, scene), scene))
            continue
        # Agents repeat themselves, so equal calls are judged once.
        call = recorded.call
        if (key := (scene.token, call.command, call.uses, call.cwd, call.shell)) not in known:
            known[key] = judgement_of(scene.analyze(recorded), scene)
        judgements.append(known[key])
    return judgements


def _run_in(shell: Session, recorded: RecordedCall, scene: Scene) -> Analysis:
    call, here = recorded.call, shell.analyze(":")
    # A needless `cd` would change where `cd -` leads.
    if recorded.cwd_is_recorded and (here.final_cwd_unknown or here.final_cwds != (call.cwd,)):
        shell.ran(shell.analyze(["cd", call.cwd]), exit_code=0)
    if call.command is None:
        return scene.analyze(
            recorded if recorded.cwd_is_recorded else replace(recorded, call=call._replace(cwd=here.cwd))
        )
    analysis = shell.analyze(call.command)
    if recorded.outcome is not Outcome.REFUSED:
        shell.ran(analysis, exit_code=recorded.exit_code or _EXIT_CODES.get(recorded.outcome))
    return analysis
