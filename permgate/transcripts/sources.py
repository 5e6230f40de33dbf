"""Turn the files and folders that were named into the files to read."""

import fnmatch
import os
import re
from collections.abc import Iterable, Iterator

from permgate.clients.history.model import Transcript
from permgate.transcripts.known import HISTORIES
from permgate.transcripts.loading import Source, read

TRANSCRIPT_NAME = re.compile(r".*\.(?:jsonl|ndjson)(?:\.gz|\.zst)?|(?:session|rollout)-.*\.json", re.DOTALL)
_JSON_NAME = re.compile(r".*\.(?:json|jsonl|ndjson|traj|eval)(?:\.gz|\.zst)?", re.DOTALL | re.IGNORECASE)
_SIDE_FILE = re.compile(
    "|".join(fnmatch.translate(name) for each in HISTORIES.values() for name in each.side_files)
)
_NO_TRANSCRIPTS_IN = frozenset({".git", "node_modules", "tool-results"})


class Sources:
    """Collects files, each once however it is spelled or linked."""

    def __init__(self, *, in_stores: bool = False) -> None:
        """In a client's own store, the JSON files that aren't named like its sessions are its own affair."""
        self._expected = TRANSCRIPT_NAME if in_stores else _JSON_NAME
        self._seen: set[tuple[int, int] | str] = set()
        self._searched: set[tuple[str, str]] = set()
        self._beside: dict[tuple[str, str], list[Source]] = {}

    def named(self, paths: Iterable[str]) -> list[Source]:
        """Give the named files, and those under the named folders."""
        return [source for path in paths for source in self._at(path, doubtful=False)]

    def companions_of(self, transcript: Transcript) -> list[Source]:
        """Give the files of a session's subagents and its sequel, if they haven't been given yet."""
        if not transcript.client or transcript.subagent:
            return []
        folder = os.path.dirname(transcript.file)
        own = (os.path.normpath(os.path.join(folder, name)) for name in transcript.companions)
        self._search_beside(folder, transcript.client)
        beside = [source.name for source in self._beside.get((folder, transcript.session), ())]
        return self.named([*filter(_is_file_or_folder, own), *beside])

    def _search_beside(self, folder: str, client: str) -> None:
        prefix = HISTORIES[client].subagent_prefix
        if not prefix or (folder, client) in self._searched:
            return
        self._searched.add((folder, client))
        for name in names_in(folder or "."):
            path = os.path.join(folder, name)
            if name.startswith(prefix) and TRANSCRIPT_NAME.fullmatch(name) and os.path.isfile(path):
                source = Source.at(path)
                if identity(path) not in self._seen and (opening := read(source, opening=True)[0]).subagent:
                    self._beside.setdefault((folder, opening.session), []).append(source)

    def _at(self, path: str, *, doubtful: bool) -> Iterator[Source]:
        if (key := identity(path)) in self._seen:
            return
        self._seen.add(key)
        try:
            with os.scandir(path) as found:
                entries = sorted(found, key=lambda entry: entry.name)
        except (OSError, ValueError):
            # A file, or a folder that can't be listed. Reading it will tell.
            yield Source.at(path, doubtful=doubtful)
            return
        # Files first, so that a session comes before its subagents.
        for entry in entries:
            is_file = os.path.isfile(entry.path)
            if _SIDE_FILE.match(entry.name):
                continue
            if self._expected.fullmatch(entry.name) and (is_file or not os.path.exists(entry.path)):
                yield from self._at(entry.path, doubtful=False)
            elif is_file:
                yield from self._at(entry.path, doubtful=True)
        for entry in entries:
            if os.path.isdir(entry.path) and entry.name not in _NO_TRANSCRIPTS_IN:
                yield from self._at(entry.path, doubtful=False)


def _is_file_or_folder(path: str) -> bool:
    return os.path.isfile(path) or os.path.isdir(path)


def identity(path: str) -> tuple[int, int] | str:
    """Give what all spellings of a file or directory share. For one that isn't there, that is its name."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []
