"""Resolve paths: over names alone, over the caller's own file system, or over the disk."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from posixpath import normpath
from typing import TypeVar

from permgate.limits import LONGEST_PATH
from permgate.paths.filesystem import FileKind, FileSystem, LocalFiles
from permgate.text import decoded
from permgate.values import is_known

T = TypeVar("T")

MACOS_ALIASES = {"/tmp": "/private/tmp", "/var": "/private/var", "/etc": "/private/etc"}

# Linux gives up after 40 links. A path that needs more can't be opened, so it leads nowhere.
_MOST_LINKS = 40
# Where these links lead depends on the process, and the command runs in another. So they aren't followed.
_PER_PROCESS = r"/proc/(self|thread-self|\d+)|/dev/(fd/\d+|std(in|out|err))"
_HAVE_PER_PROCESS_LINKS = frozenset({"/proc", "/dev", "/dev/fd"})
_USUAL_TOP_LEVEL = frozenset(
    """Applications Library Network System Users Volumes bin boot cores dev etc home lib lib32 lib64 media mnt
    nix opt private proc root run sbin snap srv sys tmp usr var workspace workspaces""".split()  # noqa: SIM905
)
_LOCAL = LocalFiles()


def within(top: str, path: str) -> bool:
    """Say whether `path` is `top` or under it, by their spelling. Both are absolute and normal."""
    return path.startswith(top) and (len(path) == len(top) or path[len(top)] == "/" or top == "/")


def with_ancestors(path: str) -> Iterator[str]:
    """Give the absolute `path` and each directory above it."""
    yield path
    while path.strip("/"):
        path = os.path.dirname(path)
        yield path


class DiskView(Enum):
    """What a resolver knows of the disk."""

    NONE = "names alone: there are no symlinks and no globs"
    LATER = "the disk some time after the command ran: what is missing now may have been there"
    CURRENT = "the disk as the command will find it, so that a `cd` can fail"


_NAMES_ALONE, _CURRENT = DiskView.NONE, DiskView.CURRENT  # looking up an enum's member is slow


class Resolver:
    """Names alone: touches no disk, and knows of no symlink but its `aliases`."""

    view = DiskView.NONE

    def __init__(self, aliases: Mapping[str, str] | None = None) -> None:
        self._aliases = aliases or {}
        self.root = ""
        """A directory that is known to be resolved."""
        self.failure: Exception | None = None
        """What the file system raised, if it ever did. It then seems empty, so no result can be trusted."""

    @property
    def has_disk(self) -> bool:
        return self.view is not _NAMES_ALONE

    @property
    def is_current(self) -> bool:
        return self.view is _CURRENT

    def read_link(self, path: str) -> str | None:
        return self._aliases.get(path)

    def is_directory(self, path: str) -> bool:
        """Say whether the resolved `path` is known to be a directory."""
        return False

    def exists(self, path: str) -> bool:
        """Say whether the resolved `path` is known to exist."""
        return False

    def permits(self, path: str, mode: int) -> bool:
        return True

    def entries(self, directory: str) -> Mapping[str, FileKind]:
        return {}

    def text(self, path: str, most: int) -> str | None:
        """Give what the resolved `path` holds now, if it is a plain file of at most `most` bytes."""
        return None

    def afresh(self) -> "Resolver":
        """Give the same resolver, with no memory of what it saw."""
        return self

    def is_top_level(self, name: str) -> bool:
        return name in _USUAL_TOP_LEVEL

    def system_name(self) -> str | None:
        """Give what `uname -s` prints, if the disk is this machine's as it is now."""
        return None

    def work_tree(self, directory: str) -> str | None:
        """Give the top of the git work tree that is known to hold the resolved `directory`."""
        while not self.exists(f"{directory.rstrip('/')}/.git"):
            if directory == "/":
                return None
            directory = os.path.dirname(directory)
        return directory

    def respell(self, top: str, path: str) -> str | None:
        """Give the resolved `path` starting with `top` if it is in that directory, else None."""
        return path if within(top, path) else None

    def resolve(
        self,
        path: str,
        base: str = "/",
        *,
        follow: bool = True,
        read_link: Callable[[str], str | None] | None = None,
    ) -> str:
        """Resolve `path` from the resolved `base` as the kernel would: `link/..` is the target's parent.

        Names that don't exist are kept. With `follow=False` a final symlink is kept too.
        """
        here = "" if base == "/" or path[:1] == "/" else base
        if read_link is None:
            read_link = self.read_link
            if self.view is _NAMES_ALONE and ".." not in path:
                whole = normpath(f"{here}/{path.lstrip('/')}")
                if not whole.startswith(tuple(self._aliases)):
                    return whole
            elif not here and self.root and within(self.root, path):
                # Most absolute paths start with the root, which is resolved already.
                here, path = self.root, path[len(self.root) + 1 :]
        return _name_by_name(here, path, follow, read_link) if path else here or "/"


def _name_by_name(here: str, path: str, follow: bool, read_link: Callable[[str], str | None]) -> str:
    """Resolve `path` from the resolved directory `here`, which is empty for `/`."""
    pending = path.split("/")[::-1]
    links = 0
    while pending:
        name = pending.pop()
        if name == "..":
            here = here.rpartition("/")[0]
        elif name and name != ".":
            parent, here = here, f"{here}/{name}"
            if parent in _HAVE_PER_PROCESS_LINKS and re.fullmatch(_PER_PROCESS, here):
                return "/".join([here, *filter(None, reversed(pending))])
            target = read_link(here) if follow or pending else None
            if target is not None and links < _MOST_LINKS and here != "/dev/fd":
                links += 1
                pending += target.split("/")[::-1]
                here = "" if target.startswith("/") else parent
    return here or "/"


class Mounted(Resolver):
    """Over a file system. It remembers what it saw, so use a fresh one for each command."""

    def __init__(self, files: FileSystem, *, current: bool = True) -> None:
        super().__init__()
        self.view = _CURRENT if current else DiskView.LATER
        self._files = files
        self._seen: dict[str, FileKind | None] = {}

    def afresh(self) -> Resolver:
        return Mounted(self._files, current=self.is_current)

    def _asked(self, question: Callable[[str], T | None], path: str) -> T | None:
        try:
            return None if self.failure else question(path)
        except Exception as error:
            self.failure = error
            return None

    def _kind(self, path: str) -> FileKind | None:
        seen = self._seen
        if path in seen:
            return seen[path]
        kind = None
        # If the parent is known to be missing, so is the path. That saves a slow, failing system call.
        may_exist = seen.get(path.rpartition("/")[0], True) and not self.failure
        # No file's path has a hole or a NUL in it, or is that long.
        if may_exist and is_known(path) and "\0" not in path and len(path) <= LONGEST_PATH:
            try:
                kind = self._files.kind(path)
            except Exception as error:
                self.failure = error
        seen[path] = kind
        return kind

    def read_link(self, path: str) -> str | None:
        return self._asked(self._files.read_link, path) if self._kind(path) == "link" else None

    def is_directory(self, path: str) -> bool:
        return self._kind(path) == "directory"

    def exists(self, path: str) -> bool:
        return self._kind(path) is not None

    def entries(self, directory: str) -> Mapping[str, FileKind]:
        listed = self._asked(self._files.entries, directory) if self.is_directory(directory) else None
        return listed or {}

    def text(self, path: str, most: int) -> str | None:
        content = (
            self._asked(lambda file: self._files.read_file(file, most + 1), path)
            if self.is_current and self._kind(path) == "file"
            else None
        )
        return None if content is None or len(content) > most else decoded(content)

    def is_top_level(self, name: str) -> bool:
        return self.exists(f"/{name}") or (not self.is_current and name in _USUAL_TOP_LEVEL)


class Disk(Mounted):
    """Over this machine's files."""

    def __init__(self, *, current: bool = True) -> None:
        super().__init__(_LOCAL, current=current)

    def afresh(self) -> Resolver:
        return Disk(current=self.is_current)

    def permits(self, path: str, mode: int) -> bool:
        return os.access(path, mode)

    def system_name(self) -> str | None:
        return os.uname().sysname if self.is_current else None

    def respell(self, top: str, path: str) -> str | None:
        if within(top, path):
            return path
        # Letter case, Unicode form, bind mounts and firmlinks all give one directory several names.
        # So look among the ancestors of `path` for the very directory that `top` is.
        with suppress(OSError, ValueError):
            wanted, names = os.lstat(top), path.split("/")
            for count in range(2, len(names) + 1):
                ancestor = "/".join(names[:count])
                if os.path.samestat(os.lstat(ancestor), wanted):
                    return top + path[len(ancestor) :]
        return None
