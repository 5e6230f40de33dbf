"""The result of `permgate projects`, as text and as JSON."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from permgate.printable import printable
from permgate.report.finding import paint
from permgate.report.wording import counted
from permgate.transcripts.noise import RULES
from permgate.transcripts.survey import Listing, RecordedProject, SessionGroup

_HINTS = {
    "outside_home": " (--include-outside-home lists them)",
    "not_git": " (--include-non-git lists them)",
}
_MOST_NAMES = 5


def projects_json(listing: Listing, *, everything: bool, duplicates: bool) -> dict[str, object]:
    document: dict[str, object] = {
        "version": 1,
        "projects": list(map(_project_json, listing.directories if everything else listing.projects)),
        "excluded": listing.excluded,
        "unrecorded": list(map(_project_json, listing.unrecorded)),
        "warnings": listing.unreadable,
    }
    if duplicates:
        document["duplicates"] = list(map(_project_json, listing.split))
    return document


def _project_json(project: RecordedProject) -> dict[str, object]:
    return {
        "path": project.path,
        "path_source": "recorded" if project.spellings else "encoded_name",
        "spellings": project.spellings,
        "clients": project.clients,
        "git": project.git,
        "session_count": project.session_count,
        "last_activity": _utc(project.last_activity),
        "excluded_by": project.excluded_by,
        "notes": list(_disagreements(project)),
        "folders": [
            {
                "folder": group.folder.path,
                "client": group.folder.client,
                "spelling": group.spelling or None,
                "session_count": group.session_count,
                "last_activity": _utc(group.last_activity),
                "name_match": group.match and group.match._asdict(),
            }
            for group in project.groups
        ],
    }


def projects_text(listing: Listing, *, everything: bool, colour: bool) -> Iterator[str]:
    projects = listing.directories if everything else listing.projects
    if projects:
        yield from _table(projects, colour)
    else:
        yield "No projects to list." if listing.directories else "No client has recorded a session here."
    if len(projects) < len(listing.directories):
        yield ""
        yield "Left out (--all lists them):"
        for rule, count in listing.excluded.items():
            if count:
                yield f"{count:>8}  {RULES[rule]}{_HINTS.get(rule, '')}"
            if rule == "no_recorded_directory":
                yield from (f"            {_name(project)}" for project in listing.unrecorded[:_MOST_NAMES])


def _table(projects: Sequence[RecordedProject], colour: bool) -> Iterator[str]:
    width = max(len("clients"), *(len(",".join(project.clients)) for project in projects))
    yield paint(f"sessions  last activity     git  {'clients':<{width}}  path", "dim", colour)
    for project in projects:
        git, clients = "yes" if project.git else "no ", ",".join(project.clients)
        facts = f"{project.session_count:>8}  {_local(project.last_activity)}  {git}  {clients:<{width}}"
        yield f"{facts}  {paint(_name(project), 'bold', colour)}"
        notes = [f"recorded as {each}" for each in project.spellings if each != project.path]
        notes += _disagreements(project)
        if project.excluded_by:
            notes.append(RULES[project.excluded_by])
        yield from (f"{' ' * len(facts)}    {printable(note)}" for note in notes)


def duplicates_text(listing: Listing, *, colour: bool) -> Iterator[str]:
    for project in listing.split:
        yield f"{paint(_name(project), 'bold', colour)}: {counted(project.session_count, 'session')}"
        for group in project.groups:
            yield from _group_lines(group)
        yield ""
    yield f"{counted(len(listing.split), 'project')} with a split history."
    if listing.unrecorded:
        yield ""
        yield paint("Other folders with no recorded directory", "bold", colour)
        for project in listing.unrecorded:
            yield from _group_lines(project.groups[0])


def _group_lines(group: SessionGroup) -> Iterator[str]:
    facts = f"{counted(group.session_count, 'session'):>14}, last {_local(group.last_activity)}"
    yield f"{facts}  {printable(group.folder.path)}"
    match = group.match
    if group.spelling:
        source = f"recorded as {group.spelling}"
    elif match is None or not match.paths:
        source = "no recorded directory, and no match for its name on the disk"
    else:
        how = "a partial match: only its start fits" if match.partial else "it matches"
        source = f"no recorded directory; by its name, {how} {' or '.join(match.paths)}"
    yield f"{' ' * len(facts)}    {printable(source)}"


def _name(project: RecordedProject) -> str:
    return printable(project.path) + ("" if project.spellings else " (encoded name)")


def _disagreements(project: RecordedProject) -> Iterator[str]:
    for group in project.groups:
        if others := [other for other in group.others if other not in project.spellings]:
            named = ", ".join(others[:_MOST_NAMES])
            yield f"sessions in {group.folder.name} disagree: others recorded {named}"


def _utc(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def _local(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds):%Y-%m-%d %H:%M}"
