"""Add judged calls up into a report's lists and counts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime

from permgate.linting.auto_approval import Approvable, added_up
from permgate.linting.destinations import Destinations
from permgate.linting.judging import CallInContext, JudgedCall
from permgate.linting.lint_report import LintedCall, LintedSession, Report, Suggestions, Summary
from permgate.policy import Action, Decision
from permgate.results import Verdict
from permgate.transcripts import Skip, Transcript

_Key = tuple[str, str, str]
"""A session's id, client and root."""


class Tally:
    def __init__(self, transcripts: Sequence[Transcript], *, all_calls: bool) -> None:
        self._transcripts, self._all_calls = transcripts, all_calls
        self._destinations = Destinations()
        # Each session's counts, under the names of their fields in the report.
        self._counts: defaultdict[_Key, Counter[str]] = defaultdict(Counter)
        self._first_files: dict[_Key, int] = {}
        self.approvable: Counter[Approvable] = Counter()

    @property
    def skipped(self) -> tuple[Skip, ...]:
        return tuple(skip for transcript in self._transcripts for skip in transcript.skipped.values())

    def count(
        self, judged: CallInContext | JudgedCall, verdict: Verdict, *, passes: bool = True
    ) -> Counter[str]:
        """Count a call by its verdict, and give its session's counts."""
        recorded = judged.recorded
        key = (recorded.session, judged.context.client, recorded.call.root)
        self._first_files.setdefault(key, judged.transcript)
        counts = self._counts[key]
        counts["calls" if recorded.is_shell else "file_calls"] += 1
        if verdict is not Verdict.INSIDE:
            counts["escapes" if verdict is Verdict.ESCAPE else "unknown"] += recorded.is_shell
            counts["allowed_escapes"] += passes and verdict is Verdict.ESCAPE
        return counts

    def report(
        self,
        kept: list[JudgedCall],
        warnings: tuple[str, ...],
        suggestions: Suggestions | None,
        error: str | None,
    ) -> Report:
        """`kept` are the calls that may be listed. All the others have been counted already."""
        for each in kept:
            self._count_decision(each)
        listed = [self._linted(each) for each in kept if each.is_flagged or self._all_calls]
        report = Report(
            summary=self._summary(),
            calls=tuple(call for call in listed if not call.tool),
            file_calls=tuple(call for call in listed if call.tool),
            sessions=self._sessions(),
            places=self._destinations.ranked(),
            skipped=self.skipped,
            warnings=warnings,
            suggestions=suggestions,
            error=error,
        )
        report.auto_approval = added_up(self.approvable)
        return report

    def _count_decision(self, judged: JudgedCall) -> None:
        counts = self.count(judged, judged.analysis.verdict, passes=not judged.decision.flagged)
        counts["accepted"] += judged.accepted
        if judged.is_flagged:
            is_shell = judged.recorded.is_shell
            counts["flagged" if is_shell else "file_calls_flagged"] += 1
            counts["denied"] += is_shell and judged.decision.action is Action.DENY
            counts["prompts"] += judged.repeat_of is None

    def _linted(self, judged: JudgedCall) -> LintedCall:
        recorded, call, decision = judged.recorded, judged.recorded.call, judged.decision
        if judged.accepted:
            decision = Decision(Action.PASS, decision.reason)
        destinations = self._destinations.visit(judged) if judged.is_flagged else {}
        return LintedCall(
            id=call.id,
            client=judged.context.client,
            session=recorded.session,
            file=self._transcripts[judged.transcript].file,
            line=recorded.line,
            root=call.root,
            cwd=judged.analysis.cwd if recorded.terminal else call.cwd,
            command=call.command or "",
            outcome=recorded.outcome,
            verdict=judged.analysis.verdict,
            decision=decision.action,
            accesses=judged.analysis.accesses,
            flagged=decision.flagged,
            reason=decision.reason,
            places=tuple(destinations),
            time=None if recorded.time is None else datetime.fromtimestamp(recorded.time, UTC),
            subagent=recorded.subagent or None,
            parent_call=recorded.parent_call or None,
            tool=call.tool if call.command is None else "",
            shell=call.shell,
            home=judged.context.home,
            severity=decision.severity,
            written=tuple(path for path, is_written in destinations.items() if is_written),
            number=judged.number,
            repeat_of=judged.repeat_of,
            accepted=judged.accepted,
        )

    def _sessions(self) -> tuple[LintedSession, ...]:
        ranked = sorted(self._transcripts, key=lambda each: (not each.subagent, each.title_rank))
        titles = {(each.session, each.client): each.title for each in ranked if each.title}
        return tuple(
            # A resumed file may hold calls under a second id, which shares its title unless it has its own.
            LintedSession(
                *key,
                titles.get(key[:2], self._transcripts[first].title),
                *(self._counts[key][name] for name in LintedSession._fields[4:]),
            )
            for key, first in sorted(self._first_files.items(), key=lambda item: item[1])
        )

    def _summary(self) -> Summary:
        totals = Counter(
            files=len({each.file for each in self._transcripts if each.client}),
            sessions=len({key[:2] for key in self._counts}),
            projects=len({key[2] for key in self._counts}),
        )
        for counts in self._counts.values():
            totals.update(counts)
        for skip in self.skipped:
            totals[f"skipped_{skip.unit}s"] += skip.total
        return Summary(*(totals[name] for name in Summary._fields))
