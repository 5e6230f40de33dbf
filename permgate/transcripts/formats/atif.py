"""ATIF, into which Harbor converts the runs of many harnesses. Their tools keep their own names."""

import os
import re
from importlib import import_module

from permgate.clients.call import Call
from permgate.clients.history.layout import History
from permgate.clients.history.lenient import (
    Record,
    absolutes,
    embedded,
    first_text,
    moment,
    passages,
    prose,
    strings,
    table,
    tables,
    text,
    whole_number,
)
from permgate.clients.history.model import Outcome, RecordedCall
from permgate.clients.table import CLIENT_FILES
from permgate.transcripts.formats.harness import HarnessReader
from permgate.transcripts.formats.mini_swe_agent import fenced_commands
from permgate.transcripts.formats.swe_agent import ActionReader
from permgate.transcripts.formats.terminus import Terminal, raw_keystrokes

_CONTINUATION = re.compile(r"\.cont-\d+(?=\.json$)")


class AtifReader(ActionReader):
    client = "atif"

    def reset(self) -> None:
        super().reset()
        self._terminal = Terminal(self)

    @staticmethod
    def recognises(record: Record) -> bool:
        return text(record, "schema_version").startswith("ATIF")

    def feed(self, record: Record) -> None:
        session = ""
        waiting = [record] if self.recognises(record) else []
        while waiting:
            run = waiting.pop()
            waiting += reversed(tables(run, "subagent_trajectories"))
            # Some of Harbor's converters call every session "unknown".
            self.begin_session(
                session or text(run, "session_id").partition("-cont-")[0].removesuffix("unknown")
            )
            if session:
                self.transcript.subagent = first_text(run, "trajectory_id", "session_id") or "subagent"
            session = self.transcript.session
            self._take_run(run)

    def _take_run(self, run: Record) -> None:
        name, extra = text(table(run, "agent"), "name"), table(run, "agent", "extra")
        steps = [step for step in tables(run, "steps") if not step.get("is_copied_context")]
        client = name.partition("-")[0]
        self._own_tools = (
            import_module(f"permgate.clients.{client}.tools").TOOLS if client in CLIENT_FILES else None
        )
        self.transcript.companions += filter(None, [os.path.basename(text(run, "continued_trajectory_ref"))])
        if _CONTINUATION.search(self.path):
            self.transcript.parent_file = _CONTINUATION.sub("", self.path)
        self.set_cwd_from(extra, *(table(step, "extra") for step in steps))
        self.set_cwd(self.root or min(absolutes(strings(extra, "cwds")), key=len, default=""))
        for step in steps:
            if step.get("source") == "agent":
                self._take_step(step, name)
            elif step.get("source") == "user":
                self.take_user_text(passages(step, "message"))
                if name.startswith("terminus"):
                    self._terminal.take_root_from(prose(step, "message"))
        is_read = self.has_seen_tools or self.open_calls or self.transcript.calls
        if not is_read and any(step.get("observation") for step in steps):
            self.transcript.skip("file", f"the calls of {name[:40]!r} aren't in a form that permgate knows")

    def tool_call(self, call_id: str, tool: str, arguments: object) -> Call | None:
        """A client's file tools are read by its own table."""
        own, usual = self._own_tools, HarnessReader.tools
        self.tools = own if own and tool in own.names and not usual.is_shell(tool) else usual
        return super().tool_call(call_id, tool, arguments)

    def _take_step(self, step: Record, harness: str) -> None:
        extra, results = table(step, "extra"), tables(table(step, "observation"), "results")
        self.set_cwd_from(extra)
        screen = "\n".join(prose(result, "content") for result in results)
        requests = tables(step, "tool_calls") or _requests_in(prose(step, "message"), harness, screen)
        answers = {text(result, "source_call_id"): result for result in results}
        self._terminal.set_screen(screen)
        for request in requests:
            call_id, tool = text(request, "tool_call_id"), text(request, "function_name")
            recorded = self._take_request(call_id, tool, embedded(request, "arguments"))
            if recorded is None:
                continue
            recorded.time = moment(step)
            if extra.get("is_sidechain"):
                recorded.subagent = text(extra, "agent_id") or "sidechain"
            # If the step has one call, a result with no id is that call's, and so are the step's fields.
            is_alone = len(requests) == 1
            if (result := answers.get(call_id, answers.get("") if is_alone else None)) is not None:
                self._take_answer(recorded, result, (extra if is_alone else {}) | table(result, "extra"))
        if harness.startswith("terminus"):
            self._terminal.take_root_from(screen)

    def _take_request(self, call_id: str, tool: str, arguments: Record) -> RecordedCall | None:
        if "keystrokes" in arguments:
            return self._terminal.type(call_id, tool, text(arguments, "keystrokes"))
        if tool == "swe_agent_action":
            return self.take_action(call_id, text(arguments, "raw_action"))
        return self.take_tool_call(call_id, tool, arguments, None)

    def _take_answer(self, recorded: RecordedCall, result: Record, details: Record) -> None:
        output, code = prose(result, "content"), whole_number(details, "exit_code")
        is_error = details.get("tool_result_is_error", details.get("is_error"))
        if code is not None:
            self.set_result(recorded, code, output)
        elif is_error is None:
            self.take_result(recorded, output)
        else:
            self.take_result(recorded, output, Outcome.FAILED if is_error else Outcome.RAN)


def _requests_in(message: str, harness: str, screen: str) -> list[Record]:
    """Give the calls of a harness whose model asks for them in the text of its answer."""
    if harness.startswith("terminus") and not screen.startswith("Previous response had parsing errors"):
        return [
            {"function_name": "bash_command", "arguments": {"keystrokes": keys}}
            for keys in raw_keystrokes(message)
        ]
    commands = fenced_commands(message) if harness == "mini-swe-agent" else []
    return [{"function_name": "bash", "arguments": {"command": command}} for command in commands]


HISTORY = History((AtifReader,))
