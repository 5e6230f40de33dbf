"""When a session was last active. A file's date says only when it was copied or synced."""

import os

from permgate.clients.history.layout import History
from permgate.clients.history.lenient import record_in
from permgate.text import decoded
from permgate.transcripts.loading import Source, read

_TAIL_BYTES = 64 << 10


def last_activity(path: str, history: History) -> float:
    """Give the time of the last records, or the file's date if none has a time."""
    try:
        with open(path, "rb") as file:
            status = os.fstat(file.fileno())
            file.seek(max(0, status.st_size - _TAIL_BYTES))
            tail = decoded(file.read(_TAIL_BYTES))
    except OSError:
        return 0
    for record in map(record_in, reversed(tail.split("\n"))):
        if time := history.time_of(record):
            return time
    # It is compressed, one document or a database, or its last record is very long.
    is_database = history.container is not None
    times = (
        transcript.ended or transcript.started for transcript in read(Source.at(path), opening=is_database)
    )
    return max(filter(None, times), default=status.st_mtime)
