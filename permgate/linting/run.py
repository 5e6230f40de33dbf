"""`lint`: read the transcripts, judge their calls, and add the results up."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from datetime import date, timedelta

from permgate.errors import PermgateError
from permgate.linting.baseline import Baseline
from permgate.linting.call_context import CallContexts
from permgate.linting.gathering import Selection, path_name
from permgate.linting.judging import CallInContext, JudgedCall, Result, Wanted, judge
from permgate.linting.lint_report import Report
from permgate.linting.replay import with_repeats, with_work_trees
from permgate.linting.since import earliest_time
from permgate.linting.suggesting import suggest as suggest_allowances
from permgate.linting.tally import Tally
from permgate.linting.work_trees import WorkTrees
from permgate.linting.workers import Progress, Workers
from permgate.results import Verdict
from permgate.transcripts import Found, Outcome, RecordedCall, Transcript

_Path = str | os.PathLike[str]


def lint(
    paths: _Path | Iterable[_Path] | None = None,
    *,
    everywhere: bool = False,
    since: str | date | timedelta | None = None,
    client: str | None = None,
    root: _Path | None = None,
    strict: bool = False,
    all_calls: bool = False,
    suggest: bool = False,
    executor: Executor | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    config: _Path | None = None,
    baseline: _Path | None = None,
    update_baseline: bool = False,
) -> Report:
    """Judge the shell and file calls in recorded sessions. Nothing is run, and no transcript is changed.

    `paths` are files, folders or `-`; `root` then overrides the recorded roots. With no `paths` it reads
    the sessions of the project at `root` or here, or all of this machine's with `everywhere`.
    The work goes to `executor`, else to `jobs` processes: by default all cores, where forking is safe.
    `config` is read in place of the user's settings. The findings in `baseline` aren't flagged, and
    `update_baseline` first writes this run's there.

    Raises ValueError for a wrong argument, invalid user settings or an invalid baseline. Bad input is
    listed in `skipped`, and `error` is set if nothing could be read.
    """
    selection = Selection(paths, root, client, everywhere=everywhere)
    earliest = -math.inf if since is None else earliest_time(since)
    if update_baseline and baseline is None:
        raise PermgateError("--update-baseline needs --baseline FILE")
    accepted = None if baseline is None else Baseline(path_name(baseline), may_be_new=update_baseline)
    contexts = CallContexts(strict=strict, config=None if config is None else path_name(config))

    with Workers(executor, jobs, progress) as workers:
        transcripts = selection.read(
            workers, contexts.tool_entries(None if root is None else path_name(root))
        )
        tally = Tally(transcripts, all_calls=all_calls)
        calls = _in_context(selection.calls(transcripts), transcripts, contexts, earliest)
        count = sum(len(each.calls) for each in transcripts)
        wanted = Wanted(all_calls, command_rules=suggest and not strict)
        kept = _keep_listable(judge(calls, count, workers, wanted), transcripts, tally, earliest)

    error = None if contexts.made else selection.why_no_calls(transcripts)
    if accepted is not None:
        if update_baseline and not error:
            # A finding that this run couldn't see may still exist.
            accepted.update(kept, keep_unseen=bool(tally.skipped or since or client))
        kept = accepted.applied(kept)
    kept = with_repeats(kept)
    warnings = dict.fromkeys(warning for context in contexts.made for warning in context.policy.warnings)
    return tally.report(kept, tuple(warnings), suggest_allowances(kept) if suggest else None, error)


def _in_context(
    found: Iterable[Found], transcripts: Sequence[Transcript], contexts: CallContexts, earliest: float
) -> Iterator[CallInContext]:
    positions = {id(each): position for position, each in enumerate(transcripts)}
    for recorded, transcript in found:
        context = contexts.of(recorded, transcript)
        # An old call in a lasting shell is judged too, since it changes the shell for the later ones.
        if context and (recorded.terminal or _is_recent(recorded, earliest)):
            yield CallInContext(recorded, context, positions[id(transcript)])


def _keep_listable(
    results: Iterable[tuple[CallInContext, Result]],
    transcripts: Sequence[Transcript],
    tally: Tally,
    earliest: float,
) -> list[JudgedCall]:
    """Give the calls that may be listed. The others are only counted, so that they take no memory."""
    work_trees = WorkTrees(checkouts for each in transcripts for checkouts in each.work_trees)
    kept = []
    for number, (call, (result, approvable)) in enumerate(results, 1):
        if not _is_recent(call.recorded, earliest):
            continue
        if approvable:
            tally.approvable[approvable] += 1
        if isinstance(result, Verdict):
            tally.count(call, result)
            continue
        kept.append(
            judged := JudgedCall(number, *call, result.analysis, call.context.policy, result.decision)
        )
        # If a call of several commands failed, `git worktree add` may still have succeeded.
        git_failed = call.recorded.outcome is Outcome.FAILED and result.command_count == 1
        if not git_failed and call.recorded.outcome is not Outcome.REFUSED:
            for each in result.added_work_trees:
                work_trees.add(each, judged.session, number)
    return list(with_work_trees(kept, work_trees))


def _is_recent(recorded: RecordedCall, earliest: float) -> bool:
    return recorded.time is None or recorded.time >= earliest
