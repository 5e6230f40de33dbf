"""opencode: sessions of messages of parts, in its database or as `opencode export` prints them."""

import re

from permgate.clients.history.format_reader import FormatReader
from permgate.clients.history.layout import Container, History
from permgate.clients.history.lenient import (
    Record,
    absolute,
    directory_in,
    moment,
    strings,
    table,
    tables,
    text,
    whole_number,
)
from permgate.clients.history.model import Ending, Outcome, TitleRank
from permgate.clients.opencode.history_database import database_records
from permgate.clients.opencode.tools import TOOLS

# The errors of a call that ran. A plugin that blocks a call may say anything, so any other is a refusal.
_FAILURE = re.compile(
    r"not ?found|no such|could not find|found multiple|abort|timed out|failed|"
    r"cannot read|\bE[A-Z]{4,}: |must read",
    re.IGNORECASE,
)


class OpencodeReader(FormatReader):
    client = "opencode"
    follows_login_shell = True
    tools = TOOLS

    @staticmethod
    def recognises(record: Record) -> bool:
        return {"id", "directory"} <= set(table(record, "info"))

    def feed(self, record: Record) -> None:
        if self.recognises(record):
            self._take_session(table(record, "info"))
        for message in tables(record, "messages") or [record]:
            info = table(message, "info")
            self.set_cwd(directory_in(table(info, "path"), "cwd"))
            for part in tables(message, "parts"):
                if part.get("type") == "tool":
                    self._take_call(part)
                elif info.get("role") == "user" and not part.get("synthetic"):
                    self.take_user_text([text(part, "text")])

    def _take_session(self, info: Record) -> None:
        session, parent, times = text(info, "id"), text(info, "parentID"), table(info, "time")
        self.begin_session(parent or session)
        self.transcript.subagent = session if parent else ""
        self.transcript.started = moment(times, "created")
        self.transcript.note_time(moment(times, "updated"))
        self.set_cwd(directory_in(info, "directory"))
        self.note_work_trees(*map(absolute, strings(info, "checkouts")))
        if not (title := text(info, "title")).startswith("New session - "):
            self.offer_title(title, TitleRank.GENERATED)
        if info.get("hasUnreadCalls"):
            self.transcript.skip(
                "file", "some sessions are only in the session_message table, which isn't read"
            )

    def _take_call(self, part: Record) -> None:
        call_id, state = text(part, "callID"), table(part, "state")
        details, time = table(state, "metadata"), moment(table(state, "time"), "start")
        if subagent := text(details, "sessionId"):
            self.transcript.spawned[subagent] = call_id
        if state.get("status") == "pending" and not state.get("input"):
            return  # The model hasn't finished asking for it.
        # A fork copies a call with its time, so the time serves as the stamp.
        recorded = self.take_tool_call(call_id, text(part, "tool"), state.get("input"), time, str(time or ""))
        self.set_result(recorded, _ending(state, details), text(state, "output"))


def _ending(state: Record, details: Record) -> Ending:
    if (code := whole_number(details, "exit")) is not None:
        return code
    if state.get("status") == "completed":
        return Outcome.FAILED if "exit" in details else Outcome.RAN  # A killed command's code is null.
    if state.get("status") != "error":
        return Outcome.UNKNOWN
    error = text(state, "error")[:400]
    has_run = details or (_FAILURE.search(error) and not error.startswith("permgate"))
    return Outcome.FAILED if has_run else Outcome.REFUSED


HISTORY = History(
    (OpencodeReader,),
    stores=("~/.local/share/opencode",),
    store_variable="OPENCODE_DB",
    sessions=("opencode*.db",),
    container=Container(b"SQLite format 3\0", database_records),
)
