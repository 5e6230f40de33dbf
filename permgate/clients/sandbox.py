"""A policy in the terms that all sandboxes share, and what each client's sandbox provides."""

import re
import shutil
import subprocess
import sys
from typing import NamedTuple

from permgate.clients.client import Client
from permgate.clients.payload import Json

SANDBOX_CLIENTS = ("claude", "codex")
"""Each has a `sandbox` module in its folder."""

_GLOB_CHARACTER = r"[*?\[\]]"
_PACKAGES = {"bwrap": "bubblewrap", "rg": "ripgrep"}
_TRIAL = ("bwrap", "--unshare-user", "--unshare-net", "--ro-bind", "/", "/", "/bin/sh", "-c", ":")


class Sandbox(NamedTuple):
    """Absolute paths, each with all that it holds. A later list wins over an earlier one.

    Whatever is in no list may be read, but not written.
    """

    writable: tuple[str, ...]
    read_only: tuple[str, ...]
    unreadable: tuple[str, ...]
    """These may not be written either."""
    notes: tuple[str, ...]
    """Where the lists differ from the policy."""

    def without(self, paths: list[str]) -> "Sandbox":
        writable, read_only, unreadable = (
            tuple(path for path in each if path not in paths)
            for each in (self.writable, self.read_only, self.unreadable)
        )
        return Sandbox(writable, read_only, unreadable, self.notes)


class ClientSandbox:
    """A sandbox that a file in the project's folder for the client turns on."""

    client: Client
    file_name: str
    needs: tuple[str, ...] = ()
    """The programs that it needs on Linux."""
    guards_missing = True
    """Whether it can keep a command from creating a path in a writable folder."""
    placeholders: tuple[str, ...] = ()
    """The paths in the project at which it puts an empty file of its own accord, while a command runs."""
    advice: tuple[str, ...] = ()
    """What will now fail, and how to open it."""

    def file(self, root: str) -> str:
        return f"{self.client.folder(root)}/{self.file_name}"

    def fitted(self, sandbox: Sandbox, made: tuple[str, ...]) -> Sandbox:
        """Leave out what it can't hold, with a note. Unless it `guards_missing`, `made` will be created."""
        return sandbox

    def settings(self, sandbox: Sandbox, *, auto_approves: bool) -> Json:
        """Give the keys to merge into the file."""
        raise NotImplementedError

    def why_off(self, root: str) -> str | None:
        """Say why the client starts no sandbox from the project's settings, if it doesn't."""
        raise NotImplementedError


def for_globs(sandbox: Sandbox) -> Sandbox:
    """Respell the lists for a sandbox that takes `*`, `?` and brackets as wildcards, and has no escape.

    In an unreadable path a `?` stands for such a character. The other lists take no wildcard at all.
    """
    lost = [path for path in (*sandbox.writable, *sandbox.read_only) if re.search(_GLOB_CHARACTER, path)]
    note = [f"The sandbox can't name a path with *, ? or brackets, so it has no rule for {listed(lost)}."]
    hidden = tuple(re.sub(_GLOB_CHARACTER, "?", path) for path in sandbox.unreadable)
    return sandbox.without(lost)._replace(unreadable=hidden, notes=(*sandbox.notes, *(note if lost else ())))


def listed(names: list[str]) -> str:
    """Name the first few, for a note."""
    names = list(dict.fromkeys(names))
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def why_unavailable(needs: tuple[str, ...]) -> str | None:
    """Say what keeps a sandbox that needs those programs from running here. macOS has its own built in."""
    if sys.platform == "darwin":
        return None
    if missing := [_PACKAGES.get(name, name) for name in needs if not shutil.which(name)]:
        return f"install {' and '.join(missing)}, as with: sudo apt install {' '.join(missing)}"
    if shutil.which("bwrap"):
        trial = subprocess.run(_TRIAL, capture_output=True, text=True, errors="replace")
        if trial.returncode:
            return f"bubblewrap needs user namespaces, and fails here with {trial.stderr.strip()!r}"
    return None
