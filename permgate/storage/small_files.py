"""Read a file that anyone may have put there, and replace a file atomically."""

import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from permgate.errors import PermgateError

_MEGABYTE = 1 << 20


def read_file(path: str, *, megabytes: int = 1) -> bytes | None:
    """Give the file's content, or None if there is no such file.

    A pipe, a device or a huge file is an error, since reading it could stall the hook.
    """
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise PermgateError(f"{path}: can't be read: {error.strerror}") from None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise PermgateError(f"{path}: is not a regular file")
        if status.st_size > megabytes * _MEGABYTE:
            raise PermgateError(f"{path}: is larger than {megabytes} MB")
        with open(descriptor, "rb", closefd=False) as file:
            return file.read()
    finally:
        os.close(descriptor)


def read_json_object(path: str) -> dict[str, Any]:
    """Give the object in a file that is only a hint: it is empty if anything is wrong with the file."""
    try:
        document = json.loads(read_file(path, megabytes=8) or b"{}")
    except (OSError, ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


def replace_file(path: str, content: bytes, *, is_shared: bool = False) -> None:
    """Write the file whole or not at all. A symlink is followed, and the mode and the owner are kept.

    Only its user can read a new file, unless it `is_shared`.
    """
    target = os.path.realpath(path)
    draft = f"{target}.{os.urandom(6).hex()}.tmp"
    mode = 0o755 if is_shared else 0o700
    try:
        os.makedirs(os.path.dirname(target), mode=mode, exist_ok=True)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode & 0o666), "wb") as file:
            if os.path.exists(target):
                old = os.stat(target)
                os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
                if os.geteuid() == 0:
                    os.fchown(file.fileno(), old.st_uid, old.st_gid)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise PermgateError(f"{path}: can't be written: {error.strerror}") from None
    finally:
        if os.path.lexists(draft):
            os.unlink(draft)


@contextmanager
def locked_folder(folder: str) -> Iterator[None]:
    """Keep two edits from losing one another. The lock is on the folder, since its files get replaced."""
    import fcntl

    os.makedirs(folder, mode=0o700, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
