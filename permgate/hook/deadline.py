"""The hook's own time limits. A client runs the call when its hook times out, so the hook stops first."""

import signal
from typing import NoReturn

_TIMERS = ((signal.SIGALRM, signal.ITIMER_REAL), (signal.SIGPROF, signal.ITIMER_PROF))


class Overdue(BaseException):
    """Not an `Exception`, so that no `except Exception` in the interrupted code swallows it."""


class Deadline:
    """Interrupt a block after `seconds` on the clock, or `processor_seconds` of work.

    The second limit can be tight, because waiting on a busy machine doesn't count towards it.
    """

    def __init__(self, activity: str, seconds: float, processor_seconds: float) -> None:
        self._activity = activity
        self._limits = (seconds, processor_seconds)

    def __enter__(self) -> None:
        self._handlers = [signal.signal(number, self._interrupt) for number, _ in _TIMERS]
        for (_, timer), limit in zip(_TIMERS, self._limits, strict=True):
            signal.setitimer(timer, limit)

    def __exit__(self, *_: object) -> None:
        for (number, timer), handler in zip(_TIMERS, self._handlers, strict=True):
            signal.setitimer(timer, 0)
            signal.signal(number, handler)

    def _interrupt(self, number: int, frame: object) -> NoReturn:
        limit = self._limits[number == signal.SIGPROF]
        raise Overdue(f"{self._activity} ran past the hook's deadline of {limit:g} s")
