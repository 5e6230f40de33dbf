"""Give opencode's database in the shape of its exports. It may be in use, and is left as it is."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from permgate.clients.history.layout import LONGEST_DOCUMENT, TooLong
from permgate.clients.history.lenient import (
    Record,
    record_in,
    strings,
    text,
)
from permgate.text import decoded

_PARTS_IN_ORDER = """
    SELECT part.session_id, message.rowid, part.rowid FROM part JOIN message ON message.id = part.message_id
    ORDER BY message.time_created, message.id, part.id
"""


def database_records(path: str, opening: bool) -> Iterator[Record]:
    real = Path(path).resolve()
    # With no log beside it, nobody has it open. It is then opened as immutable, since even a read-only
    # connection would create a log.
    is_in_use = any(os.path.exists(f"{real}-{log}") for log in ("wal", "journal"))
    try:
        uri = f"{real.as_uri()}?{'mode=ro' if is_in_use else 'immutable=1'}"
        with closing(sqlite3.connect(uri, uri=True)) as database:
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_DOCUMENT)
            database.text_factory = decoded
            database.row_factory = sqlite3.Row
            database.execute("BEGIN")  # All the queries then see one state.
            yield from _records(database, opening)
    except sqlite3.DataError as error:
        raise TooLong("a row", LONGEST_DOCUMENT) from error
    except sqlite3.Error as error:
        raise OSError(str(error)) from error


def _records(database: sqlite3.Connection, opening: bool) -> Iterator[Record]:
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    if not {"session", "message", "part"} <= tables:
        return
    parts: dict[object, list[tuple[int, int]]] = {}
    for session_id, message, part in database.execute(_PARTS_IN_ORDER):
        parts.setdefault(session_id, []).append((message, part))
    projects = (
        {row["id"]: dict(row) for row in database.execute("SELECT * FROM project")}
        if "project" in tables
        else {}
    )
    newer = "SELECT DISTINCT session_id FROM session_message WHERE instr(data, '\"tool\"')"
    elsewhere = {row[0] for row in database.execute(newer)} if "session_message" in tables else set()

    def data(table: str, row: int) -> Record:
        query = f"SELECT CAST(data AS TEXT) FROM {table} WHERE rowid = ?"
        return record_in(database.execute(query, (row,)).fetchone()[0] or "")

    for session in map(dict, database.execute("SELECT * FROM session").fetchall()):
        own = parts.get(session.get("id"), [])
        project = projects.get(session.get("project_id"), {})
        sandboxes = strings(record_in(f'{{"all": {text(project, "sandboxes") or "[]"}}}'), "all")
        yield {
            "info": {key: session.get(key) for key in ("id", "directory", "title")}
            | {
                "parentID": session.get("parent_id"),
                "time": {"created": session.get("time_created"), "updated": session.get("time_updated")},
                "checkouts": [project.get("worktree"), *sandboxes] if project.get("vcs") else [],
                "hasUnreadCalls": not own and session.get("id") in elsewhere,
            }
        }
        for message, part in own[: 3 if opening else None]:
            yield {"info": data("message", message), "parts": [data("part", part)]}
