"""`lint`: gather, merge, judge and add up."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from datetime import date, timedelta

from permgate.errors import PermgateError
from permgate.linting.baseline import Baseline
from permgate.linting.call_context import Scenes
from permgate.linting.docket import Docket
from permgate.linting.gathering import read_everywhere, read_named, read_project
from permgate.linting.lint_report import Report
from permgate.linting.replay import with_repeats
from permgate.linting.since import earliest_time
from permgate.linting.suggesting import suggest as suggest_allowances
from permgate.linting.tally import Tally
from permgate.linting.workers import Progress, Workers
from permgate.paths.git import project_root
from permgate.transcripts import HISTORY_NAMES, Found, Transcript, merge
from permgate.transcripts.scope import Scope
from permgate.transcripts.stores import stores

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
    names = None if paths is None else _names(paths)
    top = None if root is None else os.path.abspath(_names([root])[0])
    earliest = None if since is None else earliest_time(since)
    if client not in (None, *HISTORY_NAMES):
        raise PermgateError(f"unknown client {client!r}; choose from {', '.join(HISTORY_NAMES)}")
    if everywhere and names is not None:
        raise PermgateError("--everywhere takes no PATH")
    if jobs is not None and jobs < 1:
        raise PermgateError("--jobs must be at least 1")
    if update_baseline and baseline is None:
        raise PermgateError("--update-baseline needs --baseline FILE")
    accepted = None if baseline is None else Baseline(_names([baseline])[0], may_be_new=update_baseline)
    scenes = Scenes(strict=strict, config=None if config is None else _names([config])[0])
    scope = Scope(top or _current_project()) if names is None and (top or not everywhere) else None

    with Workers(executor, jobs, progress) as workers:
        if names is not None:
            transcripts = read_named(names, workers)
        elif scope is not None:
            transcripts = read_project(scope, client, workers)
        else:
            transcripts = read_everywhere(client, workers)
        transcripts = [each for each in transcripts if client is None or each.client in (client, "")]
        tally = Tally(transcripts, all_calls=all_calls)
        docket = Docket(transcripts, scenes, earliest)
        kept = docket.judge(_calls(transcripts, top, scope), workers, tally)

    skipped = tuple(skip for transcript in transcripts for skip in transcript.skipped.values())
    error = None if docket.has_calls else _why_nothing(transcripts, names, scope, client)
    if accepted is not None:
        if update_baseline and not error:
            # A finding that this run couldn't see may well be there still.
            accepted.update(kept, keep_unseen=bool(skipped or since or client))
        kept = accepted.applied(kept)
    kept = with_repeats(kept)
    for each in kept:
        tally.add(each)
    return Report(
        summary=tally.summary(skipped),
        calls=tuple(call for call in tally.listed if not call.tool),
        file_calls=tuple(call for call in tally.listed if call.tool),
        sessions=tally.sessions(),
        places=tally.destinations.ranked(),
        skipped=skipped,
        warnings=tuple(scenes.warnings),
        suggestions=suggest_allowances([each for each in kept if each.is_flagged]) if suggest else None,
        error=error,
    )


def _names(paths: _Path | Iterable[_Path]) -> list[str]:
    names = [
        os.fsdecode(path) for path in ([paths] if isinstance(paths, str | bytes | os.PathLike) else paths)
    ]
    if any(not name or "\0" in name for name in names):
        raise PermgateError("a path can't be empty or hold a NUL")
    if _current_directory() is None and any(name != "-" and not os.path.isabs(name) for name in names):
        raise PermgateError("the current directory no longer exists: give absolute paths")
    return names


def _current_directory() -> str | None:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None


def _current_project() -> str:
    here = _current_directory()
    if here is None:
        raise PermgateError("the current directory no longer exists: give an absolute --root")
    return project_root(here)


def _calls(transcripts: Sequence[Transcript], root: str | None, scope: Scope | None) -> Iterator[Found]:
    if scope is None:
        return merge(transcripts, root, filter(None, [_current_directory()]))
    for transcript in transcripts:
        if root and not (transcript.root or transcript.subagent):
            transcript.roots.append(root)
    return merge(transcripts, None, scope.spellings)


def _why_nothing(
    transcripts: Sequence[Transcript], names: list[str] | None, scope: Scope | None, client: str | None
) -> str | None:
    """Explain a run with no calls, unless its sessions were read and simply made none."""
    skipped = [skip for each in transcripts for skip in each.skipped.values()]
    was_read = any(
        each.client
        and {skip.unit for skip in each.skipped.values()} <= ({"line"} if each.has_conversation else set())
        for each in transcripts
    )
    if was_read and not any(each.calls for each in transcripts) and all(s.unit != "call" for s in skipped):
        return None
    if skipped:
        reason = max(skipped, key=lambda skip: (skip.unit != "line", skip.total)).reason
        return f"no shell call could be read ({reason})"
    sessions = f"{client} sessions" if client else "sessions"
    if names is not None:
        return f"no {sessions} found in {', '.join(names[:3]) or 'an empty list of paths'}"
    if scope is not None:
        return f"no {sessions} are recorded for {scope.project}; see 'permgate projects', or use --everywhere"
    return f"no {sessions} found in {', '.join(stores(client)) or 'the folders of any client'}"
