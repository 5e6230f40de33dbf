"""Places that are nobody's project: devices, temp directories and what is installed."""

import re

from permgate.paths.resolver import Resolver, within
from permgate.values import TOKEN

STDIN_PATHS = ("/dev/stdin", "/dev/fd/0")
_DEVICES = frozenset(
    f"/dev/{name}" for name in ("null", "stdin", "stdout", "stderr", "tty", "zero", "random", "urandom")
)
_SYSTEM_BIN = (
    r"(?:/usr(?:/.+)?|/opt/(?:homebrew|local)(?:/.+)?|/home/linuxbrew/\.linuxbrew(?:/.+)?|/nix/store/[^/]+"
    r"|/run/current-system/sw|/snap|/Library/Developer/.+|)/s?bin/[^/]+|/usr/libexec/[^/]+"
)
TEMP_FOLDERS = """
    /tmp /var/tmp /dev/shm /var/folders /private/tmp /private/var/tmp /private/var/folders
""".split()  # noqa: SIM905
"""Those of Linux and macOS, both as they are typed and as macOS resolves them. `$TMPDIR` may name another."""
_INSTALLED_IN = frozenset({"node_modules", "site-packages", "dist-packages", ".venv", ".yarn", ".tox"})


def is_harmless_device(path: str) -> bool:
    return path in _DEVICES or (path.startswith("/dev/fd/") and path[8:].replace(TOKEN, "0").isdigit())


def is_system_program(path: str) -> bool:
    return re.fullmatch(_SYSTEM_BIN, path) is not None


def is_temporary(path: str, temp_directory: str) -> bool:
    return within(temp_directory, path) or any(path.startswith(f"{each}/") for each in TEMP_FOLDERS)


def is_installed_file(path: str, filesystem: Resolver) -> bool:
    """Say whether the resolved `path` belongs to a tool or a dependency, wherever the root is."""
    names = path.split("/")
    if not _INSTALLED_IN.isdisjoint(names) or "/vendor/bin/" in path:
        return True
    environment = "/".join(names[:-2])
    return names[-2] == "bin" and any(
        filesystem.exists(f"{environment}/{mark}") for mark in ("pyvenv.cfg", "conda-meta")
    )
