"""Look into the running session's transcript, which is the only record of flags such as `--add-dir`."""

import json
import os
import time
from collections.abc import Iterator

_WINDOW = 16 << 20
_LONGEST_WAIT = 0.5


def _window(path: object, *, at_end: bool) -> bytes:
    try:
        if not isinstance(path, str) or not os.path.isfile(path):
            return b""
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - _WINDOW) if at_end else 0)
            return file.read(_WINDOW)
    except (OSError, ValueError):
        return b""


def wait_for_start(path: object) -> None:
    """Claude Code writes its transcript in batches, so a first call may come before any message."""
    deadline = time.monotonic() + _LONGEST_WAIT
    while _is_unstarted(_window(path, at_end=False)) and time.monotonic() < deadline:
        time.sleep(0.02)


def _is_unstarted(text: bytes) -> bool:
    return bool(text) and b'"message"' not in text and b'"attachment"' not in text


def records_with(path: object, marker: bytes, *, newest_first: bool = False) -> Iterator[object]:
    """Give the records that hold `marker`. The middle of a very long transcript is passed over."""
    for at_end in (True, False) if newest_first else (False,):
        lines = _window(path, at_end=at_end).split(b"\n")
        for line in reversed(lines) if newest_first else lines:
            if marker in line:
                try:
                    yield json.loads(line)
                except (ValueError, RecursionError):
                    continue
