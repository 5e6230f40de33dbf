"""Which of the files under a directory a program leaves out, by its options and by git's ignore files."""

import os
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING

from permgate.errors import PermgateError
from permgate.paths import within
from permgate.policy.context import Site
from permgate.results import Reach
from permgate.storage import read_file
from permgate.values import shown

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class Filter:
    """When in doubt it admits a file, since that can only cause a prompt."""

    def __init__(self, reach: Reach, top: str, site: Site) -> None:
        self._reach, self._top, self._site = reach, top, site
        self.picks_files = bool(reach.only)
        self._ignore_files: dict[str, GitIgnoreSpec | None] = {}

    def admits(self, path: str, is_directory: bool) -> bool:
        """Say whether the program uses `path`, given that it has entered the directory above."""
        reach, name = self._reach, os.path.basename(path)
        # Programs differ in whether letter case counts.
        is_picked = any(fnmatchcase(name.lower(), shown(pattern).lower()) for pattern in reach.only)
        if reach.only and not (is_directory or is_picked):
            return False
        if any(self._is_skipped(path, is_directory, pattern) for pattern in reach.skips):
            return False
        is_hidden = reach.skips_hidden and name.startswith(".")
        ignored = self._is_ignored(path, is_directory) if reach.skips_ignored else None
        # A `!` line in an ignore file brings back a hidden file too.
        return not (is_hidden if ignored is None else ignored)

    def _is_skipped(self, path: str, is_directory: bool, pattern: str) -> bool:
        is_anchored = pattern.startswith("/")
        name = path[len(self._top.rstrip("/")) :] if is_anchored else os.path.basename(path)
        # Programs differ in whether a `*` spans levels.
        is_level = not is_anchored or name.count("/") == pattern.rstrip("/").count("/")
        return is_level and fnmatchcase(name, pattern.removesuffix("/") if is_directory else pattern)

    @cached_property
    def _repository(self) -> str | None:
        """The work tree whose ignore files count. None do for an operand that is itself ignored."""
        repository = self._site.filesystem.afresh().work_tree(self._top)
        is_ignored = repository and repository != self._top and self._verdict(self._top, True, repository)
        return None if is_ignored else repository

    def _is_ignored(self, path: str, is_directory: bool) -> bool | None:
        return self._verdict(path, is_directory, self._repository) if self._repository else None

    def _verdict(self, path: str, is_directory: bool, repository: str) -> bool | None:
        """Give what the nearest ignore file that names `path` says of it."""
        folder = path
        while folder != repository and within(repository, folder):
            folder = os.path.dirname(folder)
            if folder not in self._ignore_files:
                self._ignore_files[folder] = _ignore_file(folder)
            if (spec := self._ignore_files[folder]) is not None:
                verdict = spec.check_file(path[len(folder) :].lstrip("/") + "/" * is_directory).include
                if verdict is not None:
                    return verdict
        return None


def _ignore_file(folder: str) -> "GitIgnoreSpec | None":
    try:
        contents = [read_file(f"{folder}/{name}") or b"" for name in (".git/info/exclude", ".gitignore")]
    except PermgateError:
        return None
    if not any(contents):
        return None
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(b"\n".join(contents).decode("utf-8-sig", "replace").splitlines())
    except ValueError:
        return None
