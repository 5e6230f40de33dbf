"""Spread work over an executor: the caller's, or a pool that is started once there is enough to do."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from functools import partial
from typing import Self, TypeVar

from permgate.errors import PermgateError

Progress = Callable[[str, int, int], None]
"""Takes the stage, the items done and the items in all."""

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_SECONDS_WORTH_A_POOL = 0.08
_SHORTEST_BATCH = 0.015
_LONGEST_BATCH = 0.25
_PENDING_A_WORKER = 2000


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Workers:
    def __init__(self, executor: Executor | None, jobs: int | None, progress: Progress | None) -> None:
        if jobs is not None and jobs < 1:
            raise PermgateError("--jobs must be at least 1")
        self._executor, self._progress = executor, progress
        self._own: Executor | None = None
        # Without fork, each worker would import the caller's script again. So the default is then one job.
        self._jobs = jobs or (core_count() if _can_fork() else 1)
        self.width = max(self._jobs, core_count())
        """How many batches may be worked on at once."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._own is not None:
            self._own.shutdown(cancel_futures=True)

    def map(
        self,
        stage: str,
        function: Callable[[Sequence[_Item]], list[_Result]],
        items: Sequence[_Item],
        seconds: Sequence[float],
    ) -> Iterator[_Result]:
        """Give the result for each item, in order. `seconds` estimates the work that each takes."""
        batches = _batches(items, seconds, self.width)
        for _, result in self.stream(stage, function, batches, len(items), sum(seconds)):
            yield result

    def stream(
        self,
        stage: str,
        function: Callable[[Sequence[_Item]], list[_Result]],
        batches: Iterable[Sequence[_Item]],
        count: int,
        seconds: float,
    ) -> Iterator[tuple[_Item, _Result]]:
        """Give each item with its result, in order. `count` and `seconds` estimate the whole.

        Batches are drawn only a little ahead of the results, so they needn't all fit in memory.
        """
        if self._executor is None and self._jobs > 1 and count > 1 and seconds > _SECONDS_WORTH_A_POOL:
            self._executor = self._own = _pool(self._jobs)
        done = 0
        for batch, results in self._run(function, batches):
            done += len(batch)
            if self._progress is not None:
                self._progress(stage, done, max(done, count))
            yield from zip(batch, results, strict=True)
        if self._progress is not None and done < count:
            self._progress(stage, done, done)

    def _run(
        self, function: Callable[[Sequence[_Item]], _Result], batches: Iterable[Sequence[_Item]]
    ) -> Iterator[tuple[Sequence[_Item], _Result]]:
        if self._executor is None:
            yield from ((batch, function(batch)) for batch in batches)
            return
        pending: deque[tuple[Sequence[_Item], Future[_Result]]] = deque()
        waiting = 0
        try:
            for batch in batches:
                # Dask would search through a task's arguments, which is slow. A partial hides them.
                pending.append((batch, self._executor.submit(partial(function, batch))))
                waiting += len(batch)
                while waiting > _PENDING_A_WORKER * self.width and len(pending) > self.width:
                    first, future = pending.popleft()
                    waiting -= len(first)
                    yield first, future.result()
            yield from ((batch, future.result()) for batch, future in pending)
        except BrokenExecutor as error:
            raise PermgateError("a worker process died, perhaps for lack of memory; try --jobs 1") from error
        finally:
            for _, future in pending:
                future.cancel()


def _batches(items: Sequence[_Item], seconds: Sequence[float], workers: int) -> Iterator[Sequence[_Item]]:
    """Each batch has a fixed cost, so they start large, and shrink so that the workers finish together."""
    start, taken, left = 0, 0.0, sum(seconds)
    for end, cost in enumerate(seconds, 1):
        taken += cost
        if taken >= min(max(left / (3 * workers), _SHORTEST_BATCH), _LONGEST_BATCH) or end == len(items):
            yield items[start:end]
            start, taken, left = end, 0.0, left - taken


def _can_fork() -> bool:
    return sys.platform == "linux" and threading.active_count() == 1


def _pool(jobs: int) -> Executor | None:
    if multiprocessing.current_process().daemon:
        return None
    context = multiprocessing.get_context("fork" if _can_fork() else "spawn")
    try:
        return ProcessPoolExecutor(jobs, context, _start_worker)
    except (OSError, NotImplementedError):
        return None  # Some sandboxes have no semaphores.


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends the pool, with no tracebacks.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.freeze()
    gc.set_threshold(20_000)


def _end_with_parent() -> None:
    """A parent that is killed can't end its workers, and they would keep its output open."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
