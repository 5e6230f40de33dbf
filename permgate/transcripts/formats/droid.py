"""Factory Droid: a header with the directory, then Anthropic's messages. Each call has a new shell."""

import re

from permgate.clients.history.layout import History
from permgate.clients.history.lenient import (
    Record,
    blocks,
    first_text,
    moment,
    table,
    text,
)
from permgate.clients.history.model import Outcome, RecordedCall, TitleRank
from permgate.transcripts.formats.harness import HarnessReader

_REFUSAL = re.compile(r"(?:Error: )?Tool execution (?:cancelled|blocked|denied)")


class DroidReader(HarnessReader):
    client = "droid"
    exit_notice = re.compile(
        r"(?:\AError: Command failed \(exit code: |^\[Process exited with code )(\d{1,9})", re.MULTILINE
    )

    @staticmethod
    def recognises(record: Record) -> bool:
        if record.get("type") == "message":
            return bool(blocks(table(record, "message"), "tool_use"))
        return record.get("type") == "session_start"

    def feed(self, record: Record) -> None:
        if record.get("type") == "session_start":
            self.begin_session(text(record, "id"))
            self.set_cwd_from(record)
            self.offer_title(first_text(record, "sessionTitle", "title"), TitleRank.GENERATED)
        elif record.get("type") == "message":
            self.transcript.started = self.transcript.started or moment(record)
            self.take_message(
                table(record, "message"), moment(record), text(record, "id") + text(record, "timestamp")
            )

    def take_result(
        self, recorded: RecordedCall | None, output: str, outcome: Outcome = Outcome.UNKNOWN
    ) -> None:
        if _REFUSAL.match(output):
            outcome = Outcome.REFUSED
        super().take_result(recorded, output, outcome)


HISTORY = History((DroidReader,), ("~/.factory/sessions",), side_files=("*-*.settings.json",))
