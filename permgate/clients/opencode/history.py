"""opencode: sessions of messages of parts, in its database or as `opencode export` prints them."""

import os
from collections.abc import Mapping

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
from permgate.clients.history.outputs import sounds_blocked
from permgate.clients.opencode import DATA_FOLDER, FILES
from permgate.clients.opencode.history_database import database_records
from permgate.clients.opencode.tools import TOOLS

_REFUSALS = ("The user rejected permission", "The user has specified a rule")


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
    error = text(state, "error")
    is_refused = error.startswith(_REFUSALS) or sounds_blocked(error)
    return Outcome.REFUSED if is_refused else Outcome.FAILED


def _named_databases(home: str, environment: Mapping[str, str]) -> list[str]:
    """A relative name is in the data folder."""
    name = environment.get("OPENCODE_DB")
    return [os.path.join(folder, name) for folder in FILES.locate([DATA_FOLDER], home, environment) if name]


HISTORY = History(
    (OpencodeReader,),
    stores=(DATA_FOLDER,),
    moved_stores=_named_databases,
    sessions=("opencode*.db",),
    container=Container(b"SQLite format 3\0", database_records),
)
