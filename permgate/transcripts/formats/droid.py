"""Factory Droid: a header with the directory, then Anthropic's messages. Each call has a new shell."""

import re

from permgate.clients.history.layout import History, moved_by
from permgate.clients.history.lenient import (
    Record,
    blocks,
    directory_in,
    first_text,
    moment,
    table,
    text,
)
from permgate.clients.history.model import Outcome, RecordedCall, TitleRank
from permgate.clients.history.outputs import sounds_blocked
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
            if moved_to := directory_in(record, "lastCwd"):
                # Nothing says when the session moved, so its first root stays open to all its calls.
                self.transcript.directories = tuple(self.transcript.roots)
                self.set_root(moved_to)
                self.set_cwd(moved_to)
            self.offer_title(first_text(record, "sessionTitle", "title"), TitleRank.GENERATED)
        elif record.get("type") == "message":
            self.transcript.started = self.transcript.started or moment(record)
            message = table(record, "message")
            # A hook's run is a message of its own, which comes before the call's result.
            if message.get("hookPreventedAction") and message.get("hookEventName") == "PreToolUse":
                self.set_result(self.find(text(message, "hookToolCallId")), Outcome.REFUSED)
            self.take_message(message, moment(record), text(record, "id") + text(record, "timestamp"))

    def take_result(
        self, recorded: RecordedCall | None, output: str, outcome: Outcome = Outcome.UNKNOWN
    ) -> None:
        if _REFUSAL.match(output) or (
            outcome is Outcome.FAILED and sounds_blocked(output.removeprefix("Error: "))
        ):
            outcome = Outcome.REFUSED
        super().take_result(recorded, output, outcome)


HISTORY = History(
    (DroidReader,),
    stores=("~/.factory/sessions",),
    moved_stores=moved_by("FACTORY_HOME_OVERRIDE", ".factory/sessions"),
    side_files=("*-*.settings.json",),
)
