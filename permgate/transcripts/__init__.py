"""Read the sessions that clients record, and find them. Nothing here writes."""

from permgate.clients.history.model import Outcome, RecordedCall, Skip, Transcript
from permgate.transcripts.known import HISTORY_NAMES
from permgate.transcripts.loading import Source, read, read_stream
from permgate.transcripts.merging import Found, merge

__all__ = [
    "HISTORY_NAMES",
    "Found",
    "Outcome",
    "RecordedCall",
    "Skip",
    "Source",
    "Transcript",
    "merge",
    "read",
    "read_stream",
]
