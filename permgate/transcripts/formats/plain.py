"""Plain JSON Lines of `{"command", "root", "cwd"}`, from a harness or from permgate's decision log."""

import os
from collections.abc import Callable
from typing import TypeVar

from permgate.clients.call import Call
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
from permgate.clients.payload import strings_at
from permgate.results import Kind, PathUse, Reach

_Value = TypeVar("_Value")

_OUTCOMES = {outcome.value: outcome for outcome in Outcome}
_KINDS = {kind.value: kind for kind in Kind}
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
        call: Call | None
        if record.get("command") is None and (uses := _logged_uses(record)):
            call = Call(text(record, "tool"), None, self.root, self.cwd, uses, id=call_id)
        else:
            call = self.shell_call(call_id, "bash", record.get("command"), text(record, "shell"))
        if recorded := self.take(call):
            recorded.session = session
            recorded.time = self._value(record, _TIME_KEYS, moment, "a time such as 2026-01-31T09:00:00Z")
            code = self._value(record, _EXIT_KEYS, whole_number, "a whole number")
            outcome = self._value(record, ("outcome",), _outcome, f"one of {', '.join(Outcome)}")
            recorded.end(code if code is not None else outcome or _logged_outcome(record))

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


def _logged_uses(record: Record) -> tuple[PathUse, ...]:
    """Give what a file tool did, by the decision log. Release 0.2 gave the kind only in the reason."""
    kind = _KINDS.get(text(record, "kind"))
    kind = kind or (Kind.READ if text(record, "reason").startswith(("reads", "lists")) else Kind.WRITE)
    reach = Reach(opens=record.get("opens") is not False)
    return tuple(PathUse(path, kind, reach=reach) for path in strings_at(record, "paths") if absolute(path))


def _logged_outcome(record: Record) -> Outcome:
    if record.get("ran") is True:
        return Outcome.RAN
    is_stopped = record.get("decision") == "deny" or record.get("ran") is False
    return Outcome.REFUSED if is_stopped and record.get("mode") != "audit" else Outcome.UNKNOWN


def _path(record: Record, key: str) -> str:
    path = text(record, key)
    return os.path.expanduser(path) if path == "~" or path.startswith("~/") else path


def _label(record: Record, key: str) -> str:
    return str(record[key]) if type(record.get(key)) is int else text(record, key)


def _outcome(record: Record, key: str) -> Outcome | None:
    return _OUTCOMES.get(text(record, key).strip().lower())


HISTORY = History((PlainReader,))
