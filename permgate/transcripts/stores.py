"""Where this machine's clients keep their sessions. Such a folder or database is a store."""

import glob
import os
from collections.abc import Iterator
from typing import NamedTuple

from permgate.clients.files import ClientFiles
from permgate.clients.table import CLIENT_FILES
from permgate.storage import home_directory
from permgate.transcripts.known import HISTORIES
from permgate.transcripts.sources import names_in

_NO_FILES = ClientFiles("", "", "", "")


class Folder(NamedTuple):
    client: str
    path: str
    name: str
    """What the client made of the project's path. Empty for a folder that all projects share."""

    def session_paths(self) -> list[str]:
        """Give its sessions' files, or the folder itself if they are told by their names."""
        patterns = HISTORIES[self.client].sessions
        if not (patterns and os.path.isdir(self.path) and os.access(self.path, os.R_OK | os.X_OK)):
            return [self.path]
        found = (glob.glob(pattern, root_dir=self.path, recursive=True) for pattern in patterns)
        return [f"{self.path}/{name}" for names in found for name in sorted(names)]


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def _environment(variable: str) -> dict[str, str]:
    moved = os.environ.get(variable, "")
    return {**os.environ, variable: _absolute(moved) if moved else ""}


def client_folder(client: str) -> str:
    return CLIENT_FILES[client].user_folder(home_directory(), _environment(CLIENT_FILES[client].variable))


def stores(client: str | None = None) -> dict[str, str]:
    """Give each store of sessions with its client. A client's usual store is listed even if it is absent."""
    found: dict[str, str] = {}
    for name, history in HISTORIES.items():
        if client not in (None, name):
            continue
        files = CLIENT_FILES.get(name, _NO_FILES)
        home, environment = home_directory(), _environment(files.variable)
        escaped = {key: glob.escape(value) for key, value in environment.items()}
        patterns = files.locate(history.stores, glob.escape(home), escaped)
        paths = [
            *files.locate(history.stores[:1], home, environment),
            *(path for each in patterns for path in sorted(glob.glob(each))),
            *map(_absolute, history.moved_stores(home, environment)),
        ]
        found |= dict.fromkeys(paths, name)
    return found


def folders(client: str | None = None) -> Iterator[Folder]:
    for store, owner in stores(client).items():
        names, in_project = names_in(store), HISTORIES[owner].in_project
        if in_project is None or not names:
            # An unreadable store is listed too, so that it gets reported.
            yield from [Folder(owner, store, "")] if os.path.exists(store) else []
            continue
        for name in names:
            path = f"{store}/{name}/{in_project}".rstrip("/")
            if os.path.isdir(path):
                yield Folder(owner, path, name)
