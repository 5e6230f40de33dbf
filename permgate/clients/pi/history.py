"""pi: a header with the directory, then a tree of messages. Every call starts in that directory."""

import os
import re

from permgate.clients.history.format_reader import FormatReader
from permgate.clients.history.layout import History
from permgate.clients.history.lenient import Record, absolute, moment, passages, prose, table, tables, text
from permgate.clients.history.model import Outcome, TitleRank
from permgate.clients.pi.tools import TOOLS

# A command that started and failed ends with one of these. A blocked one has the extension's own words.
_FAILURE = re.compile(r"Command (?:exited with code|aborted|timed out|failed)|\bE[A-Z]{4,}: |Could not find")
_REFUSAL = re.compile(
    r"block|den(?:y|ied)|declin|refus|reject|not allowed|skipped|validation failed|outside|permgate",
    re.IGNORECASE,
)
_NESTED_OUTCOMES = {"ok": Outcome.RAN, "error": Outcome.FAILED}


class PiReader(FormatReader):
    client = "pi"
    tools = TOOLS

    @staticmethod
    def recognises(record: Record) -> bool:
        # Other formats have messages of this outline too, but name calls and results otherwise.
        kind, message = record.get("type"), table(record, "message")
        has_call = any(part.get("type") == "toolCall" for part in tables(message, "content"))
        return (kind == "session" and "id" in record) or (
            kind == "message" and (has_call or "toolCallId" in message)
        )

    def is_over_at(self, record: Record) -> bool:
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
            self.hear(passages(message, "content"))
        elif message.get("role") == "assistant":
            self.transcript.has_conversation = True
            for part in tables(message, "content"):
                if part.get("type") == "toolCall":
                    self._take_call(part, text(part, "id") or f"line-{self.line}", record)
        elif message.get("role") == "toolResult":
            self._take_result(message, record)

    def _take_header(self, header: Record) -> None:
        self.transcript.session = text(header, "id")
        self.transcript.started = moment(header)
        parent_file = os.path.basename(text(header, "parentSession") or text(header, "branchedFrom"))
        self.transcript.forked_from = parent_file.removesuffix(".jsonl").rpartition("_")[2]
        self.enter(absolute(text(header, "cwd")))

    def _take_call(self, part: Record, call_id: str, entry: Record) -> None:
        call = self.tool_call(call_id, text(part, "name"), part.get("arguments"))
        if recorded := self.take(call, moment(entry), text(entry, "id") + text(entry, "timestamp")):
            recorded.copied = bool(self.transcript.forked_from)

    def _take_result(self, message: Record, entry: Record) -> None:
        call_id, output = text(message, "toolCallId"), prose(message, "content")
        self.settle(self.find(call_id), _error(output) if message.get("isError") else Outcome.RAN, output)
        for number, nested in enumerate(tables(table(message, "nestedCalls"), "calls"), 1):
            nested_id = text(nested, "id") or f"{call_id}#{number}"
            self._take_call(nested, nested_id, entry)
            self.settle(self.find(nested_id), _NESTED_OUTCOMES.get(text(nested, "status"), Outcome.UNKNOWN))


def _error(output: str) -> Outcome:
    is_refusal = _REFUSAL.search(output[:1000]) and not _FAILURE.search(output[-200:])
    return Outcome.REFUSED if is_refusal else Outcome.FAILED


HISTORY = History((PiReader,), ("sessions",), "", names_are_paths=True)
