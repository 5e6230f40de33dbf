"""The resident process: it imports the hook once, and keeps a forked child waiting for the next call.

The child adopts the caller's directory and environment, runs the ordinary hook and ends.
"""

import gc
import io
import marshal
import os
import select
import signal
import socket
import struct
import sys
import time
from contextlib import suppress

from permgate.errors import PermgateError
from permgate.hook import ipc, warming
from permgate.hook.answer import answer
from permgate.policy import resident_is_on

_IDLE_SECONDS = 600
_WATCH_SECONDS = 1
# Most calls end within this time. The next fork waits for that, so as not to compete for a processor.
_FORK_DELAY_SECONDS = 0.005
# What a child tells its parent. If it ends and has sent neither, the parent ends too.
_SERVING, _DECLINED = b"s", b"d"


def run_resident(lock: int, idle_seconds: float = _IDLE_SECONDS) -> None:
    """Serve from this directory until idle, stale or turned off. `lock` holds the installation's lock."""
    # The dry runs need the user's settings, and must not depend on the first caller's project.
    for name in [name for name in os.environ if not name.startswith(("HOME", "XDG_"))]:
        del os.environ[name]
    address = f"{ipc.installation_name()}.sock"
    with socket.socket(socket.AF_UNIX) as listener:
        with suppress(FileNotFoundError):
            os.unlink(address)
        listener.bind(address)
        installation = _Installation()
        warming.load()
        listener.listen()  # only now, so that no launcher waits while the modules load
        _keep_a_child_waiting(listener, installation, lock, idle_seconds)
        with suppress(FileNotFoundError):
            os.unlink(address)
    os._exit(0)  # at once, so that a successor gets the lock


class _Installation:
    """The code that this process loads, and how its files looked just before it loaded them."""

    def __init__(self) -> None:
        self.identity = ipc.identity()
        # Installing any library changes its directory on the search path.
        self._paths = [sys.executable, *filter(os.path.exists, sys.path)]
        for directory, folders, files in os.walk(ipc.PACKAGE):
            folders[:] = set(folders) - {"__pycache__"}
            self._paths += [f"{directory}/{file}" for file in files]
        self._stamps = self._stamp()

    def _stamp(self) -> list[tuple[int, int, int]]:
        return [(each.st_ino, each.st_size, each.st_ctime_ns) for each in map(os.stat, self._paths)]

    def has_changed(self) -> bool:
        try:
            return self._stamp() != self._stamps
        except OSError:
            return True


def _keep_a_child_waiting(
    listener: socket.socket, installation: _Installation, lock: int, idle_seconds: float
) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # no child is waited for
    gc.disable()
    idle_at = time.monotonic() + idle_seconds
    while True:
        ours, theirs = socket.socketpair()
        if (child := os.fork()) == 0:
            try:
                ours.close()
                os.close(lock)
                _take_one_call(listener, installation, parent=theirs)
            finally:
                os._exit(0)
        theirs.close()
        with ours:
            while not select.select([ours], [], [], _WATCH_SECONDS)[0]:
                if time.monotonic() > idle_at or not os.path.exists(listener.getsockname()):
                    os.kill(child, signal.SIGKILL)  # it has taken no call, and may be stuck
                    return
            message = ours.recv(1)
            select.select([ours, listener], [], [], _FORK_DELAY_SECONDS)
        if not message:
            return
        if message == _SERVING:
            idle_at = time.monotonic() + idle_seconds


def _take_one_call(listener: socket.socket, installation: _Installation, parent: socket.socket) -> None:
    if not select.select([listener], [], [], 0)[0]:
        warming.dry_run()
        installation.has_changed()  # a dry run too
    os.environ.clear()
    if parent in select.select([listener, parent], [], [])[0]:
        return  # the parent has ended
    caller, _ = listener.accept()
    listener.close()
    if installation.has_changed():
        return
    try:
        client = _adopt_caller(caller, installation)
    except (OSError, EOFError, ValueError, TypeError):
        parent.send(_DECLINED)
        return
    if not _is_on():
        return
    # Leave the group that `stop` kills. If this child is suspended when its parent ends, the system ends it.
    os.setpgid(0, 0)
    parent.send(_SERVING)
    caller.sendall(ipc.TAKEN)
    _run_hook(client, caller)


def _adopt_caller(caller: socket.socket, installation: _Installation) -> str:
    """Adopt its directory and environment, and give its client. Raises an error if it can't be served."""
    if _user_of(caller) != os.geteuid():
        raise PermissionError
    caller.settimeout(ipc.HANDSHAKE_SECONDS)
    with caller.makefile("rb") as messages:
        identity, client, directory, environment = marshal.load(messages)
    caller.settimeout(None)
    if identity != installation.identity:
        raise ConnectionRefusedError
    os.chdir(directory)
    os.environb.update(environment)
    time.tzset()
    return str(client)


def _user_of(peer: socket.socket) -> int:
    # Linux gives the process, user and group. macOS, for LOCAL_PEERCRED, gives a version and then the user.
    option = (socket.SOL_SOCKET, socket.SO_PEERCRED) if sys.platform == "linux" else (0, 1)
    return int(struct.unpack_from("iI", peer.getsockopt(*option, 128))[1])


def _is_on() -> bool:
    try:
        return resident_is_on()
    except PermgateError:
        return True  # the hook will say what is wrong with the settings


def _run_hook(client: str, caller: socket.socket) -> None:
    ipc.limit_lifetime()
    sys.stdin = caller.makefile("r")
    sys.stdout, sys.stderr = streams = io.StringIO(), io.StringIO()
    status = answer(client)
    output, errors = (stream.getvalue().encode(errors="backslashreplace") for stream in streams)
    caller.sendall(marshal.dumps((status, output, errors)))
