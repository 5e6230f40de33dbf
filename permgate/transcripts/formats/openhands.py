"""OpenHands: events that are actions, or observations of them. Commands run in one lasting shell."""

import os

from permgate.clients.history.layout import History
from permgate.clients.history.lenient import (
    Record,
    directory_in,
    embedded,
    moment,
    passages,
    prose,
    table,
    tables,
    text,
    whole_number,
)
from permgate.clients.history.model import Ending, Outcome, RecordedCall
from permgate.clients.history.side_files import side_record
from permgate.transcripts.formats.harness import HarnessReader

_TOOLS = {
    "run": "execute_bash",
    "read": "read",
    "write": "write",
    "edit": "edit",
    "run_ipython": "run_ipython",
}
_REFUSALS = ("user_rejected", "UserRejectObservation")


def _is_event(record: Record) -> bool:
    is_event = {"action", "observation", "action_id"} & set(record) or text(record, "kind").endswith("Event")
    return "source" in record and bool(is_event)


def _events(record: Record) -> list[Record]:
    """Give the events of an evaluation's result, or of a page from the server. Old versions nest pairs."""
    for key in ("history", "trajectory", "events", "items"):
        if type(value := record.get(key)) is list:
            return tables(
                {key: [each for item in value for each in (item if type(item) is list else [item])]}, key
            )
    return []


class OpenHandsReader(HarnessReader):
    client = "openhands"
    precedence = 1

    def reset(self) -> None:
        super().reset()
        self._unanswered: dict[str, RecordedCall] = {}
        self._knows_cwd = True

    @staticmethod
    def recognises(record: Record) -> bool:
        return any(map(_is_event, _events(record)[:3] or [record]))

    def feed(self, record: Record) -> None:
        events = [record]
        if not _is_event(record):
            self.begin_session("")
            events = _events(record)
        elif not self.transcript.session:
            self._begin_events()
        for event in events:
            if event.get("kind") == "MessageEvent" or event.get("action") == "message":
                said = table(event, "llm_message") or table(event, "args")
                self.take_user_text(passages(said, "content") if event.get("source") == "user" else [])
            elif "action" in event or event.get("kind") == "ActionEvent":
                self._take_action(event)
            else:
                self._take_observation(event)

    def _begin_events(self) -> None:
        """A stored conversation has a file for each event, in a folder beside its state."""
        conversation, folder = os.path.split(os.path.dirname(self.path))
        self.begin_session(conversation if folder == "events" else "")
        if folder == "events":
            self.set_cwd_from(table(side_record(f"{conversation}/base_state.json"), "workspace"))

    def _take_action(self, event: Record) -> None:
        if "tool_name" in event:
            request = table(event, "tool_call")
            tool, call_id = text(event, "tool_name"), text(event, "tool_call_id") or text(request, "id")
            arguments = table(event, "action") or embedded(table(request, "function") or request, "arguments")
        else:
            tool, arguments = _TOOLS.get(text(event, "action"), ""), table(event, "args")
            call_id = text(table(event, "tool_call_metadata"), "tool_call_id")
        if not tool or event.get("source") != "agent" or arguments.get("hidden"):
            return
        key = str(event.get("id", ""))
        if recorded := self.take_tool_call(call_id or key, tool, arguments, moment(event)):
            self._unanswered[key] = self._unanswered[recorded.call.id] = recorded
            recorded.cwd_is_recorded = self._knows_cwd or not recorded.terminal
            self._knows_cwd = self._knows_cwd and not recorded.is_shell

    def _take_observation(self, event: Record) -> None:
        cause = event.get("cause", event.get("action_id", event.get("tool_call_id")))
        recorded = self._unanswered.pop(str(cause), None)
        details = table(event, "extras") or table(event, "observation")
        shell = table(details, "metadata")
        if cwd := directory_in(shell, "working_dir"):
            self.set_cwd(cwd)
            self._knows_cwd = True
        code = whole_number(shell if "exit_code" in shell else details, "exit_code")
        ending: Ending = Outcome.RAN
        if event.get("observation") in _REFUSALS or event.get("kind") in _REFUSALS:
            ending = Outcome.REFUSED
        elif code is not None:
            ending = Outcome.UNKNOWN if code == -1 else code  # It was still running.
        elif (
            event.get("observation") == "error"
            or event.get("kind") == "AgentErrorEvent"
            or details.get("is_error")
            or text(event, "content").startswith("ERROR:")
        ):
            ending = Outcome.FAILED
        self.set_result(recorded, ending, text(event, "content") or prose(details, "content"))


HISTORY = History((OpenHandsReader,), side_files=("base_state.json",))
