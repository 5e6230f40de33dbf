"""What the readers give, whatever the client."""

import pickle
import sys
import zlib
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from enum import IntEnum, StrEnum
from operator import attrgetter
from typing import NamedTuple

from permgate.clients.call import Call
from permgate.results import PathUse

SOME_HOME = "/~"
"""Stands for the home directory in a file tool's paths, since the records don't name it."""


class Outcome(StrEnum):
    RAN = "ran"
    FAILED = "failed"  # with an error, also if its arguments were invalid
    REFUSED = "refused"  # by a hook, the client's rules or the user, so it never started
    UNKNOWN = "unknown"  # no result was recorded


Ending = Outcome | int
"""How a call ended: its exit code where that is known, and otherwise its outcome."""


@dataclass(slots=True)
class RecordedCall:
    call: Call
    """While the root isn't known, `call.root` is empty and `call.cwd` is relative to it."""
    line: int
    time: float | None = None
    outcome: Outcome = Outcome.UNKNOWN
    exit_code: int | None = None
    directories: tuple[str, ...] = ()
    """The directories that had been added to the session, besides its root."""
    session: str = ""
    """Empty if it is the transcript's own session."""
    subagent: str = ""
    parent_call: str = ""
    """The call that started the subagent."""
    terminal: str = ""
    """If its shell lasts from call to call, a name for that shell. Otherwise empty."""
    cwd_is_recorded: bool = True
    """If not, it started wherever the earlier calls had left its terminal."""
    stamp: str = ""
    """Tells a copy from a different call with the same id. It is usually the record's own id and time."""
    copied: bool = False
    """Whether the record is known to repeat one that was first written elsewhere."""

    @property
    def is_shell(self) -> bool:
        return self.call.command is not None

    def end(self, ending: Ending) -> None:
        if isinstance(ending, Outcome):
            self.outcome = ending
        else:
            self.outcome, self.exit_code = Outcome.FAILED if ending else Outcome.RAN, ending

    def start_in(self, cwd: str) -> None:
        if cwd != self.call.cwd:
            self.call = self.call._replace(cwd=cwd)

    def uses_at(self, home: str) -> tuple[PathUse, ...]:
        return tuple(
            use._replace(path=home + use.path.removeprefix(SOME_HOME))
            if f"{use.path}/".startswith(f"{SOME_HOME}/")
            else use
            for use in self.call.uses
        )


_row_of = attrgetter(*(each.name for each in fields(RecordedCall)))


class PackedCalls:
    """Calls, compressed to about a tenth of their size. Each iteration gives new objects."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []
        self._digests, self._stamped = array("I"), array("I")
        self._sessions: list[str] = []

    def extend(self, calls: list[RecordedCall]) -> None:
        self._chunks.append(zlib.compress(pickle.dumps(list(map(_row_of, calls))), 1))
        for each in calls:
            digest = zlib.crc32(f"{each.call.id} {each.call.command}".encode(errors="replace"))
            self._digests.append(digest)
            self._stamped.append(zlib.crc32(each.stamp.encode(errors="replace"), digest) if each.stamp else 0)
            self._sessions.append(sys.intern(each.session))

    def fingerprints(self) -> Iterator[tuple[int, int, str]]:
        """Give for each call a checksum, a checksum that includes its stamp (or 0), and its session."""
        return zip(self._digests, self._stamped, self._sessions, strict=True)

    def __iter__(self) -> Iterator[RecordedCall]:
        for chunk in self._chunks:
            yield from (RecordedCall(*row) for row in pickle.loads(zlib.decompress(chunk)))

    def __len__(self) -> int:
        return len(self._digests)


class Skip(NamedTuple):
    """Input that was left out, for one reason."""

    file: str
    reason: str
    unit: str
    """`file`, `line`, `call`, or `value` for a field of a call that was kept."""
    total: int = 1
    lines: tuple[int, ...] = ()
    """The line numbers of the first few."""


class TitleRank(IntEnum):
    """Of a session's titles, the latest one with the highest rank counts."""

    FIRST_MESSAGE = 1
    SUMMARY = 2
    GENERATED = 3
    CUSTOM = 4


@dataclass
class Transcript:
    """The part of a session that one file holds."""

    file: str
    client: str = ""
    """Empty if the file couldn't be read as a transcript."""
    session: str = ""
    """For a subagent, its parent's."""
    subagent: str = ""
    parent_call: str = ""
    parent_file: str = ""
    companions: list[str] = field(default_factory=list)
    """Where its subagents or its continuation may be, relative to this file's folder."""
    forked_from: str = ""
    spawned: dict[str, str] = field(default_factory=dict)
    """For each subagent, the call that started it."""
    subagent_directories: dict[str, str] = field(default_factory=dict)
    """By the call that started a subagent, the directory that it was told to work in."""
    roots: list[str] = field(default_factory=list)
    """The first recorded directory, then each one that the session moved to."""
    root_hash: str = ""
    """The SHA-256 of a root that isn't recorded otherwise."""
    launch_directory: str = ""
    """Where the client was started, if it then made a work tree its root."""
    directories: tuple[str, ...] = ()
    work_trees: list[tuple[str, ...]] = field(default_factory=list)
    """For each repository its work trees, with the main one first where that is known."""
    title: str = ""
    title_rank: int = 0
    started: float | None = None
    ended: float | None = None
    has_conversation: bool = False
    calls: PackedCalls = field(default_factory=PackedCalls)
    skipped: dict[str, Skip] = field(default_factory=dict)

    @property
    def root(self) -> str:
        return self.roots[0] if self.roots else ""

    def pack(self, calls: list[RecordedCall]) -> None:
        if calls:
            self.calls.extend(calls)
            self.note_time(calls[-1].time)

    def note_time(self, time: float | None) -> None:
        if time is not None:
            self.ended = max(time, self.ended or time)

    def skip(self, unit: str, reason: str, line: int | None = None) -> None:
        self.add_skip(Skip(self.file, reason, unit, 1, () if line is None else (line,)))

    def add_skip(self, skip: Skip) -> None:
        if earlier := self.skipped.get(skip.reason):
            total = 1 if skip.unit == "file" else earlier.total + skip.total
            skip = earlier._replace(total=total, lines=(*earlier.lines, *skip.lines)[:10])
        self.skipped[skip.reason] = skip

    def note_unreadable(self, error: Exception) -> None:
        self.skip("file", f"can't be read: {getattr(error, 'strerror', None) or error}")
