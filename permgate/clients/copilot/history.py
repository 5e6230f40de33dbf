"""Copilot CLI: a log of events, its subagents' among them. Every call starts in the session's directory."""

import re

from permgate.clients.copilot.tools import TOOLS
from permgate.clients.history.format_reader import FormatReader
from permgate.clients.history.layout import History
from permgate.clients.history.lenient import (
    Record,
    absolutes,
    directory_in,
    first_text,
    moment,
    table,
    tables,
    text,
    whole_number,
)
from permgate.clients.history.model import Ending, Outcome, TitleRank
from permgate.clients.history.outputs import exit_code_in

_EVENTS = ("session.start", "session.resume", "user.message", "assistant.message", "tool.execution_start")
_EXIT_CODE = re.compile(r"(?:exited|completed) with exit code (-?\d{1,9})>")
_ADDED = re.compile(r"Additional directories available for file access:((?:\n +- `.+`)+)")


class CopilotReader(FormatReader):
    client = "copilot"
    tools = TOOLS

    def reset(self) -> None:
        self._started_by: dict[str, str] = {}
        self._asked_for: set[str] = set()

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in _EVENTS and "data" in record

    def feed(self, record: Record) -> None:
        kind, data = record.get("type"), table(record, "data")
        if kind == "session.start":
            self.begin_session(text(data, "sessionId"))
            self.transcript.started = moment(data, "startTime") or moment(record)
        if kind in ("session.start", "session.resume", "session.context_changed"):
            context = table(data, "context") or data
            self.set_root(directory_in(context, "gitRoot", "cwd"))
            self.set_cwd(directory_in(context, "cwd") or self.root)
        elif kind == "session.title_changed":
            self.offer_title(text(data, "title"), TitleRank.GENERATED)
        elif kind == "system.message" and (added := _ADDED.search(text(data, "content"))):
            self.transcript.directories = absolutes(added[1].split("`")[1::2])
        elif kind == "user.message":
            self.take_user_text([text(data, "content")])
        elif kind == "subagent.started":
            self._started_by[text(record, "agentId")] = text(data, "toolCallId")
        elif kind == "assistant.message":
            for request in tables(data, "toolRequests"):
                self._take_call(request, record)
        elif kind == "tool.execution_start":
            self._take_call(data, record)
        elif kind == "tool.execution_complete":
            output = text(table(data, "result"), "content") or text(table(data, "error"), "message")
            if recorded := self.find(text(data, "toolCallId")):
                self.set_result(recorded, _ending(data, output, is_shell=recorded.is_shell), output)

    def _take_call(self, request: Record, record: Record) -> None:
        """A call is listed when it is asked for, and again when it starts."""
        call_id, tool = text(request, "toolCallId"), first_text(request, "toolName", "name")
        if "toolName" in request and call_id in self._asked_for:
            self._asked_for.remove(call_id)
            return
        if "toolName" not in request:
            self._asked_for.add(call_id)
        if recorded := self.take_tool_call(call_id, tool, request.get("arguments"), moment(record)):
            subagent, parent = text(record, "agentId"), text(table(record, "data"), "parentToolCallId")
            recorded.subagent = subagent or parent
            recorded.parent_call = parent or (subagent and self._started_by.get(subagent, ""))


def _ending(result: Record, output: str, *, is_shell: bool) -> Ending:
    code = whole_number(table(result, "shellExecution"), "exitCode")
    if code is not None or (is_shell and (code := exit_code_in(output, _EXIT_CODE)) is not None):
        return code
    if table(result, "error").get("code") in ("denied", "rejected"):
        return Outcome.REFUSED
    return Outcome.RAN if result.get("success") else Outcome.FAILED


HISTORY = History((CopilotReader,), ("session-state",), sessions=("*/events.jsonl", "*.jsonl"))
