"""Qwen Code: records like Claude Code's, around messages like Gemini's. Each call has a new shell."""

import re
from collections.abc import Mapping

from permgate.clients.claude.history import parent_call_of
from permgate.clients.gemini.history import EXIT_NOTICE
from permgate.clients.history.format_reader import FormatReader
from permgate.clients.history.layout import History
from permgate.clients.history.lenient import (
    Record,
    directory,
    directory_in,
    moment,
    passages,
    table,
    tables,
    text,
    whole_number,
)
from permgate.clients.history.model import Outcome, TitleRank
from permgate.clients.history.outputs import exit_code_in, sounds_blocked
from permgate.clients.qwen import FILES
from permgate.clients.qwen.tools import TOOLS
from permgate.clients.settings_files import read_commented_json

_REFUSAL = re.compile(
    r"Qwen Code requires permission|.*User did not allow|.* not within any of the registered workspace"
)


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
        if self.transcript.subagent:
            # A subagent's records always name the launch directory. Its real `cwd` comes from its parent.
            self.set_root(self.root or directory_in(record, "cwd"))
        else:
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
                elif tool == "agent" and (work_tree := text(table(request, "args"), "working_dir")):
                    self.transcript.subagent_directories[call_id] = directory(work_tree, self.cwd)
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
        call_id, response = text(answer, "id") or text(result, "callId"), table(answer, "response")
        if "error" not in response and (work_tree := self.transcript.subagent_directories.get(call_id)):
            self.note_work_trees(self.root, work_tree)  # The client has checked that it is one.
        recorded = self.find(call_id)
        if recorded is None:
            return
        output = text(response, "output") + text(response, "error")
        code = whole_number(table(result, "resultDisplay"), "exitCode")
        if code is None and recorded.is_shell:
            code = exit_code_in(output[-400:], EXIT_NOTICE)
        ending = _outcome(response, result) if code is None else code
        self.set_result(recorded, ending, output.replace("Output: ", "\n", 1))


def _outcome(response: Record, result: Record) -> Outcome:
    status, error = text(result, "status"), text(response, "error")
    if status == "cancelled":
        has_started = result.get("executionStatus", "not_started") != "not_started"
        return Outcome.FAILED if has_started else Outcome.REFUSED
    if "error" not in response and status != "error":
        return Outcome.RAN
    # A subagent's results have no `errorType`, so only the error's text can tell.
    is_blocked = result["errorType"] == "execution_denied" if "errorType" in result else sounds_blocked(error)
    return Outcome.REFUSED if is_blocked or _REFUSAL.match(error[:400]) else Outcome.FAILED


def _runtime_stores(home: str, environment: Mapping[str, str]) -> list[str]:
    settings = read_commented_json(f"{FILES.user_folder(home, environment)}/{FILES.hook_file}")
    folders = (environment.get("QWEN_RUNTIME_DIR"), text(table(settings, "advanced"), "runtimeOutputDir"))
    return [f"{folder}/projects" for folder in folders if folder]


HISTORY = History(
    (QwenReader,),
    stores=("projects",),
    moved_stores=_runtime_stores,
    in_project="",
    sessions=("chats/**/*.jsonl", "subagents/*/agent-*.jsonl"),
    names_are_paths=True,
    subagent_prefix="agent-",
    side_files=("agent-*.meta.json",),
)
