"""The hook's process: it hands the call to the resident process, or else answers by itself.

Nearly all of a warm call's time is Python's start and the imports here, so each import must earn its place.
"""

import gc
import marshal
import os
import select
import sys

from permgate.hook import ipc

_BLOCKED = 2
_AF_UNIX = _SOCK_STREAM = _SHUT_WR = 1  # on Linux and macOS alike


def launch(client: str, *, resident_by_default: bool) -> None:
    """Answer the event on standard input, and end the process."""
    # This process is here for one answer. Collecting its garbage and tearing it down would add a fifth.
    gc.disable()
    ipc.limit_lifetime()
    is_wanted = ipc.is_wanted(by_default=resident_by_default)
    if not (is_wanted and sys.stdin and sys.stdout) or sys.stdin.isatty():
        os._exit(_answer_here(client))
    try:
        link = _Link(client)
    except (OSError, ImportError) as error:
        status = _answer_here(client)
        _revive(is_stuck=isinstance(error, TimeoutError))
        os._exit(status)
    os._exit(_pass_on(link))


class _Link:
    """A call that the resident process has taken.

    It uses the C library, because importing `socket` takes half as long as Python's whole start.
    """

    def __init__(self, client: str) -> None:
        """Raises `OSError` unless the call is taken. Either way, standard input is still unread."""
        import ctypes

        self._libc = ctypes.CDLL(None)
        self._socket: int = self._libc.socket(_AF_UNIX, _SOCK_STREAM, 0)
        try:
            self._connect()
            offer = marshal.dumps((ipc.identity(), client, os.getcwdb(), dict(os.environb)))
            self._expect(ipc.READY)
            _write(self._socket, offer)
            self._expect(ipc.TAKEN)
        except OSError:
            os.close(self._socket)
            raise

    def _connect(self) -> None:
        family = _AF_UNIX.to_bytes(2, sys.byteorder) if sys.platform == "linux" else bytes((0, _AF_UNIX))
        # An address holds about 100 bytes, which a home directory may use up, so it is relative.
        address = family + f"{ipc.installation_name()}.sock\0".encode()
        here = os.open(".", os.O_RDONLY)
        try:
            os.chdir(ipc.meeting_directory())
            os.set_blocking(self._socket, False)  # a stuck listener's queue may be full
            if not ipc.is_private(".") or self._libc.connect(self._socket, address, len(address)):
                raise ConnectionRefusedError
            os.set_blocking(self._socket, True)
        finally:
            os.fchdir(here)
            os.close(here)

    def _expect(self, word: bytes) -> None:
        if not select.select([self._socket], [], [], ipc.PATIENCE_SECONDS)[0]:
            raise TimeoutError
        if os.read(self._socket, 1) != word:
            raise ConnectionRefusedError

    def exchange(self) -> tuple[int, bytes, bytes]:
        """Send standard input, and give the hook's status, output and errors."""
        try:
            while select.select([0, self._socket], [], [])[0] == [0] and (chunk := os.read(0, 1 << 16)):
                _write(self._socket, chunk)
            self._libc.shutdown(self._socket, _SHUT_WR)
        except ConnectionError:
            pass  # the answer comes early if the payload is too large or too slow
        with open(self._socket, "rb") as replies:
            status, output, errors = marshal.load(replies)
        return status, output, errors


def _write(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


def _pass_on(link: _Link) -> int:
    try:
        status, output, errors = link.exchange()
        _write(1, output)
    except (OSError, EOFError, ValueError, TypeError) as error:
        is_silent = isinstance(error, EOFError | ConnectionResetError)
        cause = "the resident process ended without an answer" if is_silent else error
        status, errors = _BLOCKED, f"permgate: the call is stopped: {cause}\n".encode()
    _write(2, errors)
    return status


def _answer_here(client: str) -> int:
    if sys.flags.no_site:
        import site

        site.main()
    from permgate.hook.answer import answer

    return answer(client)


def _revive(*, is_stuck: bool) -> None:
    """Provide for the next call. This one has its answer, which no failure here may change."""
    from contextlib import suppress

    with suppress(Exception):
        from permgate.hook import supervisor

        if is_stuck:
            supervisor.stop(ipc.installation_name())
        supervisor.start()
