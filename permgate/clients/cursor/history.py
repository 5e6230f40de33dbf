"""Cursor's agent transcripts: messages with their calls, and no ids, times, results or directory."""

import os
import re

from permgate.clients.cursor.tools import TOOLS
from permgate.clients.history.chat import ChatReader
from permgate.clients.history.layout import History
from permgate.clients.history.lenient import Record, absolute, moment, table, text
from permgate.clients.history.side_files import side_record

_PLACE = re.compile(r"(.*)/agent-transcripts/([^/.]+)(?:/subagents/([^/.]+))?")
_QUERY = re.compile(r"<user_query>(.*?)(?:</user_query>|\Z)", re.DOTALL)


class CursorReader(ChatReader):
    client = "cursor"
    tools = TOOLS

    @staticmethod
    def recognises(record: Record) -> bool:
        return "role" in record and "type" not in record and "content" in table(record, "message")

    def hear(self, passages: list[str]) -> None:
        super().hear([query[1] if (query := _QUERY.search(passage)) else passage for passage in passages])

    def feed(self, record: Record) -> None:
        if not self.transcript.session:
            self._place()
        self.take_message({**table(record, "message"), "role": record.get("role")}, moment(record))

    def _place(self) -> None:
        """All that is known of the session is where its file lies."""
        place = _PLACE.match(self.path)
        project, session, subagent = place.groups("") if place else ("", "", "")
        self.begin(session)
        self.transcript.subagent = subagent
        if project:
            self.enter(absolute(text(side_record(f"{project}/.workspace-trusted"), "workspacePath")))
        if os.path.basename(os.path.dirname(self.path)) == session:
            self.transcript.companions.append("subagents")


HISTORY = History(
    (CursorReader,),
    stores=("projects",),
    in_project="agent-transcripts",
    # Older transcripts are prose. They are given too, so that they get named as unread.
    sessions=("**/*.jsonl", "*.txt"),
    names_are_paths=True,
    records_roots=False,
)
