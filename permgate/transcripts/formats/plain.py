"""Plain JSON Lines of `{"command", "root", "cwd"}`, for people with their own harness."""

import os
from collections.abc import Callable
from typing import TypeVar

from permgate.clients.history.format_reader import FormatReader
from permgate.clients.history.layout import History
from permgate.clients.history.lenient import (
    Record,
    absolute,
    directory,
    moment,
    text,
    whole_number,
)
from permgate.clients.history.model import Outcome

_Value = TypeVar("_Value")

_OUTCOMES = {outcome.value: outcome for outcome in Outcome}
_TIME_KEYS = ("timestamp", "time", "ts", "created_at", "date")
_EXIT_KEYS = ("exit_code", "exitCode", "returncode", "exit_status")


class PlainReader(FormatReader):
    client = "plain"
    precedence = 2

    def reset(self) -> None:
        self.transcript.session = self.transcript.file
        self._first_cwds: dict[str, str] = {}

    @staticmethod
    def recognises(record: Record) -> bool:
        return "command" in record

    @staticmethod
    def can_be_first(record: Record) -> bool:
        return "root" in record

    def feed(self, record: Record) -> None:
        if any(type(record.get(key)) not in (str, type(None)) for key in ("root", "cwd")):
            self.skip_call('"root" and "cwd" must be strings')
            return
        root, cwd, session = _path(record, "root"), _path(record, "cwd"), _label(record, "session")
        self.root = absolute(root)
        if not root and absolute(cwd):
            self.root = self._first_cwds.setdefault(session, absolute(cwd))
        self.cwd = directory(cwd, self.root if root else "")
        call_id = _label(record, "id") or self.line_id
        if recorded := self.take(
            self.shell_call(call_id, "bash", record.get("command"), text(record, "shell"))
        ):
            recorded.session = session
            recorded.time = self._value(record, _TIME_KEYS, moment, "a time such as 2026-01-31T09:00:00Z")
            code = self._value(record, _EXIT_KEYS, whole_number, "a whole number")
            outcome = self._value(record, ("outcome",), _outcome, f"one of {', '.join(Outcome)}")
            recorded.end(code if code is not None else outcome or Outcome.UNKNOWN)

    def _value(
        self, record: Record, keys: tuple[str, ...], read: Callable[[Record, str], _Value | None], wanted: str
    ) -> _Value | None:
        """Read the first of the fields that is filled in. If that can't be done, say so."""
        for key in keys:
            if record.get(key) not in (None, ""):
                value = read(record, key)
                if value is None:
                    self.transcript.skip("value", f'"{key}" isn\'t {wanted}', self.line)
                return value
        return None


def _path(record: Record, key: str) -> str:
    path = text(record, key)
    return os.path.expanduser(path) if path == "~" or path.startswith("~/") else path


def _label(record: Record, key: str) -> str:
    return str(record[key]) if type(record.get(key)) is int else text(record, key)


def _outcome(record: Record, key: str) -> Outcome | None:
    return _OUTCOMES.get(text(record, key).strip().lower())


HISTORY = History((PlainReader,))
