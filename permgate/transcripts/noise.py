"""The rules that leave a directory out of `permgate projects`, in the order in which they are tried."""

import os
from collections.abc import Iterable

from permgate.clients.table import CLIENT_FILES
from permgate.paths import Disk, within
from permgate.paths.git import find_checkout
from permgate.paths.known import TEMP_FOLDERS
from permgate.storage import cache_directory, home_directory, log_file, settings_file
from permgate.transcripts.stores import client_folder

RULES = {
    "no_recorded_directory": "no recorded directory",
    "missing": "missing from the disk",
    "system_path": "system path",
    "temp_directory": "temp directory",
    "client_folder": "a client's or permgate's own folder",
    "home_directory": "the home directory itself",
    "outside_home": "outside the home directory",
    "not_git": "not a git repository",
    "no_real_session": "no real session",
}
_SYSTEM = """/bin /boot /dev /etc /lib /lib64 /nix /proc /run /sbin /snap /sys /usr /var /opt/homebrew
    /Applications /Library /System""".split()  # noqa: SIM905
# These are left out, but not what lies under them.
_ONLY_THEMSELVES = ("/", "/home", "/Users", "/opt", "/private", "/mnt", "/Volumes")


class Exclusions:
    def __init__(self, *, include_non_git: bool, include_outside_home: bool) -> None:
        self._include_non_git, self._include_outside_home = include_non_git, include_outside_home
        self._disk = Disk()
        self._home = self._disk.resolve(home_directory())
        self._temp = (*TEMP_FOLDERS, os.environ.get("TMPDIR", ""))
        self._own = (
            *map(client_folder, CLIENT_FILES),
            *(f"{self._home}/{client.folder.partition('/')[0]}" for client in CLIENT_FILES.values()),
            *(os.path.dirname(settings_file()), os.path.dirname(log_file()), cache_directory()),
        )

    def rule_against(self, path: str, *, has_real_session: bool) -> str | None:
        """Give the first rule that leaves out the recorded, resolved `path`."""
        if not (path.startswith("/") and os.path.isdir(path)):
            return "missing"
        is_temp = self._is_in(self._temp, path)
        if path in _ONLY_THEMSELVES or (self._is_in(_SYSTEM, path) and not is_temp):
            return "system_path"
        if is_temp:
            return "temp_directory"
        if self._is_in(self._own, path):
            return "client_folder"
        at_home = self._disk.respell(self._home, path)
        if at_home == self._home:
            return "home_directory"
        if at_home is None and not self._include_outside_home:
            return "outside_home"
        if not (self._include_non_git or self.is_git(path)):
            return "not_git"
        return None if has_real_session else "no_real_session"

    def is_git(self, path: str) -> bool:
        """A home directory that is kept in git doesn't make all that it holds a repository."""
        checkout = find_checkout(path) if path.startswith("/") and os.path.isdir(path) else None
        return checkout is not None and (checkout.top == path or not within(checkout.top, self._home))

    def _is_in(self, trees: Iterable[str], path: str) -> bool:
        # A home directory may lie under /tmp or /var, which is no reason to leave out its projects.
        resolved = (self._disk.resolve(tree) for tree in trees if tree.startswith("/"))
        return any(
            within(tree, path) and not (within(tree, self._home) and within(self._home, path))
            for tree in resolved
        )
