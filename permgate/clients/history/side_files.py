"""Read the small files that clients keep beside their transcripts. One that is unusable reads as empty."""

from permgate.clients.history.lenient import Record, record_in
from permgate.paths.filesystem import LocalFiles
from permgate.text import decoded

_MOST_BYTES = 4 << 20


def side_text(path: str) -> str:
    return decoded(LocalFiles().read_file(path, _MOST_BYTES) or b"").strip()


def side_record(path: str) -> Record:
    return record_in(side_text(path))
