"""Read one file or stream: tell its format from its content, and feed it to that format's reader."""

import io
import os
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from permgate.clients.history.format_reader import FormatReader, ToolEntries, no_entries
from permgate.clients.history.layout import Container
from permgate.clients.history.lenient import Record
from permgate.clients.history.model import Transcript
from permgate.text import decoded
from permgate.transcripts.known import HISTORIES
from permgate.transcripts.records import NumberedRecord, Records

_READERS = sorted(
    (reader for history in HISTORIES.values() for reader in history.readers),
    key=lambda each: -each.precedence,
)
_CONTAINERS = [history.container for history in HISTORIES.values() if history.container]

_UNRECOGNISED = "not a transcript in a format that permgate knows"
_MOST_UNRECOGNISED = 1000
_BUFFER_BYTES = 1 << 18
_OPENING_BUFFER_BYTES = 1 << 14
_MAY_BE_JSON = re.compile(r'[\s\[]*\{\s*"')


class Source(NamedTuple):
    name: str
    """As reports show it."""
    path: str
    """Absolute, so that a worker with another working directory finds it."""
    is_incidental: bool = False
    """Whether it is only a file in a named folder, which is ignored silently if it is no transcript."""

    @staticmethod
    def at(name: str, *, is_incidental: bool = False) -> "Source":
        return Source(name, os.path.abspath(name), is_incidental)


def read(source: Source, *, opening: bool = False, entries: ToolEntries = no_entries) -> list[Transcript]:
    """Give a file's sessions. Faults are noted in `skipped`, and an unread file gives one with no client.

    With `opening`, read only as far as it takes to learn whose session it is, and whether anything was said.
    """
    loading = _Loading(source.name, source.path, opening, entries)
    try:
        buffer_bytes = _OPENING_BUFFER_BYTES if opening else _BUFFER_BYTES
        with io.BufferedReader(io.FileIO(source.path), buffer_bytes) as stream:
            start = stream.peek()[:_OPENING_BUFFER_BYTES]
            container = next((each for each in _CONTAINERS if start.startswith(each.signature)), None)
            if container or not source.is_incidental or _MAY_BE_JSON.match(decoded(start)):
                loading.load(stream, container)
    except OSError as error:
        loading.transcript.note_unreadable(error)
        return [loading.transcript]
    first = loading.transcripts[0]
    # Many files that aren't transcripts have a field named `command`, so plain lines also need a root.
    if source.is_incidental and (
        loading.is_unknown or (first.client == "plain" and not any(each.call.root for each in first.calls))
    ):
        return [Transcript(source.name)]
    return loading.transcripts


def read_stream(stream: io.BufferedIOBase, name: str, entries: ToolEntries = no_entries) -> list[Transcript]:
    """Read one transcript, or several that were joined as by `cat`."""
    loading = _Loading(name, "", opening=False, entries=entries)
    loading.load(stream, None)
    return loading.transcripts


class _Loading:
    def __init__(self, name: str, path: str, opening: bool, entries: ToolEntries) -> None:
        self.transcripts = [Transcript(name)]
        self.is_unknown = False
        self._name, self._path, self._opening, self._entries = name, path, opening, entries
        self._reader: FormatReader | None = None
        self._records = Records(lambda why, line: self.transcript.skip("line", why, line), opening=opening)

    @property
    def transcript(self) -> Transcript:
        return self.transcripts[-1] if self._reader is None else self._reader.transcript

    def load(self, stream: io.BufferedIOBase, container: Container | None) -> None:
        records = self._until_unreadable(stream, container)
        waiting = []
        for line, record in islice(records, _MOST_UNRECOGNISED):
            waiting.append((line, record))
            if reader_type := _reader_type_of(record):
                self._feed(
                    reader_type, chain(waiting, records), stops_early=self._opening and container is None
                )
                return
        skipped = self.transcript.skipped
        if all(skip.unit != "file" for skip in skipped.values()):
            reason = _UNRECOGNISED if waiting or skipped or container else "empty"
            reason += ": it isn't valid JSON" if skipped else ""
            self.is_unknown = True
            skipped.clear()
            self.transcript.skip("file", reason)

    def _until_unreadable(
        self, stream: io.BufferedIOBase, container: Container | None
    ) -> Iterator[NumberedRecord]:
        try:
            if container is None:
                yield from self._records.of(stream)
            else:
                yield from ((1, record) for record in container.unpack(self._path, self._opening))
        except (OSError, UnicodeError) as error:
            self.transcript.note_unreadable(error)
        except MemoryError:
            self.transcript.skip("file", "can't be read: there isn't enough memory")

    def _feed(
        self, reader_type: type[FormatReader], records: Iterator[NumberedRecord], *, stops_early: bool
    ) -> None:
        reader = self._reader = reader_type(
            self.transcripts.pop(), self._path, self._records.line_of, self._entries
        )
        if self._path:
            self._records.wanted = reader.wants
        has_begun = False
        for line, record in records:
            if not self._path:
                following = _reader_type_of(record) if has_begun else None
                if following and _starts_another(reader, following, record):
                    self._close(reader)
                    reader = self._reader = following(
                        Transcript(self._name), "", self._records.line_of, self._entries
                    )
                has_begun = has_begun or reader.recognises(record)
            reader.line = line
            reader.feed(record)
            transcript = reader.transcript
            if stops_early and transcript.has_conversation and (transcript.root or transcript.root_hash):
                break
        self._close(reader)

    def _close(self, reader: FormatReader) -> None:
        for transcript in reader.close():
            transcript.session = transcript.session or os.path.basename(self._name).partition(".")[0]
            self.transcripts.append(transcript)


def _reader_type_of(record: Record) -> type[FormatReader] | None:
    return next((reader_type for reader_type in _READERS if reader_type.recognises(record)), None)


def _starts_another(reader: FormatReader, reader_type: type[FormatReader], record: Record) -> bool:
    """Say whether `record`, which `reader_type` recognises, starts another transcript in a stream."""
    if reader_type is type(reader) or (
        reader.recognises(record) and reader_type.precedence <= reader.precedence
    ):
        return reader.ends_before(record)
    return reader_type.can_be_first(record)
