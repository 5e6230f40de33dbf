"""The log of flagged calls: JSON Lines, in a current file and one older one."""

import contextlib
import fcntl
import os
import time
from typing import Any

from permgate.storage import json_lines
from permgate.storage.locations import log_file

VERSION = 1
_LARGEST_FILE = 1 << 20
_LONGEST_TEXT = 4000


def append(fields: dict[str, Any]) -> None:
    """Add a record. Failing to is no error, since the log must never change a decision."""
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    path = log_file()
    if json_lines.append(
        path, VERSION, {"time": now} | {key: _clipped(each) for key, each in fields.items()}
    ):
        with contextlib.suppress(OSError):
            _rotate_if_full(path)


def _clipped(value: object) -> object:
    if isinstance(value, list):
        return [_clipped(each) for each in value[:10]]
    return f"{value[:_LONGEST_TEXT]}…" if isinstance(value, str) and len(value) > _LONGEST_TEXT else value


def _rotate_if_full(path: str) -> None:
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        if status.st_size >= _LARGEST_FILE:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.path.samestat(status, os.stat(path)):  # else another hook just did it
                os.replace(path, f"{path}.1")


def read() -> tuple[list[dict[str, Any]], int]:
    """Give the records, oldest first, and the number of lines that were no records."""
    return json_lines.read(f"{log_file()}.1", log_file(), megabytes=256)
