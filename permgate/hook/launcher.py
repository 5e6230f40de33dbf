"""The hook's process: it hands the call to the resident process, or else answers by itself.

Nearly all of a warm call's time is Python's start and the imports here, so it imports only what it must.
"""

import gc
import marshal
import os
import sys

from permgate.hook import ipc

TYPE_CHECKING = False  # `typing` is too slow to import
if TYPE_CHECKING:
    from _socket import socket

_BLOCKED = 2


def launch(client: str, *, resident_by_default: bool) -> None:
    """Answer the event on standard input, and end the process."""
    # This process gives one answer. Garbage collection and a normal exit would add a fifth to its time.
    gc.disable()
    ipc.limit_lifetime()
    is_wanted = ipc.is_wanted(by_default=resident_by_default)
    if not (is_wanted and sys.stdin and sys.stdout) or sys.stdin.isatty():
        os._exit(_answer_here(client))
    try:
        connection = _hand_over(client)
    except OSError as error:
        status = _answer_here(client)
        _start_resident(is_stuck=isinstance(error, TimeoutError))
        os._exit(status)
    os._exit(_relay(connection))


def _hand_over(client: str) -> "socket":
    """Offer the call to the resident process. Raises `OSError` unless it is taken. No input is read yet."""
    import _socket  # `socket` wraps this module, and takes half as long to import as Python takes to start

    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(ipc.HANDSHAKE_SECONDS)
        _connect(connection)
        connection.sendall(marshal.dumps((ipc.identity(), client, os.getcwdb(), dict(os.environb))))
        if connection.recv(1) != ipc.TAKEN:
            raise ConnectionRefusedError
    except OSError:
        connection.close()
        raise
    connection.settimeout(None)
    return connection


def _connect(connection: "socket") -> None:
    # A socket's address holds about 100 bytes, which a home directory may use up. So it is a relative path.
    here = os.open(".", os.O_RDONLY)
    try:
        os.chdir(ipc.socket_directory())
        if not ipc.is_private("."):
            raise PermissionError
        connection.connect(f"{ipc.installation_name()}.sock")
    finally:
        os.fchdir(here)
        os.close(here)


def _relay(connection: "socket") -> int:
    """Send the payload, write the answer, and give the exit status."""
    status: int
    try:
        _send_payload(connection)
        with open(connection.detach(), "rb") as replies:
            status, output, errors = marshal.load(replies)
        _write(1, output)
    except (OSError, EOFError, ValueError, TypeError) as error:
        is_silent = isinstance(error, EOFError | ConnectionResetError)
        cause = "the resident process ended without an answer" if is_silent else error
        status, errors = _BLOCKED, f"permgate: the call is stopped: {cause}\n".encode()
    _write(2, errors)
    return status


def _send_payload(connection: "socket") -> None:
    """Stop early if the answer comes first, as it does for a payload that is too large or too slow."""
    from _socket import SHUT_WR
    from select import select

    try:
        while select([0, connection.fileno()], [], [])[0] == [0] and (chunk := os.read(0, 1 << 16)):
            connection.sendall(chunk)
        connection.shutdown(SHUT_WR)
    except ConnectionError:
        return


def _write(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


def _answer_here(client: str) -> int:
    if sys.flags.no_site:
        import site

        site.main()
    from permgate.hook.answer import answer

    return answer(client)


def _start_resident(*, is_stuck: bool) -> None:
    """Start one for the next call. This call is answered already, so a failure here is ignored."""
    from contextlib import suppress

    with suppress(Exception):
        from permgate.hook import supervisor

        if is_stuck:
            supervisor.stop(ipc.installation_name())
        supervisor.start()
