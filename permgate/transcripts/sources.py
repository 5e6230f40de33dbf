"""Turn the files and folders that were named into the files to read."""

import os
import re
from collections.abc import Callable, Iterable, Iterator

from permgate.clients.history.model import Transcript
from permgate.paths.filesystem import LocalFiles
from permgate.paths.patterns import matches
from permgate.transcripts.known import HISTORIES
from permgate.transcripts.loading import Source, read

_JSON_LINES_NAME = re.compile(r".*\.(?:jsonl|ndjson)(?:\.gz|\.zst)?", re.DOTALL)
_JSON_NAME = re.compile(r".*\.(?:json|jsonl|ndjson|traj|eval)(?:\.gz|\.zst)?", re.DOTALL | re.IGNORECASE)
_DOCUMENTS = [pattern for history in HISTORIES.values() for pattern in history.documents]
_IGNORED = {".git", "node_modules"}.union(*(history.side_files for history in HISTORIES.values()))


def is_session_name(name: str) -> bool:
    return bool(_JSON_LINES_NAME.fullmatch(name)) or any(matches(pattern, name) for pattern in _DOCUMENTS)


class Sources:
    """Collects files, each once however it is spelled or linked."""

    def __init__(self, *, in_stores: bool = False) -> None:
        """Any JSON file is expected to be a transcript, or with `in_stores` only one named as a session."""
        self._is_expected: Callable[[str], object] = is_session_name if in_stores else _JSON_NAME.fullmatch
        self._seen: set[tuple[int, int] | str] = set()
        self._searched: set[tuple[str, str]] = set()
        self._beside: dict[tuple[str, str], list[Source]] = {}

    def named(self, paths: Iterable[str]) -> list[Source]:
        """Give the named files, and those under the named folders."""
        return [source for path in paths for source in self._at(path)]

    def companions_of(self, transcript: Transcript) -> list[Source]:
        """Give the files of a session's subagents and of its continuation, unless they are collected."""
        if not transcript.client or transcript.subagent:
            return []
        folder = os.path.dirname(transcript.file)
        own = (os.path.normpath(os.path.join(folder, name)) for name in transcript.companions)
        self._search_beside(folder, transcript.client)
        beside = [source.name for source in self._beside.get((folder, transcript.session), ())]
        return self.named([*filter(_is_file_or_folder, own), *beside])

    def _search_beside(self, folder: str, client: str) -> None:
        """Note, by session, the subagents whose files lie beside their parents' in `folder`."""
        prefix = HISTORIES[client].subagent_prefix
        if not prefix or (folder, client) in self._searched:
            return
        self._searched.add((folder, client))
        for name in names_in(folder or "."):
            path = os.path.join(folder, name)
            if name.startswith(prefix) and is_session_name(name) and os.path.isfile(path):
                source = Source.at(path)
                if identity(path) not in self._seen and (opening := read(source, opening=True)[0]).subagent:
                    self._beside.setdefault((folder, opening.session), []).append(source)

    def _at(self, path: str, *, is_incidental: bool = False) -> Iterator[Source]:
        if (key := identity(path)) in self._seen:
            return
        self._seen.add(key)
        try:
            with os.scandir(path) as found:
                entries = sorted(found, key=lambda entry: entry.name)
        except (OSError, ValueError):
            # A file, or a folder that can't be listed. Reading it will tell.
            yield Source.at(path, is_incidental=is_incidental)
            return
        entries = [each for each in entries if not any(matches(pattern, each.name) for pattern in _IGNORED)]
        # Files first, so that a session comes before its subagents.
        for entry in entries:
            is_expected = self._is_expected(entry.name)
            # A broken link with a transcript's name is read too, so that it gets reported.
            if os.path.isfile(entry.path) or (is_expected and not os.path.exists(entry.path)):
                yield from self._at(entry.path, is_incidental=not is_expected)
        yield from self.named(entry.path for entry in entries if os.path.isdir(entry.path))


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
    return sorted(LocalFiles().entries(folder))
