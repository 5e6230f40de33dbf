"""Start, find and stop resident processes.

Each one holds a lock on a file that describes it, so a locked file is never about a process that has ended.
"""

import fcntl
import json
import os
import signal
import sys
import time
from contextlib import suppress
from typing import NamedTuple

from permgate import __version__
from permgate.errors import PermgateError
from permgate.hook import ipc
from permgate.policy import resident_is_on
from permgate.storage import read_json_object

_RECORD_VERSION = 1


class Running(NamedTuple):
    name: str
    pid: int
    started: float
    release: str
    package: str
    view: str


def _file(name: str, extension: str) -> str:
    return f"{ipc.socket_directory()}/{name}.{extension}"


def start() -> None:
    """Start this installation's process unless it is off. Raises `OSError` if it runs or can't start."""
    if not resident_is_on():
        return
    directory, name = ipc.socket_directory(), ipc.installation_name()
    for each in (os.path.dirname(directory), directory):
        os.makedirs(each, mode=0o700, exist_ok=True)
    if not ipc.is_private(directory):
        raise PermissionError(directory)
    with open(_file(name, "lock"), "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        lock.truncate(0)
        import subprocess  # slow, and most calls that come this far find the lock taken

        process = subprocess.Popen(
            [sys.executable, "-IS", f"{ipc.PACKAGE}/bin/permgate-resident", str(lock.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[lock.fileno()],
            cwd=directory,
            start_new_session=True,
        )
        record = Running(name, process.pid, time.time(), __version__, ipc.PACKAGE, ipc.view())
        try:
            print(json.dumps({"version": _RECORD_VERSION, **record._asdict()}), file=lock, flush=True)
        except OSError:  # the disk is full, and a process with no record couldn't be seen or stopped
            process.kill()
            raise


def running() -> list[Running]:
    """Give the user's resident processes, of every installation."""
    try:
        files = sorted(os.listdir(ipc.socket_directory()))
    except OSError:
        return []
    return [
        found for file in files if file.endswith(".lock") and (found := _find(file.removesuffix(".lock")))
    ]


def _find(name: str) -> Running | None:
    record = read_json_object(_file(name, "lock")) if _is_alive(name) else {}
    if record.get("version") != _RECORD_VERSION or not record.keys() >= set(Running._fields):
        return None
    return Running(*(record[field] for field in Running._fields))


def _is_alive(name: str) -> bool:
    try:
        with open(_file(name, "lock")) as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def stop(name: str) -> bool:
    """End a resident process, and say whether it has gone. Calls that it has taken are still answered."""
    process = _find(name)
    # Without its socket it ends by itself. If it is in a container, its pid means another process here.
    with suppress(FileNotFoundError):
        os.unlink(_file(name, "sock"))
    if process and process.view == ipc.view():
        # The group holds its waiting child too. macOS refuses the signal if every member has ended.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    until = time.monotonic() + ipc.HANDSHAKE_SECONDS
    while _is_alive(name) and time.monotonic() < until:
        time.sleep(0.01)
    return not _is_alive(name)


def describe() -> str:
    """Say in one line what serves this installation's hook."""
    if process := _find(ipc.installation_name()):
        return describe_running(process)
    return f"not running; {_obstacle() or 'the next call to the registered hook starts it'}"


def describe_running(process: Running) -> str:
    since = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(process.started))
    return (
        f"running as pid {process.pid} since {since}, with permgate {process.release} from "
        f"{process.package}; its socket is {_file(process.name, 'sock')}"
    ) + ("" if process.view == ipc.view() else "; it sees other files, so it serves no call from here")


def unwritable_part(directory: str) -> str | None:
    """Give the path that keeps `directory` from being made or written to, if there is one."""
    while not os.path.lexists(directory):
        directory = os.path.dirname(directory)
    return None if os.path.isdir(directory) and os.access(directory, os.W_OK) else directory


def _obstacle() -> str | None:
    directory = ipc.socket_directory()
    if not ipc.is_wanted(by_default=True):
        return "PERMGATE_RESIDENT turns it off"
    try:
        if not resident_is_on():
            return "the settings turn it off"
    except PermgateError:
        return "the settings are invalid"
    if blocked := unwritable_part(directory):
        return f"it can't start, because {blocked} can't be written"
    if os.path.exists(directory) and not ipc.is_private(directory):
        return f"it can't start, because {directory} is open to other users; remove it"
    if os.path.exists(directory) and not os.statvfs(directory).f_bavail:
        return f"it can't start, because the disk that holds {directory} is full"
    return None
