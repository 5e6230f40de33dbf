"""pi: a header with the directory, then messages that may branch. Every call starts in that directory."""

import os
import re

from permgate.clients.history.format_reader import FormatReader
from permgate.clients.history.layout import History
from permgate.clients.history.lenient import (
    Record,
    blocks,
    directory_in,
    first_text,
    moment,
    passages,
    prose,
    table,
    tables,
    text,
)
from permgate.clients.history.model import Outcome, TitleRank
from permgate.clients.history.outputs import sounds_blocked
from permgate.clients.pi.tools import TOOLS

# A command that started and failed ends with one of these. A blocked one has the extension's own words.
_FAILURE = re.compile(r"Command (?:exited with code|aborted|timed out|failed|terminated)")
_NESTED_OUTCOMES = {"ok": Outcome.RAN, "error": Outcome.FAILED}


class PiReader(FormatReader):
    client = "pi"
    tools = TOOLS

    @staticmethod
    def recognises(record: Record) -> bool:
        # Other formats have messages of this outline too, but name calls and results otherwise.
        kind, message = record.get("type"), table(record, "message")
        if kind == "message":
            return bool(blocks(message, "toolCall")) or "toolCallId" in message
        return kind == "session" and "id" in record

    def ends_before(self, record: Record) -> bool:
        return record.get("type") == "session"

    def wants(self, line: str) -> bool:
        return '"toolCall' in line or not self.transcript.title or '"session_info"' in line

    def feed(self, record: Record) -> None:
        kind, message = record.get("type"), table(record, "message")
        if kind == "session" and not self.transcript.session:
            self._take_header(record)
        elif kind == "session_info":
            self.offer_title(text(record, "name"), TitleRank.CUSTOM)
        elif kind not in ("message", "message_end"):
            return  # `--mode json` repeats a message as it grows.
        elif message.get("role") == "user":
            self.take_user_text(passages(message, "content"))
        elif message.get("role") == "assistant":
            self.transcript.has_conversation = True
            for part in blocks(message, "toolCall"):
                self._take_call(part, text(part, "id") or self.line_id, record)
        elif message.get("role") == "toolResult":
            self._take_result(message, record)

    def _take_header(self, header: Record) -> None:
        self.transcript.session = text(header, "id")
        self.transcript.started = moment(header)
        parent_file = os.path.basename(first_text(header, "parentSession", "branchedFrom"))
        self.transcript.forked_from = parent_file.removesuffix(".jsonl").rpartition("_")[2]
        self.set_cwd(directory_in(header, "cwd"))

    def _take_call(self, part: Record, call_id: str, entry: Record) -> None:
        stamp = text(entry, "id") + text(entry, "timestamp")
        if recorded := self.take_tool_call(
            call_id, text(part, "name"), part.get("arguments"), moment(entry), stamp
        ):
            recorded.copied = bool(self.transcript.forked_from)

    def _take_result(self, message: Record, entry: Record) -> None:
        call_id, output = text(message, "toolCallId"), prose(message, "content")
        self.set_result(self.find(call_id), _error(output) if message.get("isError") else Outcome.RAN, output)
        for number, nested in enumerate(tables(table(message, "nestedCalls"), "calls"), 1):
            nested_id = text(nested, "id") or f"{call_id}#{number}"
            self._take_call(nested, nested_id, entry)
            self.set_result(
                self.find(nested_id), _NESTED_OUTCOMES.get(text(nested, "status"), Outcome.UNKNOWN)
            )


def _error(output: str) -> Outcome:
    is_refusal = sounds_blocked(output) and not _FAILURE.search(output[-200:])
    return Outcome.REFUSED if is_refusal else Outcome.FAILED


HISTORY = History((PiReader,), ("sessions",), in_project="", names_are_paths=True)
