"""Cursor's agent transcripts: messages with their calls, and no ids, times, results or directory."""

import os
import re

from permgate.clients.cursor.tools import TOOLS
from permgate.clients.history.chat import ChatReader
from permgate.clients.history.layout import History, moved_by
from permgate.clients.history.lenient import (
    Record,
    directory_in,
    first_text,
    moment,
    table,
)
from permgate.clients.history.model import RecordedCall
from permgate.clients.history.side_files import side_record

_FILE_PATH = re.compile(r"(.*)/agent-transcripts/([^/.]+)(?:/subagents/([^/.]+))?")
_QUERY = re.compile(r"<user_query>(.*?)(?:</user_query>|\Z)", re.DOTALL)


class CursorReader(ChatReader):
    client = "cursor"
    tools = TOOLS

    @staticmethod
    def recognises(record: Record) -> bool:
        return "role" in record and "type" not in record and "content" in table(record, "message")

    def take_user_text(self, passages: list[str]) -> None:
        super().take_user_text(
            [query[1] if (query := _QUERY.search(passage)) else passage for passage in passages]
        )

    def take_tool_call(
        self, call_id: str, tool: str, arguments: object, time: float | None, stamp: str = ""
    ) -> RecordedCall | None:
        """The shell keeps its directory from one call to the next. File tools start in the root."""
        recorded = super().take_tool_call(call_id, tool, arguments, time, stamp)
        if recorded and TOOLS.is_shell(tool) and type(arguments) is dict:
            recorded.terminal = "main"
            recorded.cwd_is_recorded = bool(first_text(arguments, "cwd", "working_directory"))
        return recorded

    def feed(self, record: Record) -> None:
        if not self.transcript.session:
            self._begin_from_path()
        self.take_message({**table(record, "message"), "role": record.get("role")}, moment(record))

    def _begin_from_path(self) -> None:
        """The records say nothing of the session, so take what the file's path says."""
        found = _FILE_PATH.match(self.path)
        project, session, subagent = found.groups("") if found else ("", "", "")
        self.begin_session(session)
        self.transcript.subagent = subagent
        if project:
            self.set_cwd(directory_in(side_record(f"{project}/.workspace-trusted"), "workspacePath"))
        if os.path.basename(os.path.dirname(self.path)) == session:
            self.transcript.companions.append("subagents")


HISTORY = History(
    (CursorReader,),
    stores=("projects",),
    moved_stores=moved_by("CURSOR_DATA_DIR", "projects"),
    in_project="agent-transcripts",
    # Older transcripts are prose. They are listed too, so that lint reports them as unread.
    sessions=("**/*.jsonl", "*.txt"),
    names_are_paths=True,
    records_roots=False,
)
