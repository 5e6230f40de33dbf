"""The description of one client's or harness's history: how to read it, and where it lies."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from permgate.clients.history.format_reader import FormatReader
from permgate.clients.history.lenient import Record, moment

LONGEST_LINE = 64 << 20
LONGEST_DOCUMENT = 128 << 20
"""In characters. It holds for a member of an archive and for a row of a database too."""


MovedStores = Callable[[str, Mapping[str, str]], list[str]]
"""Takes the home directory and the environment, and gives the stores that the user has set up elsewhere."""


def moved_by(variable: str, below: str) -> MovedStores:
    """For a store that lies at `below` in the directory that a variable names."""
    return lambda home, environment: [f"{environment[variable]}/{below}"] if environment.get(variable) else []


class TooLong(OSError):
    def __init__(self, part: str, limit: int) -> None:
        super().__init__(f"{part} is longer than the limit of {limit >> 20} MB")


class Container(NamedTuple):
    """A kind of file that holds records, and isn't text."""

    signature: bytes
    unpack: Callable[[str, bool], Iterator[Record]]
    """Takes its path, and whether only each session's first records are wanted. Raises `OSError`."""


class History(NamedTuple):
    readers: tuple[type[FormatReader], ...]
    stores: tuple[str, ...] = ()
    """Patterns for the folders that hold its sessions, as entries for `ClientFiles.locate`."""
    in_project: str | None = None
    """Where sessions lie within a store's folder for one project. None if all projects share the store."""
    sessions: tuple[str, ...] = ()
    """Patterns for the sessions' files there. With none, they are told by their names, at any depth."""
    documents: tuple[str, ...] = ()
    """Patterns for the names of the sessions that it saves as one JSON document. JSON Lines need none."""
    names_are_paths: bool = False
    """Whether a project's folder is named after its whole path."""
    records_roots: bool = True
    """If not, only the name of its folder tells which project a session belongs to."""
    subagent_prefix: str = ""
    """How the name of a subagent's file starts, if it may lie beside its parent's."""
    side_files: tuple[str, ...] = ()
    """Patterns for the names of the files and folders among its sessions that hold no calls."""
    container: Container | None = None
    moved_stores: MovedStores = lambda home, environment: []
    time_of: Callable[[Record], float | None] = moment
    """Gives the time at which a record was written."""
