"""Take values out of records whose shape can't be trusted. A wrong type reads as absent."""

import json
import posixpath
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

Record = dict[str, Any]

_WINDOWS_PATH = re.compile(r"/?[A-Za-z]:(?:[\\/]|$)|\\\\")
_YEAR_3000 = 32_503_680_000
_UNITS = (1, 10**3, 10**6, 10**9)
_WHOLE_NUMBER = re.compile(r"\s*([-+]?\d{1,9})(?:\.0*)?\s*")
_UNIX_TIME = re.compile(r"\s*\d{9,19}(?:\.\d+)?\s*")
_YEAR_FIRST = re.compile(
    r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ](\d\d?)(:[\d:.,]+) ?([-+][\d:]+)? ?(?:Z|UTC|GMT)?)?"
)
# How a date in the style of email must end. Python's parser would ignore a `PM` or an unknown zone.
_MAIL_ENDING = re.compile(r":\d\d(?: (?:UTC?|GMT|[ECMP][SD]T|[-+]\d{4}))?(?: \d{4})?\s*$")


def record_in(source: str) -> Record:
    try:
        value = json.loads(source, strict=False)
    except (ValueError, RecursionError):
        return {}
    return value if type(value) is dict else {}


def text(record: Record, key: str) -> str:
    value = record.get(key)
    return value if type(value) is str else ""


def first_text(record: Record, *keys: str) -> str:
    """Give a field that has several names, of which the first that is filled in counts."""
    for key in keys:
        if value := text(record, key):
            return value
    return ""


def table(record: Record, *keys: str) -> Record:
    """Give the object under a key. Each further key leads one level deeper."""
    for key in keys:
        value = record.get(key)
        record = value if type(value) is dict else {}
    return record


def tables(record: Record, key: str) -> list[Record]:
    value = record.get(key)
    return [item for item in value if type(item) is dict] if type(value) is list else []


def blocks(message: Record, kind: str) -> list[Record]:
    """Give the parts of a message's content that have this type."""
    return [block for block in tables(message, "content") if block.get("type") == kind]


def embedded(record: Record, key: str) -> Record:
    """Give an object that may be stored as JSON text."""
    return table(record, key) or record_in(text(record, key))


def strings(record: Record, key: str) -> list[str]:
    value = record.get(key)
    return [item for item in value if type(item) is str] if type(value) is list else []


def passages(record: Record, key: str) -> list[str]:
    """Give the text of content that is either a string or a list of parts."""
    value = record.get(key)
    if type(value) is str:
        return [value]
    return [text(part, "text") for part in tables(record, key) if "text" in part]


def whole_number(record: Record, key: str) -> int | None:
    value = record.get(key)
    if type(value) in (str, float) and (number := _WHOLE_NUMBER.fullmatch(str(value))):
        return int(number[1])
    return value if type(value) is int else None


def prose(record: Record, key: str) -> str:
    return "\n".join(passages(record, key))


def moment(record: Record, key: str = "timestamp") -> float | None:
    """Give a date and time, or a Unix time in any usual unit, as Unix seconds."""
    value = record.get(key)
    if type(value) is str:
        value = float(value) if _UNIX_TIME.fullmatch(value) else _seconds(value)
    if type(value) is int or type(value) is float:
        for unit in _UNITS:
            if 1 < value < _YEAR_3000 * unit:
                return value / unit
    return None


def _seconds(spelling: str) -> float | None:
    for parse in (datetime.fromisoformat, _parse_loosely):
        try:
            parsed = parse(spelling)
            return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()
        except (ValueError, OverflowError):
            continue
    return None


def _parse_loosely(spelling: str) -> datetime:
    """Read `2026/1/31 9:00 UTC` and `Sat, 31 Jan 2026 09:00 +0100`. `01/02/2026` is ambiguous, and fails."""
    from email.utils import parsedate_to_datetime

    if parts := _YEAR_FIRST.fullmatch(spelling.strip().upper()):
        year, month, day, hour, rest, zone = parts.groups("")
        return datetime.fromisoformat(f"{year}-{month:0>2}-{day:0>2}T{hour:0>2}{rest}{zone}")
    if not _MAIL_ENDING.search(spelling):
        raise ValueError(spelling)
    return parsedate_to_datetime(spelling)


def is_windows_path(path: str) -> bool:
    return _WINDOWS_PATH.match(path) is not None


@lru_cache(maxsize=1024)
def directory(path: str, base: str = "") -> str:
    """Join a recorded path or `file:` URL to `base`, collapsing `..` textually as the clients do."""
    if path.startswith("file://"):
        from urllib.parse import unquote

        path = "/" + unquote(path[7:], errors="surrogateescape").partition("/")[2]
    if not path or path == base or "\0" in path:
        return base
    if is_windows_path(path):
        return path
    joined = posixpath.normpath(posixpath.join(base, path))
    return joined[1:] if joined.startswith("//") else joined


@lru_cache(maxsize=1024)
def absolute(path: str) -> str:
    """Give a recorded directory in normal form, or nothing if it is relative."""
    path = directory(path)
    return path if path.startswith("/") or is_windows_path(path) else ""


def directory_in(record: Record, *keys: str) -> str:
    return absolute(first_text(record, *keys))


def absolutes(paths: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(absolute, paths))))


def root_with_hash(root_hash: str, paths: Iterable[str]) -> str:
    """Give the directory, among `paths` and their ancestors, whose name has this SHA-256."""
    from hashlib import sha256

    tried = set()
    for path in paths:
        while path.startswith("/") and path.strip("/") and path not in tried:
            tried.add(path)
            if sha256(path.encode(errors="replace")).hexdigest() == root_hash:
                return path
            path = posixpath.dirname(path)
    return ""
