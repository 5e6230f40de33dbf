"""The log of flagged calls: JSON Lines, with one line for each call.

The usual log is a current file and an older one. A file that the settings name is left to grow, since
whoever collects it may keep it for longer.
"""

import contextlib
import fcntl
import json
import os
import pwd
import time
from typing import Any, BinaryIO

from permgate.masking import mask, secrets_in
from permgate.storage import json_lines
from permgate.storage.locations import log_file

VERSION = 1
_LARGEST_FILE = 1 << 20
_LONGEST_TEXT = 4000
_FROM_COMMAND = ("command", "reason", "paths")
_LONGEST_MASKED = 5 * _LONGEST_TEXT
"""A secret that the cut divides is still known by what follows it."""


def append(fields: dict[str, Any], named_file: str | None = None) -> None:
    """Add a record. Failing to is no error, since the log must never change a decision.

    If the named file can't be written, the usual one gets the record.
    """
    command = (fields.get("command") or "")[:_LONGEST_MASKED]
    secrets = secrets_in(command, mask(command))
    own = {key: _safe(each, secrets if key in _FROM_COMMAND else []) for key, each in fields.items()}
    own |= {"user": _user(), "host": os.uname().nodename}
    for path in filter(None, (named_file, log_file())):
        with contextlib.suppress(OSError):
            if _append_once(path, own):
                return


def _append_once(path: str, fields: dict[str, Any]) -> bool:
    """A client runs every entry that registers the hook, at the same time, and each brings this record."""
    is_usual = path == log_file()
    with json_lines.opened(path, is_private=is_usual) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if fields.get("call") and _seek_to(file, fields):
            return True
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        is_written = json_lines.write(file, VERSION, {"time": now, "ran": False} | fields)
        # The second test fails if another hook has just done this.
        if (
            is_usual
            and file.tell() >= _LARGEST_FILE
            and os.path.samestat(os.fstat(file.fileno()), os.stat(path))
        ):
            os.replace(path, f"{path}.1")
    return is_written


def note_ran(session: str | None, call: object, named_file: str | None) -> None:
    """Turn the record's `false` into a `true` of the same length, so that no other byte moves."""
    for path in _files(named_file):
        with contextlib.suppress(OSError), open(path, "r+b") as file:
            if _seek_to(file, {"ran": False, "session": session, "call": call}):
                file.write(b'"ran": true ')


def _seek_to(file: BinaryIO, fields: dict[str, Any]) -> bool:
    """Go to the last place where a recent record has these fields in a row. Say whether there is one."""
    start = file.seek(max(0, file.seek(0, os.SEEK_END) - 2 * _LARGEST_FILE))
    found = file.read().rfind(json.dumps(fields)[1:-1].encode())
    file.seek(start + max(found, 0))
    return found >= 0


def _safe(value: object, secrets: list[str]) -> object:
    """Give the value without its secrets, and cut short."""
    if isinstance(value, list):
        return [_safe(each, secrets) for each in value[:10]]
    if not isinstance(value, str):
        return value
    text = mask(value[:_LONGEST_MASKED])
    for secret in secrets:
        text = text.replace(secret, "*" * len(secret))
    return f"{text[:_LONGEST_TEXT]}…" if len(text) > _LONGEST_TEXT else text


def _user() -> str:
    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:  # as in a container
        return str(os.getuid())


def _files(named_file: str | None) -> list[str]:
    return list(dict.fromkeys([f"{log_file()}.1", log_file(), named_file or log_file()]))


def read(named_file: str | None = None) -> tuple[list[dict[str, Any]], int]:
    """Give the records, oldest first, and the number of lines that were no records."""
    records, damaged = json_lines.read(*_files(named_file), megabytes=256)
    return sorted(records, key=lambda record: str(record.get("time"))) if named_file else records, damaged
