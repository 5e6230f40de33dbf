"""Qwen Code: records like Claude Code's, around messages like Gemini's. Each call has a new shell."""

import re

from permgate.clients.claude.history import parent_call_of
from permgate.clients.gemini.history import EXIT_NOTICE
from permgate.clients.history.format_reader import FormatReader
from permgate.clients.history.layout import History
from permgate.clients.history.lenient import (
    Record,
    directory_in,
    moment,
    passages,
    table,
    tables,
    text,
    whole_number,
)
from permgate.clients.history.model import Outcome, TitleRank
from permgate.clients.history.outputs import exit_code_in
from permgate.clients.qwen.tools import TOOLS

_REFUSALS = ("execution_denied", "invalid_tool_params", "tool_not_registered")


class QwenReader(FormatReader):
    client = "qwen"
    tools = TOOLS

    @staticmethod
    def recognises(record: Record) -> bool:
        return "sessionId" in record and ("parts" in table(record, "message") or "systemPayload" in record)

    def ends_before(self, record: Record) -> bool:
        return record.get("sessionId") != self.transcript.session

    def feed(self, record: Record) -> None:
        if not self.transcript.session:
            self._take_opening(record)
        self.set_cwd(directory_in(record, "cwd"))
        message, details = table(record, "message"), table(record, "systemPayload")
        rank = TitleRank.GENERATED if details.get("titleSource") == "auto" else TitleRank.CUSTOM
        self.offer_title(text(details, "customTitle"), rank)
        if record.get("type") == "user":
            self.take_user_text(passages(message, "parts"))
        for part in tables(message, "parts"):
            if request := table(part, "functionCall"):
                call_id, tool = text(request, "id"), text(request, "name")
                stamp = text(record, "uuid") + text(record, "timestamp")
                if recorded := self.take_tool_call(call_id, tool, request.get("args"), moment(record), stamp):
                    recorded.copied = "forkedFrom" in record
            elif answer := table(part, "functionResponse"):
                self._take_result(answer, table(record, "toolCallResult"))

    def _take_opening(self, record: Record) -> None:
        transcript = self.transcript
        transcript.session, transcript.started = text(record, "sessionId"), moment(record)
        transcript.forked_from = text(table(record, "forkedFrom"), "sessionId")
        if record.get("isSidechain") is True:
            transcript.subagent = text(record, "agentId") or "sidechain"
            transcript.parent_call = parent_call_of(self.path)
        elif re.fullmatch(r"[\w-]+", transcript.session):
            transcript.companions.append(f"../subagents/{transcript.session}")

    def _take_result(self, answer: Record, result: Record) -> None:
        recorded = self.find(text(answer, "id") or text(result, "callId"))
        if recorded is None:
            return
        response = table(answer, "response")
        output = text(response, "output") + text(response, "error")
        code = whole_number(table(result, "resultDisplay"), "exitCode")
        if code is None and recorded.is_shell:
            code = exit_code_in(output[-400:], EXIT_NOTICE)
        outcome = Outcome.FAILED if "error" in response or result.get("status") == "error" else Outcome.RAN
        if result.get("executionStatus") == "not_started" or result.get("errorType") in _REFUSALS:
            outcome = Outcome.REFUSED
        elif result.get("status") == "cancelled":
            outcome = Outcome.FAILED if "executionStatus" in result else Outcome.REFUSED
        self.set_result(recorded, outcome if code is None else code, output.replace("Output: ", "\n", 1))


HISTORY = History(
    (QwenReader,),
    stores=("projects",),
    in_project="",
    sessions=("chats/**/*.jsonl", "subagents/*/agent-*.jsonl"),
    names_are_paths=True,
    subagent_prefix="agent-",
    side_files=("agent-*.meta.json",),
)
