"""What permgate asks of a file system, and the answers of this machine's."""

import os
import stat
from collections.abc import Mapping
from typing import Literal, Protocol, TypeAlias

FileKind: TypeAlias = Literal["file", "directory", "link"]

_KINDS: dict[int, FileKind] = {stat.S_IFDIR: "directory", stat.S_IFLNK: "link"}


class FileSystem(Protocol):
    """The files that a command will meet, such as a container's.

    Paths are absolute, and only their last name may be a symlink. An exception makes the verdict `unknown`.
    """

    def kind(self, path: str) -> FileKind | None:
        """Say what is at `path`, without following a link: None for nothing."""

    def read_link(self, path: str) -> str:
        """Give the content of a link, as it is."""

    def entries(self, directory: str) -> Mapping[str, FileKind]:
        """Give each name in a directory with its kind, or nothing if it can't be listed."""

    def read_file(self, path: str, size: int) -> bytes | None:
        """Give the first `size` bytes of a plain file, or None if it can't be read."""


class LocalFiles:
    def kind(self, path: str) -> FileKind | None:
        try:
            return _KINDS.get(stat.S_IFMT(os.lstat(path).st_mode), "file")
        except (OSError, ValueError):
            return None

    def read_link(self, path: str) -> str:
        try:
            return os.readlink(path)
        except OSError:
            # It has just gone, or we may not read it. Say that it points to itself, which leads nowhere.
            return os.path.basename(path)

    def entries(self, directory: str) -> Mapping[str, FileKind]:
        try:
            with os.scandir(directory) as found:
                return {
                    entry.name: "link" if entry.is_symlink() else "directory" if entry.is_dir() else "file"
                    for entry in found
                }
        except (OSError, ValueError):
            return {}

    def read_file(self, path: str, size: int) -> bytes | None:
        # Reading a pipe or a device could wait for ever, or take what the command is to get.
        if not os.path.isfile(path):
            return None
        try:
            with open(path, "rb") as file:
                return file.read(size)
        except OSError:
            return None
