"""List the directories that have recorded sessions, from the first records of a few transcripts."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from permgate.clients.history.model import Transcript
from permgate.paths import Disk
from permgate.transcripts.activity import last_activity
from permgate.transcripts.folder_names import NameMatch, match_name
from permgate.transcripts.known import HISTORIES
from permgate.transcripts.loading import Source, read
from permgate.transcripts.merging import recover_hashed_roots
from permgate.transcripts.noise import RULES, Exclusions
from permgate.transcripts.sources import identity, is_session_name, names_in
from permgate.transcripts.stores import Folder, folders

_NEWEST_FEW = 5


class SessionGroup(NamedTuple):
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
    groups: tuple[SessionGroup, ...]
    git: bool
    excluded_by: str | None

    @property
    def spellings(self) -> list[str]:
        return sorted({group.spelling for group in self.groups} - {""})

    @property
    def clients(self) -> list[str]:
        return sorted({group.folder.client for group in self.groups})

    @property
    def session_count(self) -> int:
        return sum(group.session_count for group in self.groups)

    @property
    def last_activity(self) -> float:
        return max(group.last_activity for group in self.groups)

    @property
    def is_split(self) -> bool:
        """Whether it has several spellings, or one client keeps it in several folders."""
        named = [group.folder.client for group in self.groups if group.folder.name]
        return len(self.spellings) > 1 or len(named) > len(set(named))


class Listing(NamedTuple):
    directories: tuple[RecordedProject, ...]
    """All of them, also those that are left out, ranked by sessions and then by recency."""
    unreadable: tuple[str, ...]

    @property
    def projects(self) -> list[RecordedProject]:
        return [project for project in self.directories if project.excluded_by is None]

    @property
    def unrecorded(self) -> list[RecordedProject]:
        return [project for project in self.directories if not project.spellings]

    @property
    def split(self) -> list[RecordedProject]:
        return [project for project in self.directories if project.is_split]

    @property
    def excluded(self) -> dict[str, int]:
        return {rule: sum(project.excluded_by == rule for project in self.directories) for rule in RULES}


class _Session(NamedTuple):
    last_activity: float
    path: str
    opening: Transcript | None = None
    """Its first records, or None if it wasn't opened."""


def list_projects(
    *, include_non_git: bool = False, include_outside_home: bool = False, match_names: bool = False
) -> Listing:
    """With `match_names`, a folder with no recorded directory joins the one directory that fits its name."""
    survey = _Survey()
    disk = Disk()
    by_directory: dict[object, list[SessionGroup]] = {}
    for group in survey.groups():
        if match_names and not group.spelling and HISTORIES[group.folder.client].names_are_paths:
            group = group._replace(match=match_name(group.folder.name))
        path = _directory_of(group)
        key = identity(disk.resolve(path)) if path.startswith("/") else path or group.folder
        by_directory.setdefault(key, []).append(group)
    exclusions = Exclusions(include_non_git=include_non_git, include_outside_home=include_outside_home)
    projects = [_project(groups, exclusions, disk) for groups in by_directory.values()]
    projects.sort(key=lambda project: (-project.session_count, -project.last_activity, project.path))
    return Listing(tuple(projects), tuple(survey.unreadable))


def _directory_of(group: SessionGroup) -> str:
    match = group.match
    if match and not match.partial and len({identity(path) for path in match.paths}) == 1:
        return match.paths[0]
    return group.spelling


def _project(groups: list[SessionGroup], exclusions: Exclusions, disk: Disk) -> RecordedProject:
    groups.sort(key=lambda group: (not group.spelling, -group.session_count, group.folder))
    path = groups[0].spelling
    if not path:
        folder = groups[0].folder
        return RecordedProject(folder.name or folder.path, tuple(groups), False, "no_recorded_directory")
    path = _as_the_disk_spells(disk.resolve(path)) if path.startswith("/") else path
    rule = exclusions.rule_against(path, has_real_session=any(group.session_count for group in groups))
    return RecordedProject(path, tuple(groups), exclusions.is_git(path), rule)


def _as_the_disk_spells(path: str) -> str:
    """Mend the letter case of a resolved path, on a disk that ignores it."""
    parent, name = os.path.split(path)
    if not name or not os.path.isdir(path):
        return path
    if name.swapcase() != name and identity(os.path.join(parent, name.swapcase())) == identity(path):
        name = next((entry for entry in names_in(parent) if entry.casefold() == name.casefold()), name)
    return os.path.join(_as_the_disk_spells(parent), name)


class _Survey:
    def __init__(self) -> None:
        self.unreadable: list[str] = []

    def groups(self) -> list[SessionGroup]:
        distinct = {identity(folder.path): folder for folder in reversed(list(folders()))}
        sampled = {folder: list(self._sample(folder)) for folder in distinct.values()}
        recover_hashed_roots(
            [each.opening for sessions in sampled.values() for each in sessions if each.opening], ()
        )
        return [group for folder, sessions in sampled.items() for group in _groups_in(folder, sessions)]

    def _files(self, path: str, folder: Folder) -> Iterator[str]:
        try:
            with os.scandir(path) as found:
                entries = list(found)
            for entry in entries:
                if not folder.name and entry.is_dir(follow_symlinks=False):
                    yield from self._files(entry.path, folder)
                elif is_session_name(entry.name) and os.path.isfile(entry.path):
                    yield entry.path
        except NotADirectoryError:
            yield path
        except OSError as error:
            self.unreadable.append(f"{path}: can't be read: {error.strerror}")

    def _sample(self, folder: Folder) -> Iterator[_Session]:
        """Open the folder's newest few sessions, and the others only if those don't agree on one root."""
        history = HISTORIES[folder.client]
        paths = [file for path in folder.session_paths() for file in self._files(path, folder)]
        if folder.name and history.subagent_prefix:
            paths = [path for path in paths if not os.path.basename(path).startswith(history.subagent_prefix)]
        newest_first = sorted(((last_activity(path, history), path) for path in paths), reverse=True)
        roots: set[str] = set()
        for count, (last, path) in enumerate(newest_first):
            if folder.name and count >= _NEWEST_FEW and len(roots) == 1 and history.records_roots:
                yield _Session(last, path)
            else:
                yield from self._opened(path, last, roots)

    def _opened(self, path: str, last: float, roots: set[str]) -> Iterator[_Session]:
        """Give the sessions of a file that was active until `last`, and add their roots to `roots`."""
        openings = read(Source.at(path), opening=True)
        for opening in openings:
            if opening.has_conversation and (root := opening.root or opening.root_hash):
                roots.add(root)
            self.unreadable += [f"{path}: {why}" for why in opening.skipped if "can't be read" in why]
            yield _Session((len(openings) > 1 and opening.ended) or last, path, opening)


def _recorded_roots(sessions: list[_Session]) -> list[str]:
    openings = [each.opening for each in sessions if each.opening and each.opening.root]
    # A session in which nothing was said may name the launch directory, so it counts only if all are such.
    real = [opening for opening in openings if opening.has_conversation]
    return list(dict.fromkeys(opening.root for opening in real or openings))


def _groups_in(folder: Folder, newest_first: list[_Session]) -> Iterator[SessionGroup]:
    """Group a folder's sessions by root. In a project's folder, one with no root joins the newest root."""
    recorded = _recorded_roots(newest_first) if folder.name else []
    by_root: dict[str, list[_Session]] = {}
    for session in newest_first:
        root = session.opening.root if session.opening else ""
        by_root.setdefault(recorded[0] if recorded and root not in recorded else root, []).append(session)
    for root, sessions in by_root.items():
        latest = max(session.last_activity for session in sessions)
        others = tuple(other for other in recorded if other != root)
        yield SessionGroup(folder, root, _count(sessions, folder), latest, others)


def _count(sessions: list[_Session], folder: Folder) -> int:
    """Count main sessions in which something was said. Several files may hold one session."""
    return len(
        {
            opening.session if opening and not folder.name else os.path.basename(path).partition(".")[0]
            for _, path, opening in sessions
            if opening is None or (opening.has_conversation and not opening.subagent)
        }
    )
