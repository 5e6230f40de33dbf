"""Turn bytes into JSON records, keeping what can be kept of a damaged file."""

import io
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TextIO

import orjson

from permgate.clients.call import Call
from permgate.clients.history.layout import LONGEST_DOCUMENT, LONGEST_LINE, TooLong
from permgate.clients.history.lenient import Record
from permgate.clients.history.model import RecordedCall

_NOT_JSON = "not a JSON record"
_CUT_SHORT = "cut short, or still being written"

_decode = json.JSONDecoder(strict=False).raw_decode
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff\x1e]*")
# A record that opens and doesn't close on its line, or an array, is not JSON Lines.
_DOCUMENT_START = re.compile(r"\s*(?:\{\s*$|\[\s*(?:\{|$))")
_CONVERSATION = re.compile(r'"(?:messages|steps|trajectory|samples)": ?\[')
_MOST_LEADING_LINES = 100
_WHOLE_ENDINGS = ("}\n", "}\r\n")
_SHORT_LINE = 200
_MOST_ATTEMPTS = 64
_MOST_BROKEN_RECORDS = 100
_OPENING_LENGTH = 4 << 20
_BLOCK = 64 << 10
"""A document is read in blocks of this size. With `opening`, only the first is."""

NumberedRecord = tuple[int, Record]
"""A record, after the number of the line on which it starts."""


class Records:
    """The records of one stream."""

    def __init__(self, on_damage: Callable[[str, int], None], *, opening: bool) -> None:
        """With `opening`, only the start of the stream is read."""
        self.wanted: Callable[[str], bool] = lambda line: True
        """Says whether a line is worth decoding. It may be replaced between records."""
        self._on_damage, self._opening = on_damage, opening
        self._finder: _CallFinder | None = None

    def of(self, stream: io.BufferedIOBase) -> Iterator[NumberedRecord]:
        """Raises `OSError` where the rest can't be read."""
        with _as_text(stream) as source:
            lines = _lines(source, _OPENING_LENGTH if self._opening else None)
            # A program's own output, when saved, may start with a notice or two.
            head = []
            for line in islice(lines, _MOST_LEADING_LINES):
                head.append(line)
                if "{" in line or _DOCUMENT_START.match(line):
                    break
            if not (head and _DOCUMENT_START.match(head[-1])):
                yield from self._in_lines(enumerate(chain(head, lines), 1))
                return
            yield from self._in_lines(enumerate(head[:-1], 1))
            rest = [source.read(_BLOCK)] if self._opening else _blocks(source)
            document = "".join(chain(["\n" * (len(head) - 1), head.pop()], rest))
            yield from self._in_document(document)

    def line_of(self, recorded: RecordedCall) -> int:
        """Give the line of the next call in the latest record, which in a document spans many."""
        return recorded.line if self._finder is None else self._finder.line_of(recorded.call)

    def _in_lines(self, lines: Iterable[tuple[int, str]]) -> Iterator[NumberedRecord]:
        for number, line in lines:
            # Skip an unwanted line only if it looks whole. Damage is to be reported, and may hide a record.
            if (
                len(line) > _SHORT_LINE
                and not self.wanted(line)
                and line.startswith('{"')
                and line.endswith(_WHOLE_ENDINGS)
            ):
                continue
            try:
                value = orjson.loads(line)
            except ValueError:
                value = None
            if type(value) is dict:
                yield number, value
            else:
                for record in self._in_line(line, number):
                    yield number, record

    def _in_line(self, line: str, number: int) -> list[Record]:
        records, stop = _run_of_records(line, 0)
        if stop < len(line):
            self._on_damage(_NOT_JSON if line.endswith("\n") else _CUT_SHORT, number)
            records += _after_damage(line, stop) or (
                _salvaged(line[stop:]) if _CONVERSATION.search(line, stop, stop + 4096) else []
            )
        return records

    def _in_document(self, document: str) -> Iterator[NumberedRecord]:
        position = counted = broken = 0
        number = 1
        while (position := _skip_separators(document, position)) < len(document):
            number += document.count("\n", counted, position)
            counted = position
            record, end = _record_at(document, position)
            self._finder = _CallFinder(document, position, end if record else len(document), number)
            if record is not None:
                yield number, record
                position = end
                continue
            if (broken := broken + 1) > _MOST_BROKEN_RECORDS:
                raise OSError(f"over {_MOST_BROKEN_RECORDS} of its records are damaged")
            # The next record is the next line that opens one at the same depth.
            indent = document[document.rfind("\n", 0, position) + 1 : position]
            end = document.find(f"\n{indent if indent.isspace() else ''}{{", position)
            why, end = (_CUT_SHORT, len(document)) if end < 0 else (_NOT_JSON, end)
            self._on_damage(why, number)
            yield from ((number, record) for record in _salvaged(document[position:end]))
            position = end


class _CallFinder:
    """Finds the line of each call in one record of a document, by searching on from the call before it."""

    def __init__(self, document: str, start: int, end: int, line: int) -> None:
        self._document, self._position, self._end, self._line = document, start, end, line
        self._misses_left = _MOST_ATTEMPTS

    def line_of(self, call: Call) -> int:
        named = call.command or "".join(use.path for use in call.uses[:1])
        needle = json.dumps(call.id) if call.id else json.dumps(named[:80])[1:-1].partition("\\u")[0]
        found = self._document.find(needle, self._position, self._end) if self._misses_left else -1
        if found < 0:
            self._misses_left -= self._misses_left > 0
        else:
            self._line += self._document.count("\n", self._position, found)
            self._position = found + 1
        return self._line


@contextmanager
def _as_text(stream: io.BufferedIOBase) -> Iterator[TextIO]:
    import gzip
    import zlib

    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    buffered = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)
    unpackers: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"\x28\xb5": zstd.open}
    unpack = unpackers.get(buffered.peek(2)[:2])
    try:
        plain = buffered if unpack is None else unpack(buffered)
        start = plain.peek(4)[:4]
        # A crash can leave NULs at the start of a file, and they say nothing about its encoding.
        source = io.TextIOWrapper(plain, json.detect_encoding(start if any(start) else b""), "replace", "\n")
        try:
            yield source
        finally:
            if not source.closed:
                source.detach()  # Standard input stays open.
    except (EOFError, zlib.error, zstd.ZstdError) as error:
        raise OSError(str(error)) from error


def _lines(source: TextIO, most: int | None) -> Iterator[str]:
    """Give the lines, or those in the first `most` characters."""
    while most != 0 and (line := source.readline(most or LONGEST_LINE + 1)):
        if len(line) > LONGEST_LINE:
            raise TooLong("a line", LONGEST_LINE)
        most = most and most - len(line)
        yield line


def _blocks(source: TextIO) -> Iterator[str]:
    for count, block in enumerate(iter(lambda: source.read(_BLOCK), "")):
        if count * _BLOCK >= LONGEST_DOCUMENT:
            raise TooLong("the document", LONGEST_DOCUMENT)
        yield block


def _skip_separators(source: str, position: int) -> int:
    match = _BETWEEN_RECORDS.match(source, position)
    return match.end() if match else position


def _record_at(source: str, position: int) -> tuple[Record | None, int]:
    try:
        value, end = _decode(source, position)
    except (ValueError, RecursionError):
        return None, position
    return (value, end) if type(value) is dict else (None, position)


def _run_of_records(line: str, position: int) -> tuple[list[Record], int]:
    """Give the records that follow one another from `position`, and where they stop."""
    records = []
    while (position := _skip_separators(line, position)) < len(line):
        record, position = _record_at(line, position)
        if record is None:
            break
        records.append(record)
    return records, position


def _after_damage(line: str, position: int) -> list[Record]:
    """Give the records that follow a broken one. Unlike objects within it, they reach the line's end."""
    for _ in range(_MOST_ATTEMPTS):
        position = line.find('{"', position + 1)
        if position < 0:
            break
        records, stop = _run_of_records(line, position)
        if records and stop == len(line) and line.endswith("\n"):
            return records
        position = max(position, stop - 1)
    return []


def _salvaged(broken: str) -> list[Record]:
    """Give the finished part of a record that holds a whole conversation."""
    from pydantic_core import from_json

    try:
        value = from_json(broken.encode(errors="replace"), allow_partial=True)
    except ValueError:
        return []
    return [value] if type(value) is dict else []
