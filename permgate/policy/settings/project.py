"""A project's own settings and programs, and whether the user trusts them."""

import contextlib
import json
import os
from typing import NamedTuple

from permgate.errors import PermgateError
from permgate.policy.context import Context
from permgate.policy.settings.cache import read_settings
from permgate.policy.settings.programs import read_programs
from permgate.storage import locked_folder, read_file, replace_file, state_directory

PROJECT_FILE = ".permgate.toml"
PROJECT_FOLDER = ".permgate"
_VERSION = 1


class ProjectSettings(NamedTuple):
    """Read once, so that what is trusted is what is used."""

    folder: str
    content: bytes
    programs: dict[str, bytes]

    @classmethod
    def around(cls, context: Context) -> list["ProjectSettings"]:
        """Give those at the top of each work tree around the root, then those in the root."""
        folders = dict.fromkeys((*context.outer_tops, context.top, context.root))
        return list(map(cls.read, folders)) if context.filesystem.has_disk else []

    @classmethod
    def read(cls, folder: str) -> "ProjectSettings":
        unread = cls(folder, b"", {})
        return cls(folder, read_settings(unread.file), read_programs(unread.programs_folder))

    @property
    def programs_folder(self) -> str:
        return os.path.join(self.folder, PROJECT_FOLDER, "programs")

    @property
    def file(self) -> str:
        return os.path.join(self.folder, PROJECT_FILE)

    def _digest(self) -> str:
        from hashlib import sha256

        files = {os.path.basename(path): content for path, content in self.programs.items()}
        return sha256(repr((self.content, files)).encode()).hexdigest()

    def trust(self, *other_folders: str) -> bool | None:
        """Say whether the user trusts these very files, here or in `other_folders`.

        Give None if they have trusted no files there. Raises `PermgateError` if the record is damaged.
        """
        known = _trusted()
        digests = [known[folder] for folder in (self.folder, *other_folders) if folder in known]
        return self._digest() in digests if digests else None

    def set_trust(self, is_trusted: bool) -> None:
        with locked_folder(state_directory()):
            known = {folder: digest for folder, digest in _trusted().items() if folder != self.folder}
            known |= {self.folder: self._digest()} if is_trusted else {}
            replace_file(
                trust_file(), json.dumps({"version": _VERSION, "projects": known}, indent=2).encode()
            )


def trust_file() -> str:
    return f"{state_directory()}/trusted.json"


def _trusted() -> dict[str, object]:
    content = read_file(trust_file(), megabytes=8)
    if content is None:
        return {}
    with contextlib.suppress(ValueError, RecursionError, KeyError, TypeError):
        stored = json.loads(content)
        if stored["version"] == _VERSION and isinstance(projects := stored["projects"], dict):
            return projects
    raise PermgateError(
        f"{trust_file()} is damaged, or from a later version of permgate; "
        "mend it, or delete it and run `permgate trust` in each project again"
    )
