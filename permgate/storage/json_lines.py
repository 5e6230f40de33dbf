"""Files of JSON Lines that many processes append to at once."""

import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from permgate.storage.small_files import read_file

_START = b'{"version": '


def append(path: str, version: int, fields: dict[str, Any]) -> bool:
    """Add a record that only its user can read. Say whether that worked."""
    try:
        with opened(path, is_private=True) as file:
            return write(file, version, fields)
    except OSError:
        return False


@contextmanager
def opened(path: str, *, is_private: bool) -> Iterator[BinaryIO]:
    """Only its user can read a new file. With `is_private`, the same goes for one that exists."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with open(os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK, 0o600), "a+b", 0) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise OSError(f"{path} is not a regular file")
        if is_private:
            os.fchmod(file.fileno(), 0o600)
        yield file


def write(file: BinaryIO, version: int, fields: dict[str, Any]) -> bool:
    line = json.dumps({"version": version, **fields}).encode() + b"\n"
    # One appending write can't interleave with another hook's, so this needs no lock.
    written = file.write(line)
    if written < len(line):  # the disk is full, and half a record is of no use
        file.truncate(file.tell() - written)
    return written == len(line)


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
