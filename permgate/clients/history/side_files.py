"""Read the small files that clients keep beside their transcripts. One that is unusable reads as empty."""

import os

from permgate.clients.history.lenient import Record, record_in
from permgate.text import decoded

_MOST_BYTES = 4 << 20


def side_text(path: str) -> str:
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            return decoded(file.read(_MOST_BYTES)).strip()
    except OSError:
        return ""


def side_record(path: str) -> Record:
    return record_in(side_text(path))
