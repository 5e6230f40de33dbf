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
        self._executor, self._progress = executor, progress or (lambda stage, done, count: None)
        self._own: Executor | None = None
        # Without fork, each worker would import the caller's script again. So the default is then one job.
        self._jobs = jobs or (core_count() if _can_fork() else 1)
        self._width = max(self._jobs, core_count())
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
        items: Iterable[_Item],
        seconds: Sequence[float],
        must_join: Callable[[list[_Item], _Item], bool] = lambda batch, item: False,
    ) -> Iterator[tuple[_Item, _Result]]:
        """Give each item with its result, in order. `function` takes a batch of items.

        `seconds` estimates the work for each item, and may be longer than `items`. The items are drawn only
        a little ahead of the results, so they needn't all fit in memory. `must_join` says whether an
        item has to go into the batch before it, even if that is full.
        """
        count, done = len(seconds), 0
        if self._executor is None and self._jobs > 1 and count > 1 and sum(seconds) > _SECONDS_WORTH_A_POOL:
            self._executor = self._own = _pool(self._jobs)
        for batch, results in self._run(function, self._batches(items, seconds, must_join)):
            done += len(batch)
            self._progress(stage, done, count)
            yield from zip(batch, results, strict=True)
        if done < count:
            self._progress(stage, done, done)

    def _batches(
        self,
        items: Iterable[_Item],
        seconds: Sequence[float],
        must_join: Callable[[list[_Item], _Item], bool],
    ) -> Iterator[list[_Item]]:
        """Each has a fixed cost, so they start large. They shrink so that the workers finish together."""
        batch: list[_Item] = []
        taken, left = 0.0, sum(seconds)
        for item, cost in zip(items, seconds, strict=False):
            is_full = taken >= min(max(left / (3 * self._width), _SHORTEST_BATCH), _LONGEST_BATCH)
            if is_full and not must_join(batch, item):
                yield batch
                batch, taken, left = [], 0.0, left - taken
            batch.append(item)
            taken += cost
        if batch:
            yield batch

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
                while waiting > _PENDING_A_WORKER * self._width and len(pending) > self._width:
                    first, future = pending.popleft()
                    waiting -= len(first)
                    yield first, future.result()
            yield from ((batch, future.result()) for batch, future in pending)
        except BrokenExecutor as error:
            raise PermgateError("a worker process died, perhaps for lack of memory; try --jobs 1") from error
        finally:
            for _, future in pending:
                future.cancel()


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
