"""Plain lists of OpenAI or Anthropic messages, bare or under `messages`."""

from permgate.clients.history.layout import History
from permgate.clients.history.lenient import (
    Record,
    moment,
    table,
    tables,
    text,
)
from permgate.clients.history.model import TitleRank
from permgate.transcripts.formats.harness import HarnessReader

_ROLES = ("system", "developer", "user", "assistant", "tool")


def _is_message(record: Record) -> bool:
    return record.get("role") in _ROLES and ("content" in record or "tool_calls" in record)


class MessageListReader(HarnessReader):
    client = "messages"
    precedence = -2  # Several formats hold such a list.

    @staticmethod
    def recognises(record: Record) -> bool:
        return any(map(_is_message, tables(record, "messages") or [record]))

    @staticmethod
    def can_be_first(record: Record) -> bool:
        return "type" not in record  # Other formats have such messages among their records.

    def feed(self, record: Record) -> None:
        session = table(record, "session")
        if "messages" in record:
            self.begin_session(text(session, "id") or text(record, "session_id"))
            self.set_cwd_from(session, record, table(record, "metadata"))
            self.offer_title(text(session, "title") or text(record, "title"), TitleRank.GENERATED)
        elif not self.transcript.session:
            self.begin_session("")
        for message in tables(record, "messages") or [record]:
            self.take_message(message, moment(message))

    def finish(self) -> None:
        if not self.has_seen_tools:
            self.has_seen_tools = True
            self.transcript.skip("file", "a list of messages with no tool call in a form that permgate knows")


HISTORY = History((MessageListReader,))
