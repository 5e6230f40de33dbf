"""How the launcher and the resident process find each other, and what they send over their socket.

    launcher: (identity, client, directory, environment)
    resident: TAKEN
    launcher: the payload, to its end
    resident: (status, output, errors)

Tuples are sent with `marshal`. A resident process that won't take the call closes the socket before TAKEN.
The launcher imports this module, so it must import next to nothing.
"""

import faulthandler
import os
import sys

PACKAGE = __file__.rsplit("/", 2)[0]
TAKEN = b"t"
HANDSHAKE_SECONDS = 2
"""How long either side waits for the other, until the call is taken."""
LIFETIME_SECONDS = 27
"""A client runs the call when its hook times out, so the hook fails a little sooner."""


def socket_directory() -> str:
    """It lies in `storage.cache_directory()`. That is worked out again here, since it is slow to import."""
    cache = os.environ.get("XDG_CACHE_HOME", "")
    cache = cache if cache.startswith("/") else os.path.abspath(os.path.expanduser("~/.cache"))
    return os.path.join(cache, "permgate/resident")


def installation_name() -> str:
    """Installations, and machines that share a home directory, each have a resident process of their own."""
    name = os.fsencode(f"{PACKAGE} {sys.executable} {os.uname().nodename}")
    return f"{hash(tuple(name)) % 16**8:08x}"  # the hash of bytes differs in each process


def is_private(directory: str) -> bool:
    status = os.stat(directory)
    return status.st_uid == os.geteuid() and not status.st_mode & 0o077


def is_wanted(*, by_default: bool) -> bool:
    switch = os.environ.get("PERMGATE_RESIDENT", "").strip().lower()
    return switch not in ("0", "false", "no", "off") if switch else by_default


def view() -> str:
    """Two processes with the same view see the same files and processes. One in a container has its own."""
    marks = ("/", "/proc/self/ns/mnt", "/proc/self/ns/pid", "/proc/self/ns/user")  # macOS has only the first
    files = [(each.st_dev, each.st_ino) for each in map(os.stat, filter(os.path.exists, marks))]
    return ascii((os.uname().nodename, os.geteuid(), os.getegid(), os.getgroups(), files))


def identity() -> tuple[str, ...]:
    """What a launcher and the resident process must share, for both to give the same answer."""
    return PACKAGE, sys.executable, sys.getfilesystemencoding(), view()


def limit_lifetime() -> None:
    """End this process after `LIFETIME_SECONDS`, even in native code, which a `Deadline` can't interrupt."""
    try:
        faulthandler.dump_traceback_later(LIFETIME_SECONDS, exit=True, file=2)
    except RuntimeError:  # no thread could be started
        return
