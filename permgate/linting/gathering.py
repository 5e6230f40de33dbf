"""Which transcripts a run covers, and how they are found and read."""

import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from permgate.clients.history.format_reader import ToolEntries, no_entries
from permgate.errors import PermgateError
from permgate.linting.workers import Workers
from permgate.paths.git import project_root
from permgate.transcripts import HISTORY_NAMES, Found, Source, Transcript, merge, read, read_stream
from permgate.transcripts.known import HISTORIES
from permgate.transcripts.scope import Scope
from permgate.transcripts.sources import Sources
from permgate.transcripts.stores import folders, stores

_SECONDS_A_FILE = 3e-4
_SECONDS_A_BYTE = 3e-9

_Path = str | os.PathLike[str]


class Selection:
    """The files that were named, else the sessions of one project, else all those on this machine."""

    def __init__(
        self,
        paths: _Path | Iterable[_Path] | None,
        root: _Path | None,
        client: str | None,
        *,
        everywhere: bool,
    ) -> None:
        paths = [paths] if isinstance(paths, str | bytes | os.PathLike) else paths
        self._paths = None if paths is None else list(map(path_name, paths))
        self._root = None if root is None else os.path.abspath(path_name(root))
        self._client = client
        if client not in (None, *HISTORY_NAMES):
            raise PermgateError(f"unknown client {client!r}; choose from {', '.join(HISTORY_NAMES)}")
        if everywhere and paths is not None:
            raise PermgateError("--everywhere takes no PATH")
        is_one_project = paths is None and (self._root or not everywhere)
        self._scope = Scope(self._root or _current_project()) if is_one_project else None

    def read(self, workers: Workers, entries: ToolEntries) -> list[Transcript]:
        if self._paths is not None:
            transcripts = read_named(self._paths, workers, entries)
        elif self._scope:
            transcripts = _read_project(self._scope, self._client, workers, entries)
        else:
            paths = (path for folder in folders(self._client) for path in folder.session_paths())
            transcripts = [each for _, each in _read(Sources(in_stores=True).named(paths), workers, entries)]
        return [each for each in transcripts if not self._client or each.client in (self._client, "")]

    def calls(self, transcripts: Sequence[Transcript]) -> Iterator[Found]:
        if not self._scope:
            return merge(transcripts, self._root, filter(None, [_current_directory()]))
        for transcript in transcripts:
            if self._root and not (transcript.root or transcript.subagent):
                transcript.roots.append(self._root)
        return merge(transcripts, None, self._scope.spellings)

    def why_no_calls(self, transcripts: Sequence[Transcript]) -> str | None:
        """Explain a run with no calls. There is nothing to explain if its sessions simply made none."""
        skipped = [skip for each in transcripts for skip in each.skipped.values()]
        had_calls = any(each.calls for each in transcripts) or any(skip.unit == "call" for skip in skipped)
        if not had_calls and any(map(_was_read, transcripts)):
            return None
        if skipped:
            reason = max(skipped, key=lambda skip: (skip.unit != "line", skip.total)).reason
            return f"no shell call could be read ({reason})"
        problem = f"no {self._client} sessions" if self._client else "no sessions"
        if self._paths is not None:
            return f"{problem} found in {', '.join(self._paths[:3]) or 'an empty list of paths'}"
        if self._scope:
            advice = "see 'permgate projects', or use --everywhere"
            return f"{problem} are recorded for {self._scope.project}; {advice}"
        return f"{problem} found in {', '.join(stores(self._client)) or 'the folders of any client'}"


def _was_read(transcript: Transcript) -> bool:
    """A few bad lines don't matter if the others show a conversation."""
    skips = transcript.skipped.values()
    return bool(transcript.client) and all(
        skip.unit == "line" and transcript.has_conversation for skip in skips
    )


def path_name(path: _Path) -> str:
    name = os.fsdecode(path)
    if not name or "\0" in name:
        raise PermgateError("a path can't be empty or hold a NUL")
    if not (name == "-" or os.path.isabs(name) or _current_directory()):
        raise PermgateError("the current directory no longer exists: give absolute paths")
    return name


def _current_directory() -> str | None:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None


def _current_project() -> str:
    if not _current_directory():
        raise PermgateError("the current directory no longer exists: give an absolute --root")
    return project_root()


def read_named(paths: Sequence[str], workers: Workers, entries: ToolEntries = no_entries) -> list[Transcript]:
    """Read files, folders and `-`, and the subagents of the sessions in them."""
    sources = Sources()
    transcripts: list[Transcript] = []
    files = sources.named(path for path in paths if path != "-")
    while files:
        latest = [each for _, each in _read(files, workers, entries)]
        transcripts += latest
        files = [source for transcript in latest for source in sources.companions_of(transcript)]
    return [*transcripts, *(_standard_input(entries) if "-" in paths else ())]


def _read_project(
    scope: Scope, client: str | None, workers: Workers, entries: ToolEntries
) -> list[Transcript]:
    """Read the sessions that worked in a project, wherever their clients filed them."""
    sources = Sources(in_stores=True)
    filed_in = {
        source: folder for folder in folders(client) for source in sources.named(folder.session_paths())
    }
    per_file = workers.map("Finding", _read_openings, filed_in, [_SECONDS_A_FILE] * len(filed_in))
    openings = [(file, each) for file, opened in per_file for each in opened]
    # A session that moved into the project opens with another directory, so its folder's name counts too.
    is_candidate = [scope.names(filed_in[file]) or scope.claims(each) for file, each in openings]
    candidates = _with_subagents([each for _, each in openings], is_candidate)
    chosen = list(dict.fromkeys(openings[index][0] for index in candidates))
    transcripts, is_ours = [], []
    for file, each in _read(chosen, workers, entries):
        is_filed_here = scope.names(filed_in[file]) and not each.root and not each.subagent
        if is_filed_here and not HISTORIES[filed_in[file].client].records_roots:
            each.roots.append(scope.project)
        transcripts.append(each)
        is_ours.append(is_filed_here or scope.claims(each))
    return [transcripts[index] for index in _with_subagents(transcripts, is_ours)]


def _with_subagents(transcripts: list[Transcript], chosen: list[bool]) -> list[int]:
    """Give the positions of the chosen sessions and of their subagents."""
    # A session is chosen if any of its files is. Chosen files sort last, so they overwrite the others.
    pairs = sorted(zip(transcripts, chosen, strict=True), key=lambda pair: pair[1])
    parents = {(each.client, each.session): is_chosen for each, is_chosen in pairs if not each.subagent}
    return [
        index
        for index, each in enumerate(transcripts)
        if (parents.get((each.client, each.session), chosen[index]) if each.subagent else chosen[index])
    ]


def _read(
    sources: Sequence[Source], workers: Workers, entries: ToolEntries
) -> Iterator[tuple[Source, Transcript]]:
    """Give each session after its file. A file that only happened to be in a folder gives none."""
    # Only this process can read a pipe that it was given, and a pipe has no size.
    sizes = {source: size for source in sources if (size := _size(source)) is not None}
    seconds = [_SECONDS_A_FILE + size * _SECONDS_A_BYTE for size in sizes.values()]
    done = dict(workers.map("Reading", partial(_read_whole, entries), sizes, seconds))
    for source in sources:
        for each in done.get(source) or read(source, entries=entries):
            if each.client or each.skipped:
                yield source, each


def _size(source: Source) -> int | None:
    try:
        status = os.stat(source.path)
    except (OSError, ValueError):
        return None
    return status.st_size if stat.S_ISREG(status.st_mode) and not source.path.startswith("/dev/fd/") else None


def _read_whole(entries: ToolEntries, sources: Sequence[Source]) -> list[list[Transcript]]:
    return [read(source, entries=entries) for source in sources]


def _read_openings(sources: Sequence[Source]) -> list[list[Transcript]]:
    return [read(source, opening=True) for source in sources]


def _standard_input(entries: ToolEntries) -> list[Transcript]:
    if sys.stdin is None:
        raise PermgateError("standard input is closed")
    stream = getattr(sys.stdin, "buffer", None)
    if not isinstance(stream, io.BufferedIOBase):
        stream = io.BytesIO(sys.stdin.read().encode(errors="replace"))
    return read_stream(stream, "<stdin>", entries)
