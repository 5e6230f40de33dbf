"""Where a launcher meets the resident process, and what they say. It imports as little as the launcher.

    resident: READY
    launcher: (identity, client, directory, environment)
    resident: TAKEN
    launcher: the payload, to its end
    resident: (status, output, errors)

Tuples go by `marshal`. A resident process that won't take the call hangs up before TAKEN.
"""

import faulthandler
import os
import sys

PACKAGE = __file__.rsplit("/", 2)[0]
READY, TAKEN = b"r", b"t"
PATIENCE_SECONDS = 2
"""How long either side waits for the other, until the call is taken."""
LIFETIME_SECONDS = 27
"""A client runs the call when its hook times out, so the hook fails a little sooner."""


def meeting_directory() -> str:
    """It lies in `storage.cache_directory()`, which takes too long to import."""
    cache = os.environ.get("XDG_CACHE_HOME", "")
    cache = cache if cache.startswith("/") else os.path.abspath(os.path.expanduser("~/.cache"))
    return os.path.join(cache, "permgate/resident")


def installation_name() -> str:
    """Installations, and machines that share a home directory, each have a resident process of their own."""
    letters = os.fsencode(f"{PACKAGE} {sys.executable} {os.uname().nodename}")
    return f"{hash(tuple(letters)) % 16**8:08x}"  # unlike text, numbers hash alike in every process


def is_private(directory: str) -> bool:
    status = os.stat(directory)
    return status.st_uid == os.geteuid() and not status.st_mode & 0o077


def is_wanted(*, by_default: bool) -> bool:
    switch = os.environ.get("PERMGATE_RESIDENT", "").strip().lower()
    return switch not in ("0", "false", "no", "off") if switch else by_default


def view() -> str:
    """Two processes with the same view see the same files and processes. One in a container has its own."""
    places = ("/", "/proc/self/ns/mnt", "/proc/self/ns/pid", "/proc/self/ns/user")  # macOS has only the first
    files = [(each.st_dev, each.st_ino) for each in map(os.stat, filter(os.path.exists, places))]
    return ascii((os.uname().nodename, os.geteuid(), os.getegid(), os.getgroups(), files))


def identity() -> tuple[str, ...]:
    """What a launcher and the resident process must share, for both to give the same answer."""
    return PACKAGE, sys.executable, sys.getfilesystemencoding(), view()


def limit_lifetime() -> None:
    """Fail this process in time, which stops the call. Unlike a `Deadline`, it ends native code too."""
    try:
        faulthandler.dump_traceback_later(LIFETIME_SECONDS, exit=True, file=2)
    except RuntimeError:  # no thread could be started
        return
