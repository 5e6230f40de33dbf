"""Files of JSON Lines that many processes append to at once."""

import json
import os
import stat
from typing import Any

from permgate.storage.small_files import read_file

_START = b'{"version": '


def append(path: str, version: int, fields: dict[str, Any]) -> bool:
    """Add a record that only its user can read. Say whether that worked."""
    line = json.dumps({"version": version, **fields}).encode() + b"\n"
    try:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        with open(
            os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK, 0o600), "ab", 0
        ) as file:
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                return False
            os.fchmod(file.fileno(), 0o600)
            # One appending write can't interleave with another hook's, so no hook waits for a lock.
            written = file.write(line)
            if written < len(line):  # the disk is full, and half a record is of no use
                file.truncate(file.tell() - written)
            return written == len(line)
    except OSError:
        return False


def read(*paths: str, megabytes: int) -> tuple[list[dict[str, Any]], int]:
    """Give the records, oldest first, and the number of lines that were no records."""
    records, damaged = [], 0
    content = b"\n".join(read_file(path, megabytes=megabytes) or b"" for path in paths)
    # After a power cut a record may lack its end, and the next one then starts on the same line.
    for line in filter(bytes.strip, content.replace(_START, b"\n" + _START).splitlines()):
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if isinstance(record, dict) and "version" in record:
            records.append(record)
        else:
            damaged += 1
    return records, damaged
