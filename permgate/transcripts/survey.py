"""List the directories that have recorded sessions, from the opening records of a few transcripts."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from permgate.clients.history.lenient import root_with_hash
from permgate.clients.history.model import Transcript
from permgate.paths import Disk
from permgate.transcripts.activity import last_activity
from permgate.transcripts.folder_names import NameMatch, match_name
from permgate.transcripts.known import HISTORIES
from permgate.transcripts.loading import Source, read
from permgate.transcripts.noise import RULES, Noise
from permgate.transcripts.sources import TRANSCRIPT_NAME, identity, names_in
from permgate.transcripts.stores import Folder, folders

_NEWEST_FEW = 5


class Holding(NamedTuple):
    """The sessions in one folder that recorded one directory."""

    folder: Folder
    spelling: str
    """Empty if they recorded none."""
    session_count: int
    last_activity: float
    others: tuple[str, ...] = ()
    """The other directories that sessions in the same folder recorded."""
    match: NameMatch | None = None
    """What the disk suggests for a folder with no recorded directory."""


class RecordedProject(NamedTuple):
    path: str
    """Resolved. If nothing is recorded, the folder's encoded name."""
    holdings: tuple[Holding, ...]
    git: bool
    excluded_by: str | None

    @property
    def spellings(self) -> list[str]:
        return sorted({holding.spelling for holding in self.holdings} - {""})

    @property
    def clients(self) -> list[str]:
        return sorted({holding.folder.client for holding in self.holdings})

    @property
    def session_count(self) -> int:
        return sum(holding.session_count for holding in self.holdings)

    @property
    def last_activity(self) -> float:
        return max(holding.last_activity for holding in self.holdings)

    @property
    def is_split(self) -> bool:
        """Whether it has several spellings, or one client keeps it in several folders."""
        named = [holding.folder.client for holding in self.holdings if holding.folder.name]
        return len(self.spellings) > 1 or len(named) > len(set(named))


class Listing(NamedTuple):
    directories: tuple[RecordedProject, ...]
    """Those left out too, ranked by sessions and then by recency."""
    unreadable: tuple[str, ...]

    @property
    def projects(self) -> list[RecordedProject]:
        return [project for project in self.directories if project.excluded_by is None]

    @property
    def excluded(self) -> dict[str, int]:
        return {rule: sum(project.excluded_by == rule for project in self.directories) for rule in RULES}


class _Session(NamedTuple):
    last_activity: float
    path: str
    opening: Transcript | None = None
    """None until it is opened."""


def list_projects(
    *, include_non_git: bool = False, include_outside_home: bool = False, match_names: bool = False
) -> Listing:
    """With `match_names`, a folder with no recorded directory joins the one directory that fits its name."""
    survey = _Survey()
    disk = Disk()
    groups: dict[object, list[Holding]] = {}
    for holding in survey.holdings():
        if match_names and not holding.spelling and HISTORIES[holding.folder.client].names_are_paths:
            holding = holding._replace(match=match_name(holding.folder.name))
        path = _directory_of(holding)
        key = identity(disk.resolve(path)) if path.startswith("/") else path or holding.folder
        groups.setdefault(key, []).append(holding)
    noise = Noise(include_non_git=include_non_git, include_outside_home=include_outside_home)
    projects = [_project(holdings, noise, disk) for holdings in groups.values()]
    projects.sort(key=lambda project: (-project.session_count, -project.last_activity, project.path))
    return Listing(tuple(projects), tuple(survey.unreadable))


def _directory_of(holding: Holding) -> str:
    match = holding.match
    if match and not match.partial and len({identity(path) for path in match.paths}) == 1:
        return match.paths[0]
    return holding.spelling


def _project(holdings: list[Holding], noise: Noise, disk: Disk) -> RecordedProject:
    holdings.sort(key=lambda holding: (not holding.spelling, -holding.session_count, holding.folder))
    path = holdings[0].spelling
    if not path:
        folder = holdings[0].folder
        return RecordedProject(folder.name or folder.path, tuple(holdings), False, "no_recorded_directory")
    path = _as_the_disk_spells(disk.resolve(path)) if path.startswith("/") else path
    rule = noise.rule_against(path, has_real_session=any(holding.session_count for holding in holdings))
    return RecordedProject(path, tuple(holdings), noise.is_git(path), rule)


def _as_the_disk_spells(path: str) -> str:
    """Mend the letter case of a resolved path, on a disk that ignores it."""
    parent, name = os.path.split(path)
    if not name or not os.path.isdir(path):
        return path
    if name.swapcase() != name and identity(os.path.join(parent, name.swapcase())) == identity(path):
        name = next((entry for entry in names_in(parent) if entry.casefold() == name.casefold()), name)
    return os.path.join(_as_the_disk_spells(parent), name)


def _is_session_name(name: str) -> bool:
    return TRANSCRIPT_NAME.fullmatch(name) is not None and not name.startswith("agent-")


class _Survey:
    def __init__(self) -> None:
        self.unreadable: list[str] = []

    def holdings(self) -> list[Holding]:
        distinct = {identity(folder.path): folder for folder in reversed(list(folders()))}
        sampled = {folder: list(self._sample(folder)) for folder in distinct.values()}
        openings = [each.opening for sessions in sampled.values() for each in sessions if each.opening]
        known = {opening.root for opening in openings}
        hashed = [each for each in openings if each.root_hash and not each.root]
        recovered = {digest: root_with_hash(digest, known) for digest in {each.root_hash for each in hashed}}
        for opening in hashed:
            opening.roots.append(recovered[opening.root_hash])
        return [holding for folder, sessions in sampled.items() for holding in _holdings_in(folder, sessions)]

    def _files(self, path: str, folder: Folder) -> Iterator[str]:
        try:
            with os.scandir(path) as found:
                entries = list(found)
            for entry in entries:
                if not folder.name and entry.is_dir(follow_symlinks=False):
                    yield from self._files(entry.path, folder)
                elif _is_session_name(entry.name) and os.path.isfile(entry.path):
                    yield entry.path
        except NotADirectoryError:
            yield from [] if os.path.basename(path).startswith("agent-") else [path]
        except OSError as error:
            self.unreadable.append(f"{path}: can't be read: {error.strerror}")

    def _sample(self, folder: Folder) -> Iterator[_Session]:
        """Open the newest few. Go on only while they leave in doubt whose the others are."""
        paths = (path for place in folder.places() for path in self._files(place, folder))
        roots: set[str] = set()
        for count, (last, path) in enumerate(
            sorted(((last_activity(path, folder.client), path) for path in paths), reverse=True)
        ):
            if (
                folder.name
                and count >= _NEWEST_FEW
                and len(roots) == 1
                and HISTORIES[folder.client].records_roots
            ):
                yield _Session(last, path)
                continue
            openings = read(Source.at(path), opening=True)
            for opening in openings:
                if opening.has_conversation and (opening.root or opening.root_hash):
                    roots.add(opening.root or opening.root_hash)
                self.unreadable += [f"{path}: {why}" for why in opening.skipped if "can't be read" in why]
                yield _Session((len(openings) > 1 and opening.ended) or last, path, opening)


def _holdings_in(folder: Folder, newest_first: list[_Session]) -> Iterator[Holding]:
    openings = [session.opening for session in newest_first if session.opening]
    # A placeholder may name the launch directory, so it speaks only where no conversation does.
    real = [opening.root for opening in openings if opening.root and opening.has_conversation]
    recorded = list(dict.fromkeys(real or filter(None, (opening.root for opening in openings))))
    usual = recorded[0] if recorded and folder.name else ""
    sessions: dict[str, set[str]] = {}
    latest: dict[str, float] = {}
    for last, path, opening in newest_first:
        root = opening.root if opening and (opening.root in recorded or not folder.name) else usual
        latest[root] = max(last, latest.get(root, last))
        names = sessions.setdefault(root, set())
        if opening is None or (opening.has_conversation and not opening.subagent):
            names.add(
                opening.session if opening and not folder.name else os.path.basename(path).partition(".")[0]
            )
    for root, names in sessions.items():
        others = tuple(other for other in recorded if other != root) if folder.name else ()
        yield Holding(folder, root, len(names), latest[root], others)
