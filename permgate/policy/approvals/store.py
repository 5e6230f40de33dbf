"""What the user approved in a session: a file of events, to which any number of hooks may append at once.

Nothing here fails. A store that is damaged or can't be written only means asking again.
"""

import contextlib
import json
import os
import time
from collections.abc import Iterable, Iterator
from typing import Any
from zlib import crc32

from permgate.paths.git import project_root
from permgate.policy.decision import Extent, Grant
from permgate.results import Kind
from permgate.storage import json_lines, state_directory

LIFETIME_SECONDS = 24 * 3600
_VERSION = 1

_Event = dict[str, Any]


class Approvals:
    def __init__(self, client: str, session: str) -> None:
        self.client, self.session = client, session
        name = crc32(json.dumps([client, session]).encode())
        self._file = f"{_folder()}/{name:08x}.jsonl"

    def grants(self) -> tuple[Grant, ...]:
        approved = (event for event in self._events() if event.get("event") == "approved")
        return tuple(dict.fromkeys(grant for event in approved for grant in _grants_in(event)))

    def note_asked(self, call_id: str, grants: Iterable[Grant], logged: _Event | None = None) -> None:
        """Store what a yes would cover, for when the call runs. This replaces an earlier ask with that id.

        `logged` says where the decision log has the call.
        """
        stored = _stored(grants)
        if stored or logged or self._pending(call_id):
            self._append("asked", call=call_id, grants=stored, logged=logged)

    def note_ran(self, call_id: str) -> object:
        """The call was let through, so if it was asked about, the user said yes. Gives its `logged`."""
        asked = self._pending(call_id)
        if grants := _stored(_grants_in(asked)):
            self._append("approved", call=call_id, grants=grants)
        return asked.get("logged")

    def note_refused(self, root: str, grants: Iterable[Grant] = ()) -> None:
        """Make this the session that `permgate allow --session` applies to in that project."""
        calls = _stored(grant for grant in grants if grant.extent is Extent.CALL)
        self._append("refused", root=os.path.realpath(root), project=project_root(root), grants=calls)

    def refused_call(self) -> list[Grant]:
        """Give the grants for the call that was refused last, if they cover that call and name no path."""
        refusals = [event for event in self._events() if event.get("event") == "refused"]
        return list(_grants_in(refusals[-1])) if refusals else []

    def note_directory(self, directory: str) -> None:
        """Store where the session's shell is, for a client that doesn't say."""
        self._append("moved", directory=directory)

    def directory(self) -> str | None:
        moves = [str(event.get("directory")) for event in self._events() if event.get("event") == "moved"]
        return moves[-1] if moves and os.path.isdir(moves[-1]) else None

    def add(self, grants: Iterable[Grant]) -> bool:
        """Say whether they were saved."""
        return self._append("approved", grants=_stored(grants))

    @classmethod
    def last_refused(cls, project: str) -> "Approvals | None":
        """Give the session that was refused last with `project` as its root or its work tree."""
        events = (event for file in _files() for event in _events_in(file))
        refusals = [each for each in events if project in (each.get("root"), each.get("project"))]
        latest = max(refusals, key=lambda event: event["time"], default=None)
        return cls(str(latest.get("client")), str(latest.get("session"))) if latest else None

    def _pending(self, call_id: str) -> _Event:
        events = [event for event in self._events() if event.get("call") == call_id]
        return events[-1] if events and events[-1].get("event") == "asked" else {}

    def _events(self) -> list[_Event]:
        own = [self.client, self.session]
        return [
            event for event in _events_in(self._file) if [event.get("client"), event.get("session")] == own
        ]

    def _append(self, event: str, **fields: object) -> bool:
        if not os.path.lexists(self._file):
            _remove_expired()
        whose = {"client": self.client, "session": self.session}
        return json_lines.append(
            self._file, _VERSION, {"time": time.time(), "event": event, **whose, **fields}
        )


def _folder() -> str:
    return f"{state_directory()}/sessions"


def _files() -> list[str]:
    try:
        return [f"{_folder()}/{name}" for name in os.listdir(_folder())]
    except OSError:
        return []


def _is_recent(moment: object) -> bool:
    # A clock may be set back a little, but a time far ahead would never expire.
    now = time.time()
    return isinstance(moment, int | float) and now - LIFETIME_SECONDS < moment < now + LIFETIME_SECONDS


def _events_in(file: str) -> list[_Event]:
    try:
        events = json_lines.read(file, megabytes=16)[0] if _is_recent(os.stat(file).st_mtime) else []
    except (OSError, ValueError):
        return []
    return [event for event in events if event["version"] == _VERSION and _is_recent(event.get("time"))]


def _remove_expired() -> None:
    for file in _files():
        with contextlib.suppress(OSError):
            if not _is_recent(os.lstat(file).st_mtime):
                os.unlink(file)


def _stored(grants: Iterable[Grant]) -> list[dict[str, object]]:
    return [
        {"path": path, "kinds": sorted(kinds), "extent": extent.name.lower()}
        for path, kinds, extent in grants
    ]


def _grants_in(event: _Event) -> Iterator[Grant]:
    with contextlib.suppress(KeyError, TypeError, ValueError, AttributeError):
        for each in event["grants"]:
            # A call's digest has no slash, which is why release 0.2 passes over it.
            if each["path"].startswith("/") or each["extent"] == "call":
                yield Grant(each["path"], frozenset(map(Kind, each["kinds"])), Extent[each["extent"].upper()])
