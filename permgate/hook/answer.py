"""Answer the event on standard input. Whatever goes wrong, the call is stopped with the cause."""

import sys
from contextlib import suppress
from typing import TextIO

from permgate.errors import PermgateError
from permgate.hook.deadline import Deadline, Overdue
from permgate.hook.event import Event

_LARGEST_PAYLOAD = 64 << 20
_READING = Deadline("waiting for the payload", seconds=5, processor_seconds=1)
_DECIDING = Deadline("checking the command", seconds=20, processor_seconds=5)
_LOGGING = Deadline("logging the call", seconds=5, processor_seconds=1)
_BLOCKED = 2  # with text on standard error, the one failure that stops the call in every client


def answer(client: str) -> int:
    """Give the exit status."""
    try:
        event = Event(client)
    except PermgateError as error:
        _write(sys.stderr, f"permgate: {error}")
        return _BLOCKED
    try:
        with _READING:
            content = _read_payload()
        with _DECIDING:
            reply = event.answer(content)
    except (Exception, Overdue) as error:
        reply = event.stop(error)
    failed = (reply.output and not _write(sys.stdout, reply.output)) or reply.failed
    if failed:
        _write(sys.stderr, reply.reason)
    with suppress(Overdue), _LOGGING:
        event.record()
    return _BLOCKED if failed else 0


def _write(stream: TextIO | None, line: str) -> bool:
    """Say whether the line got through."""
    if stream is None:
        return False
    try:
        print(line, file=stream, flush=True)
    except OSError:
        return False
    return True


def _read_payload() -> bytes:
    if sys.stdin is None or sys.stdin.isatty():
        raise PermgateError("a client's event is expected on standard input; to try a command, use `check`")
    content = sys.stdin.buffer.read(_LARGEST_PAYLOAD + 1)
    if len(content) > _LARGEST_PAYLOAD:
        raise PermgateError(f"the payload is over the size limit of {_LARGEST_PAYLOAD >> 20} MB")
    return content
