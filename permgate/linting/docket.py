"""Stream a run's calls through the judges, and hold on only to those that may be listed."""

from collections.abc import Iterable, Iterator, Sequence

from permgate.linting.call_context import Scenes
from permgate.linting.judging import Judged, Staged, judge
from permgate.linting.replay import with_work_trees
from permgate.linting.tally import Tally
from permgate.linting.work_trees import WorkTrees
from permgate.linting.workers import Workers
from permgate.transcripts import Found, Outcome, RecordedCall, Transcript


class Docket:
    def __init__(self, transcripts: Sequence[Transcript], scenes: Scenes, earliest: float | None) -> None:
        self.has_calls = False
        """Whether any call could be judged, even if it is too old to count."""
        self._transcripts, self._scenes, self._earliest = transcripts, scenes, earliest

    def judge(self, found: Iterable[Found], workers: Workers, tally: Tally) -> list[Judged]:
        """Count the calls that won't be listed, and give the others."""
        trees = WorkTrees(checkouts for each in self._transcripts for checkouts in each.work_trees)
        count = sum(len(each.calls) for each in self._transcripts)
        judgements = judge(self._staged(found), count, workers, all_calls=tally.all_calls)
        kept = []
        for number, (staged, (verdict, decision, analysis, added, commands)) in enumerate(judgements, 1):
            recorded = staged.recorded
            if not self._is_recent(recorded):
                continue
            if analysis is None:
                tally.count(staged, verdict)
                continue
            kept.append(judged := Judged(number, staged, analysis, staged.scene.policy, decision))
            # Where several commands failed as a whole, git may well have done its part.
            has_failed = recorded.outcome is Outcome.FAILED and commands == 1
            if not has_failed and recorded.outcome is not Outcome.REFUSED:
                for each in added:
                    trees.add(each, judged.session, number)
        return list(with_work_trees(kept, trees, self._scenes))

    def _staged(self, found: Iterable[Found]) -> Iterator[Staged]:
        positions = {id(each): position for position, each in enumerate(self._transcripts)}
        for recorded, transcript in found:
            if scene := self._scenes.of(recorded, transcript):
                self.has_calls = True
                # A shell that lasts owes its state to older calls too.
                if recorded.terminal or self._is_recent(recorded):
                    yield Staged(recorded, scene, positions[id(transcript)])

    def _is_recent(self, recorded: RecordedCall) -> bool:
        return self._earliest is None or recorded.time is None or recorded.time >= self._earliest
